// What has been worked out about the page since we last looked at it afresh.

/** @import {Shell} from "../model/list.js" */
/** @import {Row} from "../model/row.js" */
/** @import {Layout} from "../model/table-layout.js" */
/** @import {DrawnRow} from "../table/source.js" */
/** @import {Table} from "../model/table.js" */

/** @typedef {{url: string, heading: string}} Route which view of an application is on show */
/** @typedef {ReturnType<typeof noStructure>} Structure */

export const noStructure = () => ({
  /** @type {Map<Element, Row | null>} */ rows: new Map(),
  /** @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */ labels: new Map(),
  /** @type {Map<Element, string>} */ labelsBeside: new Map(),
  /** @type {Map<Node, Map<Element, Shell>>} */ shells: new Map(),
  /** By each of their parts. @type {Map<Element, Table> | null} */ tables: null,
  /** @type {Map<Table, Layout>} */ layouts: new Map(),
});

export const look = {
  structure: noStructure(),
  /** @type {Route} */
  route: { url: "", heading: "" },
};

/** By each table's root: its rows, the page's version then, and until when they are believed. @type {WeakMap<Element, {rows: DrawnRow[], version: number, until: number}>} */
export const lastReadRows = new WeakMap();

/** Forgets what follows from styles, which change without a mutation. @param {Structure} structure */
export function forgetStyledParts(structure) {
  structure.shells.clear();
  structure.labelsBeside.clear();
  structure.layouts.clear();
  structure.tables = null;
}

export function lookAfresh(structure = noStructure()) {
  const heading = document.querySelector("main h1, main h2") ?? document.querySelector("h1, h2");
  look.structure = structure;
  look.route = { url: location.href, heading: heading?.textContent ?? "" };
}
