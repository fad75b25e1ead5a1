// Custom selects: the box that is drawn as one control, and the choices that it shows.

import {
  ancestorsOf,
  childElementsOf,
  classOf,
  closest,
  elementsIn,
  flatText,
  isInside,
  ownText,
  parentOf,
  precedes,
  queryIn,
  rootOf,
  styleOf,
} from "../facts/dom.js";
import { isBeside } from "../facts/geometry.js";
import { FIELDS, isNativeField, LIST_ROLES, TEXT_FIELDS } from "../facts/kinds.js";
import { hasBackground, hasFrame, isFaint } from "../facts/paint.js";
import { isPassword, MASK } from "../facts/passwords.js";
import { hasWords, squeeze } from "../facts/strings.js";
import { lineOf } from "../facts/text.js";
import { hasBox, isOutOfSight, isRendered, isSeen, isSpeck, isTransparent } from "../facts/visible.js";
import {
  ICON_FONT,
  LIST_CLASS,
  PLACEHOLDER_CLASS,
  REMOVES,
  SELECT_CANDIDATES,
  SELECT_CLASS,
} from "../facts/vocabulary.js";
import { look } from "../watch/look.js";

/** @typedef {{box: Element, control: Element, hiddenSelect: HTMLSelectElement | null}} Shell `control` is the part that gets the ref */

const MAX_FRAME_WRAPPERS = 7;
const TAG_BOX_WRAPPERS = 2;
/** In pixels. A select's box grows with its tags, up to this height. */
const MAX_BOX_HEIGHT = 200;
/** A higher background is a panel's, and not one field's. */
const MAX_FILLED_HEIGHT = 100;
/** A wrapper that is larger by no more than this is the same box. */
const WRAPPER_SLACK = 6;
/** The size of a select that is known by its looks alone. */
const DRAWN_SELECT = { minHeight: 18, maxHeight: 150, minWidth: 50, maxParts: 200 };
/** A list that overlaps the box by this much is in it, and does not drop from it. */
const LIST_OVERLAP = 8;

/** A transparent select that lies over its drawing is still the real control. @param {Element} el @returns {el is HTMLSelectElement} */
export function isHiddenSelect(el) {
  if (!(el instanceof HTMLSelectElement) || !isOutOfSight(el)) return false;
  const takesPresses = isTransparent(el) && !isSpeck(el) && styleOf(el).pointerEvents !== "none";
  return !takesPresses;
}

/** A field that only carries a widget's value to its form, where nobody sees or reaches it. @param {Element} el */
export const isCarrier = (el) => isNativeField(el) && el.tabIndex < 0 && (isOutOfSight(el) || el.ariaHidden === "true");

/** @param {Element | null | undefined} el @param {HTMLSelectElement} select */
function mayStandIn(el, select) {
  if (!el || el.matches("select,form,body,label") || !hasBox(el)) return false;
  const isArrow = !el.firstElementChild && !el.textContent?.trim() && el.clientWidth < DRAWN_SELECT.minWidth;
  if (isArrow || el.querySelectorAll("select").length > Number(el.contains(select))) return false;
  const holdsOneCombobox = el === select.nextElementSibling && el.querySelectorAll("[role=combobox]").length === 1;
  return (
    LIST_CLASS.test(classOf(el)) ||
    el.matches("[role=combobox]") ||
    holdsOneCombobox ||
    (el.matches("[tabindex='0']") && hasFrame(el))
  );
}

/** @param {HTMLSelectElement} select @returns {Shell | null} what stands in for a hidden select */
function shellOfHidden(select) {
  const isStandIn = (/** @type {Element | null | undefined} */ el) => mayStandIn(el, select);
  const parent = select.parentElement;
  const wrapper = [parent?.parentElement, parent].find(
    (el) => isStandIn(el) && el?.matches("[role=combobox],[role=listbox],[aria-haspopup]"),
  );
  const box = select.closest("[role=combobox]") ?? wrapper ?? [select.nextElementSibling, parent].find(isStandIn);
  if (!box) return null;
  const control = box.matches("[role=combobox]")
    ? (queryIn(box, "input[role=combobox]").find(hasBox) ?? box)
    : queryIn(box, "[role=combobox],input,button").find(hasBox);
  return { box, control: control ?? box, hiddenSelect: select };
}

