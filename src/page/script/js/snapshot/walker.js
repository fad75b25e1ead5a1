// One walk over the drawn page, giving the snapshot's lines.

import { childrenOf, classOf, leafText, shadowOf, styleOf } from "../facts/dom.js";
import { hidesLines } from "../facts/editor-text.js";
import { isEditable, isToggleInput, UNDRAWN_TAGS } from "../facts/kinds.js";
import { controlOf } from "../facts/name.js";
import { CELL_ROLES, CONTROL_ROLES, NAMED_BY_CONTENT, roleOf, STRUCTURE_ROLES, TEXT_ROLES } from "../facts/role.js";
import { shorten, squeeze } from "../facts/strings.js";
import { isParked, isRendered } from "../facts/visible.js";
import { URGENT_CLASS } from "../facts/vocabulary.js";
import { isCurrent } from "../model/chosen.js";
import { drawnEditorsIn } from "../model/control.js";
import { findHoverRules, rowThatReveals } from "../model/hover.js";
import { nameOf } from "../model/label.js";
import { shellsIn } from "../model/list.js";
import { holdsData, TABLES, tablesByPart } from "../model/table.js";
import { inputDrawnAs } from "../model/toggle.js";
import { hoverListeners } from "../watch/listeners.js";
import { forgetStyledParts, look, lookAfresh, noStructure } from "../watch/look.js";
import { changes, observe, takeMutations } from "../watch/mutations.js";
import { forgetOldRefs } from "../watch/refs.js";
import { restyled, SMALL_PAGE, walk } from "../watch/walk.js";
import { markCalendars } from "./calendars.js";
import { listDelegatedBy, numberLookalikes, reactsToPointer } from "./clickables.js";
import { isLeftover, isRightlyAriaHidden, visitHidden } from "./hidden.js";
import { asDrawn, emit, endLine, flatten, isBareIcon, KEPT_SPACES, MAX_TEXT_LINE, newItem, sinkInto } from "./item.js";
import { dropRepeatedText, finishNode, MAX_NAME, SHORT_NAME } from "./naming.js";
import { beginReuse, reuseOrVisit } from "./reuse.js";
import { statesOf } from "./states.js";
import { isActionableCell, layOutTable, mainPartOf } from "./tables.js";
import { emitAreas, optionItems, visitCanvas, visitCustomSelect, visitDrawnEditor } from "./widgets.js";

/** @import {Table} from "../model/table.js" */
/** @import {Item} from "../watch/walk.js" */
/** @import {Context, Sink, Visit} from "./item.js" */
/** @import {Traits} from "./naming.js" */
/** @import {WalkedTable} from "./tables.js" */

/** The walk recurses, and must stay well within the stack. */
const MAX_DEPTH = 500;
const FRESH_MS = 12;

/** What has more children or text than this is a part of the page, whatever its class says, and no message. */
const MAX_MESSAGE = { children: 8, chars: 600 };

/** @type {Visit} */
const visit = (el, sink, context) => reuseOrVisit(el, sink, context, visitAnew);

/** @param {ShadowRoot} shadow */
function enterShadowRoot(shadow) {
  observe(shadow);
  // The fields in a shadow root are not watched.
  walk.unwatched++;
  for (const [box, catcher] of drawnEditorsIn(shadow)) walk.drawnEditors.set(box, catcher);
  for (const [part, shell] of shellsIn(shadow)) walk.shells.set(part, shell);
  if (shadow.querySelector(TABLES)) look.structure.tables = null;
}

/** @param {Element} el @param {Sink} sink @param {Context} context @param {boolean} textShown */
function visitChildren(el, sink, context, textShown) {
  const shadow = shadowOf(el);
  if (shadow) enterShadowRoot(shadow);
  if (context.depth > MAX_DEPTH) {
    sink.text += ` ${shorten(el.textContent ?? "", MAX_TEXT_LINE)} (nested too deeply to list) `;
    return;
  }
  const showsText = textShown && !context.muted && !(el instanceof HTMLDetailsElement && !el.open);
  const drawn = (/** @type {string} */ text) =>
    /\n|\s\s/.test(text) ? asDrawn(text, styleOf(el).whiteSpaceCollapse) : text;
  const own = leafText(el);
  if (own !== null) return void (showsText && (sink.text += drawn(own)));
  for (const child of childrenOf(el)) {
    if (child instanceof Element) visit(child, sink, context);
    else if (showsText && child instanceof Text) sink.text += drawn(child.data);
  }
}

/** @param {Element} el @param {CSSStyleDeclaration} style @param {string} overflow @param {Context} outer */
function isHiddenFromWalk(el, style, overflow, outer) {
  if (!isRendered(el) || el.hasAttribute("inert")) return true;
  if (el.getAttribute("aria-hidden") === "true" && isRightlyAriaHidden(el, outer)) return true;
  if (style.position === "fixed" && isParked(el) && !el.matches("a[href]")) return true;
  if (overflow !== "visible" && (!el.clientHeight || !el.clientWidth)) return true;
  return style.visibility !== "visible" && (el.localName === "input" || walk.hoverRules.revealed.has(el));
}

