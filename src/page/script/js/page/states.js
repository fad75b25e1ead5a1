// What follows the ref on a snapshot line: an element's value and states, as they are declared or drawn.

const FORMATTED_INPUTS = words("date time datetime-local month week color range");
const MAX_VALUE = 2000;
/** How class names, across libraries, say these states. */
const DISABLED_CLASS = /(?:^|[\s_-])disabled(?=$|\s)/i;
const CURRENT_CLASS = /(?:^|[\s_-])(?:active|current|curr|this)(?=$|\s)/i;
const SELECTED_CLASS = /(?:^|[\s_-])(?:selected|checked)(?=$|\s)/i;
const OTHER_MONTH_CLASS =
  /(?:prev|next|last|other|outside|adjacent)[-_]?(?:month|mouth)|day-(?:prev|next)|(?:^|\s)(?:old|new)(?=$|\s)/i;
const URGENT_CLASS =
  /(?:^|[\s_-])(?:error|invalid|danger|warning|notice|toast|alert|flash|snackbar|msg|notification|success)(?=$|[\s_-])/i;

/** @param {Element} el */
const classOf = (el) => el.getAttribute("class") ?? "";

/** A cut value says how long it is. The `text` tool gives all of it. @param {string} value */
const valueState = (value) =>
  ` value=${quote(shorten(value, MAX_VALUE))}${value.length > MAX_VALUE ? ` chars=${value.length}` : ""}`;

/** @param {Element} el */
function looksDisabled(el) {
  const isNamedSo = DISABLED_CLASS.test(classOf(el));
  const parts = [el, el.firstElementChild ?? el].map((part) => styleOf(part));
  return isNamedSo ? parts.some((style) => style.cursor !== "pointer" || style.pointerEvents === "none") : false;
}

/** The page that a pager is on, the tab that is open, the day that is chosen. @param {Element} el @param {string} role */
function isCurrent(el, role) {
  const declared = el.getAttribute("aria-current");
  if (declared) return declared !== "false";
  if (!/^(link|generic|listitem|button|cell|gridcell)$/.test(role) || el.hasAttribute("aria-selected")) return false;
  const parent = el.parentElement;
  return (
    CURRENT_CLASS.test(classOf(el)) ||
    (parent?.localName === "li" && parent.childElementCount === 1 && CURRENT_CLASS.test(classOf(parent)))
  );
}

/** @param {Element} el @param {string} role @param {boolean} isActionable it has a ref, whatever its role */
function statesOf(el, role, isActionable = false) {
  if (role === "heading") return ` level=${parseInt(el.getAttribute("aria-level") ?? el.localName.slice(1)) || 2}`;
  const shell = role === "combobox" ? shellAround(el) : null;
  const value = shell ? shownChoices(shell).join(", ") : role === "link" ? null : shownValue(el);
  let states = value === null ? "" : valueState(value);
  if (!CONTROL_ROLES.has(role) && !isActionable) return states;
  const aria = (/** @type {string} */ name) => el.getAttribute(`aria-${name}`);
  if (el instanceof HTMLInputElement && FORMATTED_INPUTS.has(el.type) && role === "textbox")
    states += ` type=${el.type}`;
  const checked = checkedState(el);
  if (checked)
    states += `${el.hasAttribute("aria-pressed") ? " pressed" : " checked"}${checked === "mixed" ? "=mixed" : ""}`;
  const expanded = el.localName === "summary" ? String(el.parentElement?.hasAttribute("open")) : aria("expanded");
  if (expanded) states += expanded === "true" ? " expanded" : " collapsed";
  if (
    aria("selected")
      ? aria("selected") === "true"
      : !checked && role !== "link" && !CHECKABLE_ROLES.has(role) && value === null && SELECTED_CLASS.test(classOf(el))
  )
    states += " selected";
  else if (isCurrent(el, role)) states += " current";
  if (el.matches(":disabled") || aria("disabled") === "true" || looksDisabled(el)) states += " disabled";
  if (!shell && (el.hasAttribute("readonly") || aria("readonly") === "true")) states += " readonly";
  if (el.hasAttribute("required") || aria("required") === "true") states += " required";
  if (aria("invalid") === "true") states += " invalid";
  if (
    /^(cell|gridcell|generic|button)$/.test(role) &&
    OTHER_MONTH_CLASS.test(classOf(el)) &&
    /^\d\d?$/.test(el.textContent?.trim() ?? "")
  )
    states += " other-month";
  return states;
}