/** The framed box that an input is drawn in, with the wrappers of the same size around it. @param {Element} control */
export function frameOf(control) {
  let box = control;
  // What nobody sees is no frame, and has the box that is drawn around it.
  let isFramed = isSeen(control) && (hasFrame(control) || !control.matches("input"));
  for (const at of ancestorsOf(control, MAX_FRAME_WRAPPERS)) {
    if (at.matches("body,form,td,label")) break;
    if (styleOf(at).display === "contents" || isOutOfSight(at)) continue;
    const outer = at.getBoundingClientRect();
    const inner = box.getBoundingClientRect();
    // A search box may lie over the control.
    const isOther = (/** @type {Element} */ el) =>
      !isInside(control, el) &&
      !isInside(el, control) &&
      !(control.role === "combobox" && !isNativeField(control) && isBeside(el, control, -LIST_OVERLAP)) &&
      !isOutOfSight(el);
    const isLarger = outer.width > inner.width + WRAPPER_SLACK || outer.height > inner.height + WRAPPER_SLACK;
    if (outer.height > MAX_BOX_HEIGHT || (isFramed && isLarger) || queryIn(at, FIELDS).some(isOther)) break;
    // Without a frame, a box is known by its pointer, or by being no higher than a line.
    if (!isFramed && !hasFrame(at) && styleOf(at).cursor === "auto" && at.querySelector("label")) break;
    isFramed ||= hasFrame(at) || (hasBackground(at) && outer.height < MAX_FILLED_HEIGHT) || at.role === "combobox";
    if (isFramed || styleOf(at).cursor !== "auto") box = at;
  }
  return box === control || hasFrame(control) ? (tagBoxAround(control) ?? box) : box;
}

/** A frame around an input that has one of its own, and holds nothing else but tags. @param {Element} control */
function tagBoxAround(control) {
  const box = ancestorsOf(control, TAG_BOX_WRAPPERS).find(hasFrame);
  if (
    !box ||
    box.matches("body,form,td,fieldset") ||
    box.clientHeight > MAX_BOX_HEIGHT ||
    box.querySelectorAll(FIELDS).length > 1
  )
    return null;
  return choiceHolders({ box }).every((holder) => removerOf(holder, box)) ? box : null;
}

/** Some kits declare no role at all: a framed line with an arrow, which takes the focus. @param {Element} box */
function isDrawnAsSelect(box) {
  const { width, height } = box.getBoundingClientRect();
  const { minHeight, maxHeight, minWidth, maxParts } = DRAWN_SELECT;
  if (height < minHeight || height > maxHeight || width < minWidth) return false;
  if (box.matches("input,select,label,a") || box.querySelector("select,textarea,table,ul:not(:has(input))"))
    return false;
  const parts = [box, ...elementsIn(box)].slice(0, maxParts);
  const inputs = [...box.querySelectorAll("input:not([type=hidden])")];
  const isFrame = (/** @type {Element} */ el) =>
    el.getBoundingClientRect().width >= width - WRAPPER_SLACK - 1 && (hasFrame(el) || hasBackground(el));
  return (
    inputs.length < 2 &&
    inputs.every((input) => isNativeField(input)) &&
    parts.some((el) => el.matches("svg,i")) &&
    parts.some((el) => el.matches("input,[tabindex='0']")) &&
    parts.some(isFrame)
  );
}

