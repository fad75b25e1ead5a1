// What an operation keeps from one of the engine's calls to the next. One of each kind runs at a time.

/** @import {Press} from "../act/guard.js" */
/** @import {OpenList} from "../act/list-popups.js" */
/** @import {MarkedSign} from "../act/signs.js" */
/** @import {Submission} from "../act/submission.js" */
/** @import {Point} from "../facts/geometry.js" */
/** @import {Collection} from "../table/collect.js" */
/** @import {Effects} from "../write/aftermath.js" */
/** @import {EditedCell} from "../write/cell.js" */
/** @import {Write} from "../write/current.js" */
/** @import {Watch} from "../write/watching.js" */

export const running = {
  /** Ends the listeners that check real input. @type {AbortController | null} */
  guard: null,
  /** @type {Press} */
  press: { id: 0, isAimed: false, seen: false, miss: "", clicked: false, point: { x: 0, y: 0 }, box: null },
  /** The text by which a target was found, which is where it is pressed. @type {{el: Element, text: string} | null} */
  pointedText: null,
  /** The button or field by which a form was last sent, and what the browser found invalid in it. @type {Submission} */
  submission: {
    by: null,
    isNew: false,
    isExplicit: false,
    invalid: [],
    fields: new Map(),
    passing: [],
    refusedBy: null,
  },
  /** Checks the submit that an Enter causes. @type {{life: AbortController, resume: (() => void) | null, searching: HTMLElement | null} | null} */
  enterGuard: null,
  /** Settles with whether the next guarded press lands. @type {PromiseWithResolvers<boolean> | null} */
  landing: null,
  keys: { blocked: false },
  hoverWasSeen: false,
  /** The element that was last found covered, since when, and when last. */
  covered: { el: /** @type {Element | null} */ (null), since: 0, at: 0 },
  drag: { dropped: false, moves: 0 },
  /** @type {{scroller: Element, from: Point, way: Point} | null} */
  seeking: null,
  /** Takes back what was changed for printing. @type {(() => void) | null} */
  foldBack: null,
  /** @type {string[]} */ receivedFiles: [],
  /** For a page that takes files without an input. @type {{life: AbortController, stage: HTMLInputElement} | null} */
  upload: null,
  /** @type {EditedCell | null} */
  cell: null,
  /** @type {OpenList | null} */
  list: null,
  /** @type {Write | null} */
  write: null,
  /** What the latest write has changed outside its field. @type {Effects | null} */
  effects: null,
  /** @type {Collection | null} */
  collection: null,
  /** @type {MarkedSign[]} */
  signs: [],
  /** What is drawn as dots for a picture, and whether it had a style before. @type {Map<HTMLElement | SVGElement, boolean>} */
  concealed: new Map(),
};

/** The controls that have been written, chosen in or checked, by id. @type {Map<number, Watch>} */
export const watches = new Map();
