// What a page says after a person's press, from which a job learns how it confirms a row.

import { allRoots, ancestorsOf, classOf, closestMatch } from "../facts/dom.js";
import { saysWords } from "../facts/matching.js";
import { lineOf } from "../facts/text.js";
import { clipsAway, hasBox } from "../facts/visible.js";
import { AT_WORK, REFUSAL, SUCCESS_WORDS, URGENT_CLASS } from "../facts/vocabulary.js";
import { errorMessages, lineAround } from "../model/message.js";
import { lookAfresh } from "../watch/look.js";
import { usesShadowRoots } from "../watch/mutations.js";
import { ownTimer } from "../watch/timers.js";

/** @import {Recording} from "../watch/recording.js" */

const MAX_SCANNED_TEXTS = 10_000;
const MAX_MESSAGES = 30;
const MAX_MESSAGE_CHARS = 300;
const CLASS_LEVELS = 3;
/** A page is looked at no more often, and only for this long after a press. */
const LOOK_GAP_MS = 100;
const ANSWER_MS = 30_000;
const NO_MESSAGE =
  "script,style,button,label,th,option,textarea,nav,[role=button],[role=columnheader],[contenteditable=true]";

/** @param {Element} el */
const isMarked = (el) =>
  !!closestMatch(el, "[role=alert],[role=status],[aria-live],output") ||
  [el, ...ancestorsOf(el, CLASS_LEVELS)].some((box) => !box.matches("body,html") && URGENT_CLASS.test(classOf(box)));

/** @param {Recording} recording */
export function messagesOnShow({ cells }) {
  /** @type {Set<Element>} */
  const holders = new Set();
  const holdsCell = (/** @type {string} */ text) => cells.some(([, cell]) => cell.length > 2 && text.includes(cell));
  for (const root of usesShadowRoots() ? allRoots() : [document]) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node, count = 0; count < MAX_SCANNED_TEXTS && (node = texts.nextNode()); count++) {
      const [text, holder] = [node.nodeValue?.trim(), node.parentElement];
      if (
        text &&
        holder &&
        (SUCCESS_WORDS.test(text) || holdsCell(text) || holder.closest("[role=alert],[role=status],output"))
      )
        holders.add(holder);
    }
  }
  const lines = [...holders].filter((el) => !el.closest(NO_MESSAGE) && hasBox(el) && !clipsAway(el)).map(lineAround);
  const errors = errorMessages().map(({ text }) => ({ text, isError: true }));
  const others = [...new Set(lines)].flatMap((el) => {
    const text = lineOf(el);
    const word = SUCCESS_WORDS.exec(text)?.[0];
    const isMessage = text.length <= MAX_MESSAGE_CHARS && errors.every((error) => error.text !== text);
    const success = word && saysWords(text, word) && !REFUSAL.test(text) ? word : null;
    return isMessage && (success || !AT_WORK.test(text)) ? { text, success, isMarked: isMarked(el) } : [];
  });
  return [...errors, ...others.sort((a, b) => Number(b.isMarked) - Number(a.isMarked))].slice(0, MAX_MESSAGES);
}

/** Where they have changed. @param {Recording} recording */
export function tellMessages(recording) {
  const { messages, pressed } = recording;
  messages.timer = 0;
  if (performance.now() > pressed.at + ANSWER_MS) return;
  lookAfresh();
  const shown = messagesOnShow(recording);
  const told = JSON.stringify(shown);
  if (told !== messages.told) recording.tell({ said: shown });
  Object.assign(messages, { at: performance.now(), told });
}

/** Tells them at once, or after the gap. @param {Recording} recording */
export function watchMessages(recording) {
  const { messages } = recording;
  if (messages.timer) return;
  const waitMs = messages.at + LOOK_GAP_MS - performance.now();
  if (waitMs > 0) messages.timer = ownTimer(() => tellMessages(recording), waitMs);
  else tellMessages(recording);
}