/** @param {Document | ShadowRoot} root @returns {Map<Element, Shell>} by its box, and by its control */
export function shellsIn(root) {
  let shells = look.structure.shells.get(root);
  if (shells) return shells;
  look.structure.shells.set(root, (shells = new Map()));
  /** @type {Shell[]} */ const found = [];
  for (const el of root.querySelectorAll("select")) {
    const shell = isHiddenSelect(el) && shellOfHidden(el);
    if (shell) found.push(shell);
  }
  for (const control of root.querySelectorAll("[role=combobox]:not(select,textarea)")) {
    const isPartOfOne = found.some(({ box }) => box.contains(control)) || !!control.querySelector("[role=combobox]");
    if (!isPartOfOne && control.checkVisibility())
      found.push({
        box: parentOf(control)?.closest("[role=combobox]") ?? frameOf(control),
        control,
        hiddenSelect: null,
      });
  }
  for (const box of root.querySelectorAll(SELECT_CANDIDATES)) {
    const isNew = () => !found.some((shell) => shell.box.contains(box) || box.contains(shell.box));
    if (SELECT_CLASS.test(classOf(box)) && isNew() && isDrawnAsSelect(box))
      found.push({
        box,
        control: queryIn(box, "input").find((input) => !isOutOfSight(input)) ?? box,
        hiddenSelect: null,
      });
  }
  for (const shell of found)
    for (const part of [shell.box, shell.control, shell.hiddenSelect ?? shell.box]) shells.set(part, shell);
  return shells;
}

/** The custom select that `el` is the box, the control or the hidden list of. @param {Element} el */
export const shellAround = (el) => shellsIn(rootOf(el)).get(el) ?? null;

/** @param {Element} el @param {Element} box */
function isPlaceholder(el, box) {
  const named = closest(
    el,
    (at) => at === box || PLACEHOLDER_CLASS.test(`${classOf(at)} ${at.id}`) || at.hasAttribute("data-placeholder"),
  );
  return named !== box && isFaint(el);
}

/** An open list may be a child of the box that it drops from. @param {Element} el @param {Element} box */
export const hangsOutside = (el, box) =>
  styleOf(el).position !== "static" && el.getBoundingClientRect().height > 0 && !isBeside(el, box, -WRAPPER_SLACK);

/** Whether its children are the steps of one choice, with a sign between them. @param {Element} el */
const isPath = (el) =>
  el.childElementCount > 2 &&
  /^[/>›→]$/.test(el.children[1].textContent?.trim() ?? "") &&
  hasWords(el.textContent ?? "");

/** A badge after the choices may count them. @param {string[]} texts */
function withoutCount(texts) {
  const others = texts.slice(0, -1);
  const isCount = texts.at(-1) === String(others.length) && others.every((text) => !/^\d+$/.test(text));
  return others.length && isCount ? others : texts;
}

/** The elements that show what is chosen: one, or a tag for each. @param {{box: Element, control?: Element}} shell */
export function choiceHolders({ box, control }) {
  // A floating label stands in the box. Some controls are also named by their own choice.
  const label = control?.ariaLabelledByElements?.find((el) => el !== control && !isInside(el, control));
  /** @type {Element[]} */ const holders = [];
  const search = (/** @type {Element} */ el) => {
    const isAside =
      el.matches(`label,legend,input,select,textarea,style,svg,[aria-live],${LIST_ROLES}`) &&
      !(el.matches(LIST_ROLES) && isBeside(el, box, -LIST_OVERLAP));
    const isDrawn = isRendered(el) && styleOf(el).visibility === "visible";
    if (el !== box && (isAside || el === label || !isDrawn || hangsOutside(el, box))) return;
    if (REMOVES.test(el.getAttribute("aria-label") ?? "") && el.matches("button,a,[role=button]")) return;
    if (
      (hasWords(ownText(el)) || isPath(el)) &&
      !isOutOfSight(el) &&
      !isPlaceholder(el, box) &&
      !ICON_FONT.test(styleOf(el).fontFamily)
    )
      holders.push(el);
    else childElementsOf(el).forEach(search);
  };
  search(box);
  return holders;
}

