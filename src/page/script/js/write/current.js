// The write that is going on.

import { Refusal } from "../facts/refusal.js";
import { running } from "../watch/operations.js";

/** @import {Around} from "../facts/text-changes.js" */
/** @import {Control} from "../model/control.js" */
/** @import {Effects} from "./aftermath.js" */

/** @typedef {"replace" | "end" | "caret" | {edit: {old: string, new?: string | null}}} Place */

/**
 * @typedef {object} Write
 * @property {number} id
 * @property {Control} control
 * @property {Element} holder the element that is to get the next key
 * @property {Set<Element>} fields the page's fields and editors from before the write
 * @property {Effects} effects
 */

/**
 * @template T
 * @typedef {T | Promise<T>} Soon
 */

/**
 * @typedef {object} Writer
 * @property {(control: Control) => Soon<string | null>} read what the application holds; null where that cannot be known
 * @property {(control: Control) => Soon<Around | null>} around
 * @property {(control: Control, start: number, end: number, whole: string) => Soon<boolean>} select true where the selection is then known to lie inside the control
 * @property {(control: Control, text: string) => Soon<string | null>} enter does what a script must, and gives the text that is left for real input
 */

export function openWrite() {
  if (!running.write)
    throw new Refusal("focus_unverifiable", "The field's document was replaced. Take a new snapshot.");
  return running.write;
}
