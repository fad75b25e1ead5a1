import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target", "**/node_modules", "**/dist", "fixtures/released"] },
  js.configs.recommended,
  { files: ["fixtures/generated/*.js", "fixtures/kits/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  {
    files: ["extension/*.js", "fixtures/other-extension/*.js"],
    languageOptions: { globals: { ...globals.browser, chrome: "readonly" } },
  },
  {
    files: ["**/*.jsx"],
    languageOptions: { globals: globals.browser, parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]", argsIgnorePattern: "^[A-Z]" }] },
  },
  {
    files: ["src/page/script/js/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        { selector: ":function Literal[raw=/^\\d/][value>2]", message: "Give this threshold a name." },
        { selector: ":function Literal[raw=/^\\d+\\./]", message: "Give this threshold a name." },
      ],
    },
  },
  {
    // These are scripts by themselves, whose functions are called from outside.
    files: ["src/page/script/js/{page_world,scheme_guard}.js", "fixtures/apps/pages/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