/** @param {Shell} shell */
export const isAlwaysOpen = ({ control }) =>
  control.matches(`${LIST_ROLES},[role=radiogroup]`) && !control.hasAttribute("aria-haspopup");

/** @param {Element} holder */
export const textOfChoice = (holder) =>
  squeeze(holder.querySelector("button,a") ? ownText(holder) : flatText(holder)).replace(/^× ?| ?×$|[,，、;；]$/g, "");

/** @param {Element} el */
function isRemover(el) {
  const names = ["class", "aria-label", "title", "data-testid", "part"].map((name) => el.getAttribute(name) ?? "");
  return REMOVES.test(names.join(" ")) || /^[×✕✖⨯]$/.test(el.textContent?.trim() ?? "");
}

/** The box that is drawn around one choice, with a background, a frame or a button of its own. @param {Element} holder @param {Element} box */
function tagAround(holder, box) {
  const text = textOfChoice(holder);
  const isTag = (/** @type {Element} */ el) =>
    (hasBackground(el) || hasFrame(el) || childElementsOf(el).some(isRemover)) &&
    el.getBoundingClientRect().width < box.getBoundingClientRect().width - WRAPPER_SLACK;
  let tag = null;
  for (
    let at = /** @type {Element | null} */ (holder);
    at && at !== box && !at.querySelector(TEXT_FIELDS);
    at = parentOf(at)
  ) {
    if (
      hasWords(
        lineOf(at)
          .replace(text, "")
          .replace(/^\s*x\s*$/i, ""),
      )
    )
      break;
    if (isTag(at)) tag = at;
  }
  return tag;
}

/** What takes a tag away: what says so, or else its only icon. @param {Element} holder @param {Element} box */
export function removerOf(holder, box) {
  const tag = tagAround(holder, box);
  const parts = (tag ? elementsIn(tag) : []).filter((el) => !isInside(holder, el) && hasBox(el));
  const icons = parts.filter((el) => el.matches("svg,i,button,a") && !hasWords(el.textContent ?? ""));
  return parts.find(isRemover) ?? icons.findLast((icon) => precedes(holder, icon)) ?? null;
}

/** Whether a press on `hit` would take a choice away, where it is meant to open the list. @param {Element} hit @param {Shell} shell */
export const removesChoice = (hit, shell) =>
  hit !== shell.box &&
  isInside(hit, shell.box) &&
  choiceHolders(shell)
    .flatMap((holder) => removerOf(holder, shell.box) ?? [])
    .some((remover) => isInside(hit, remover));

/** The choices that can be taken away one by one. Other text beside an input is its prefix or its unit. @param {Shell} shell */
export const tagsOf = (shell) =>
  choiceHolders(shell)
    .filter((holder) => removerOf(holder, shell.box))
    .map(textOfChoice);

/** The input whose text the control shows. @param {Shell} shell */
export function inputOnShow({ box, control }) {
  const input = [control, ...queryIn(box, "input")].find(
    (el) =>
      isNativeField(el) &&
      el.value &&
      hasBox(el) &&
      !(isOutOfSight(el) && (el !== control || choiceHolders({ box, control }).length)),
  );
  return isNativeField(input) ? input : null;
}

/** @param {Shell} shell @param {Element | null} ignored an input whose text is no choice @returns {string[]} */
export function shownChoices(shell, ignored = null) {
  const input = inputOnShow(shell);
  if (!input || input === ignored) return withoutCount(choiceHolders(shell).map(textOfChoice));
  const tags = tagsOf(shell);
  const text = isPassword(input) ? MASK : input.value;
  // An input may hold all of the tags again, for its form.
  return tags.length && tags.every((tag) => text.includes(tag)) ? tags : [...tags, text];
}