/** True where the element is drawn as one control, or is only a leftover of one. @param {Element} el @param {Sink} sink @param {Context} outer @param {boolean} shown */
function visitWidget(el, sink, outer, shown) {
  const tag = el.localName;
  const catcher = walk.drawnEditors.get(el);
  const shell = walk.shells.get(el);
  if (shown && catcher) visitDrawnEditor(el, catcher, sink, outer, visit);
  else if (shown && shell?.box === el) visitCustomSelect(shell, sink, outer, visit);
  else if (shown && tag === "canvas") visitCanvas(el, sink, outer);
  else return ((tag === "input" || tag === "select" || tag === "textarea") && isLeftover(el)) || !!inputDrawnAs(el);
  return true;
}

/** Whether `el` is the label whose text is already its control's name. @param {Element} el */
function givesName(el) {
  const control = controlOf(el);
  return (
    !!control &&
    !control.matches("[aria-label],[aria-labelledby]") &&
    (control.checkVisibility() || isToggleInput(control))
  );
}

/** @param {Element} el @param {string} classes */
const isDrawnAsMessage = (el, classes) =>
  URGENT_CLASS.test(classes) &&
  el.childElementCount < MAX_MESSAGE.children &&
  (el.textContent ?? "").length < MAX_MESSAGE.chars;

/** The page that a pager is on is often no link. @param {Element} el @param {string} classes */
const isCurrentPageNumber = (el, classes) =>
  (classes !== "" || el.hasAttribute("aria-current")) &&
  isCurrent(el, "generic") &&
  /^\s*\d+\s*$/.test(el.textContent ?? "") &&
  !el.querySelector("a,button");

/** An element without a line of its own. @param {Element} el @param {Sink} sink @param {Context} context @param {boolean} shown @param {boolean} isUrgent */
function visitPlain(el, sink, context, shown, isUrgent) {
  const style = styleOf(el);
  const { display } = style;
  if (display === "inline" || display === "contents") return visitChildren(el, sink, context, shown);
  // Cells and inline blocks stay on their line, but are still words apart.
  const endsLine = display !== "table-cell" && !display.startsWith("inline");
  if (endsLine) endLine(sink);
  else sink.text += " ";
  const first = sink.items.length;
  visitChildren(el, sink, context, shown);
  if (endsLine || isUrgent) endLine(sink);
  else sink.text += " ";
  if (sink.items.length > first && style.position !== "static" && isParked(el) && rowThatReveals(el))
    for (const item of sink.items.slice(first)) item.states += " on-hover";
}

/** @type {Visit} */
function visitAnew(el, sink, outer) {
  const tag = el.localName;
  if (UNDRAWN_TAGS.has(tag)) return;
  const style = styleOf(el);
  if (tag === "br") return void (sink.text += style.whiteSpaceCollapse === "collapse" ? " " : KEPT_SPACES["\n"]);
  walk.elements++;
  const { display, cursor } = style;
  const mayClip = display !== "inline" && display !== "contents" && tag !== "body" && tag !== "html" && tag !== "input";
  const overflow = mayClip ? style.overflowY : "visible";
  if (isHiddenFromWalk(el, style, overflow, outer)) return visitHidden(el, sink);
  const shown = style.visibility === "visible";
  if (visitWidget(el, sink, outer, shown)) return;

  const role = shown || outer.inRow ? roleOf(el) : "";
  const control = shown && CONTROL_ROLES.has(role);
  const reacts = shown && !control && role !== "iframe" && reactsToPointer(el, cursor, outer);
  const list = reacts && !CELL_ROLES.has(role) && role !== "row" ? listDelegatedBy(el) : null;
  const scrolls = (overflow === "auto" || overflow === "scroll") && el.scrollHeight > el.clientHeight + 1;
  const is = { control, clickable: reacts && !list, scrollable: shown && !control && scrolls };
  const context = {
    ...outer,
    muted: outer.muted || givesName(el),
    inControl: outer.inControl || (control && role !== "listbox"),
    cursor,
    depth: outer.depth + 1,
    list: list && !hoverListeners.has(el) ? list : outer.list,
  };
  if (outer.table && outer.inRow && CELL_ROLES.has(role))
    return visitCell(el, outer.table, context, is.clickable, shown);
  if (outer.table && role === "row") return visitDataRow(el, outer.table, context, is.clickable);

  const first = sink.items.length;
  const classes = classOf(el);
  const isUrgent = role === "alert" || (classes !== "" && !control && isDrawnAsMessage(el, classes));
  if (!control && !reacts && !outer.inControl && isCurrentPageNumber(el, classes))
    emit(sink, newItem("text", squeeze(el.textContent ?? ""), el, " current"), false);
  else if (shown && (control || is.clickable || is.scrollable || STRUCTURE_ROLES.has(role)))
    visitNode(el, role, sink, context, is);
  else visitPlain(el, sink, context, shown, isUrgent);
  if (isUrgent)
    for (const item of sink.items.slice(first)) item.isUrgent ||= item.el === sink.holder || el.contains(item.el);
}

