// A kit's generated form as a sheet of rows that differ in every column, and the steps by which a person enters one.
import { chance } from "../jobs/support.mjs";
import { isSame, planFor, stepFor, valueFor } from "./pages.mjs";

const LEVELS = ["Region", "Nation", "Town"];

function cellsOf({ kind, label }, value) {
  if (kind === "tree") return value.split(" > ").map((cell, at) => [LEVELS[at], cell]);
  return [[label, typeof value === "boolean" ? ["no", "yes"][Number(value)] : [value].flat().join(";")]];
}

export function sheetFor(kit, seed, count) {
  const [{ layout, fields }, random] = [planFor(kit, seed), chance(seed + 1000)];
  const models = Array.from({ length: count }, (_, nth) =>
    fields.map((field) => (nth ? valueFor(random, field) : field.wanted)),
  );
  const opener = { dialog: { target: "New record" }, table: { target: "Edit", within: "Firm 2" } }[layout];
  const isStoredAs = (model) => (record) => fields.every(({ key }, at) => isSame(record[key], model[at]));
  return {
    rows: models.map((model) => Object.fromEntries(fields.flatMap((field, at) => cellsOf(field, model[at])))),
    steps: [
      { action: "wait", text: { form: "Save", dialog: "New record", table: "Edit" }[layout] },
      ...(opener ? [{ action: "click", ...opener }] : []),
      ...fields.map((field) => stepFor(field, field.wanted)),
      { action: "click", target: "Save" },
      { action: "wait", text: "The record was stored" },
    ],
    /** How many rows are stored once, and how many stored records are no row. */
    judge: (stored) => ({
      right: models.filter((model) => stored.filter(isStoredAs(model)).length === 1).length,
      wrong: stored.filter((record) => !models.some((model) => isStoredAs(model)(record))).length,
    }),
  };
}
