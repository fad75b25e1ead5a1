// What is kept while a person shows a job.

/** @import {Field} from "../record/fields.js" */
/** @import {Panel} from "../record/panel.js" */

/**
 * @typedef {object} Recording
 * @property {(happening: object) => void} tell passes it to the engine at once, since its page may be left next
 * @property {[string, string][]} cells each column with its cell, line after line
 * @property {AbortController} life
 * @property {Field | null} field the one that the person is at
 * @property {WeakSet<Element>} touched the fields that have been told of
 * @property {Set<string>} entered the texts that the person has given them
 * @property {WeakMap<Node, {at: number, hovered: Element | null}>} changed when each node came or was restyled, and what the pointer had just come to
 * @property {{el: Element, at: number} | null} hovered
 * @property {{el: Element | null, at: number}} pressed
 * @property {{at: number, timer: number, told: string}} messages when they were last looked for, and what was found
 * @property {number} readingTimer
 * @property {number} focusedAt when the focus last moved
 */

export const recorder = {
  /** @type {Recording | null} */
  current: null,
  /** @type {Panel | null} */
  panel: null,
};