/** @param {Element} el @param {WalkedTable} table @param {Context} context @param {boolean} isClickable */
function visitDataRow(el, table, context, isClickable) {
  const item = newItem("row", "", el, statesOf(el, "row", true));
  table.rows.set(el, { item, isClickable });
  const sink = sinkInto(item);
  visitChildren(el, sink, { ...context, inRow: true }, true);
  endLine(sink);
  item.children = item.children.filter((child) => !isBareIcon(child));
}

/** @param {Element} el @param {WalkedTable} table @param {Context} context @param {boolean} isClickable @param {boolean} shown */
function visitCell(el, table, context, isClickable, shown) {
  const holder = newItem("cell", "", el);
  const sink = sinkInto(holder);
  visitChildren(el, sink, { ...context, table: null, inRow: false }, shown);
  endLine(sink);
  const items = holder.children.filter((item) => item.role !== "text" || !item.states.includes(" on-hover"));
  table.cells.set(el, { items, isActionable: shown && isActionableCell(el, isClickable && !hoverListeners.has(el)) });
}

/** All parts of a table are told where its main part stands. @param {Item} item @param {Table} table @param {Context} context */
function visitTable(item, table, context) {
  // A change to one part would leave the lines of another stale.
  if (table.parts.length > 1) walk.unwatched++;
  if (item.el !== mainPartOf(table)) return;
  /** @type {WalkedTable} */
  const walked = { rows: new Map(), cells: new Map() };
  const sink = sinkInto(item);
  for (const part of table.parts) visitChildren(part, sink, { ...context, table: walked, inRow: false }, true);
  endLine(sink);
  layOutTable(item, table, walked);
}

/** @param {Item} item @param {string} role @param {Context} context */
function visitContent(item, role, context) {
  const isTable = role === "table" || role === "grid" || role === "treegrid";
  const table = isTable ? tablesByPart().get(item.el) : undefined;
  if (table && holdsData(table)) return visitTable(item, table, context);
  const sink = sinkInto(item);
  // A grid may be drawn as several tables, whose rows are all its own.
  visitChildren(item.el, sink, table ? { ...context, table: null } : context, true);
  endLine(sink);
}

/** @param {Element} el @param {string} role @param {Sink} sink @param {Context} context @param {Traits} is */
function visitNode(el, role, sink, context, is) {
  const item = newItem(role && !TEXT_ROLES.has(role) ? role : "generic", "", el);
  const isEditor = role === "textbox" && isEditable(el);
  const isLabelled = el.matches("[aria-label],[aria-labelledby]");
  // A popup that holds controls is not named after them.
  item.name = role === "tooltip" && !isLabelled ? "" : nameOf(el, item.role);
  item.states = statesOf(el, item.role, is.clickable) + (is.scrollable ? " scrollable" : "");
  if (isEditor && hidesLines(el)) item.states += " partial";
  const isNamedByContent =
    NAMED_BY_CONTENT.has(item.role) && !!item.name && item.name.length <= MAX_NAME && !isLabelled;
  if (item.name.length > MAX_NAME && NAMED_BY_CONTENT.has(item.role)) item.name = shorten(item.name, SHORT_NAME);
  if (el instanceof HTMLSelectElement) item.children = optionItems(el);
  else if (el instanceof HTMLImageElement && el.useMap) emitAreas(el, sinkInto(item));
  else if (role !== "iframe" && !isEditor && !el.matches("input,textarea,img,progress,meter"))
    visitContent(item, role, { ...context, muted: isNamedByContent || (context.muted && !is.clickable) });
  finishNode(item, role, sink, context, is);
}

/** @returns {Item[]} */
export function walkPage(mayReuse = true) {
  takeMutations();
  walk.structure ??= noStructure();
  forgetStyledParts(walk.structure);
  lookAfresh(walk.structure);
  walk.number++;
  beginReuse(mayReuse && walk.elements >= SMALL_PAGE);
  walk.elements = 0;
  walk.insideRestyled = 0;
  walk.hasFileInputs = !!document.querySelector("input[type=file]");
  walk.hoverRules = findHoverRules();
  walk.drawnEditors = drawnEditorsIn(document);
  walk.shells = new Map(shellsIn(document));
  const top = document.documentElement;
  if (!top) return (walk.items = []);
  const root = newItem("", "", top);
  const sink = sinkInto(root);
  visit(top, sink, { muted: false, inControl: false, cursor: "auto", depth: 0, list: null, table: null, inRow: false });
  restyled.clear();
  endLine(sink);
  dropRepeatedText(root);
  numberLookalikes(root.children);
  walk.items = flatten(root.children);
  markCalendars(root.children);
  forgetOldRefs(walk.items.length);
  walk.ended = { at: performance.now(), version: changes.version };
  return root.children;
}

/** Whether the last walk still holds. Styles and values change without notice, so it does for less than a frame. */
export function isWalkFresh() {
  takeMutations();
  return walk.ended.version === changes.version && performance.now() - walk.ended.at < FRESH_MS;
}
