// Popups and dialogs: which are open, and which of them the agent opened.

const POPUP_ROLES = "dialog,[popover],[role=dialog],[role=alertdialog],[role=listbox],[role=menu],[role=tree]";
/** A popup that is closing gets this long to go. */
const CLOSING_MS = 400;

/** The element that was last found covered, since when, and when last. */
let covered = { el: /** @type {Element | null} */ (null), since: 0, at: 0 };
/** Elements that came, or were restyled, while an action ran. @type {WeakSet<Node>} */
const touchedByActions = new WeakSet();

/** @param {MutationRecord[]} records */
function noteTouched(records) {
  for (const { target, attributeName, addedNodes } of records) {
    if (/^(style|class|open|hidden|aria-hidden|data-state)$/.test(attributeName ?? "")) touchedByActions.add(target);
    for (const node of addedNodes) touchedByActions.add(node);
  }
}

/** @param {Element} el */
const floats = (el) => /absolute|fixed/.test(styleOf(el).position);

/** The dialog that keeps the pointer from the rest of the page. */
function topModal() {
  const dialogs = [...document.querySelectorAll("dialog:modal,[aria-modal=true],[role=dialog],[role=alertdialog]")];
  return (
    dialogs.findLast(
      (el) =>
        el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
        isVisible(el) &&
        isBeside(el, document.documentElement, innerHeight) &&
        (el.matches(":modal,[aria-modal=true]") || isVeil(elementAt(2, innerHeight / 2))),
    ) ?? null
  );
}

/** A layer over the whole viewport. @param {Element | null} el */
function isVeil(el) {
  const box = el?.getBoundingClientRect();
  return !!el && !!box && floats(el) && box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9;
}

/** The popup that `inner` is in, if an action of ours brought it up. @param {Element} inner @param {Element | null} outside it must not hold this */
function popupOpenedAround(inner, outside) {
  let popup = null;
  for (
    let at = /** @type {Element | null} */ (inner);
    at && at !== document.body && !(outside && within(outside, at));
    at = parentOf(at)
  ) {
    const isTouched =
      touchedByActions.has(at) ||
      (touchedByActions.has(parentNodeOf(at)) && parentOf(at) !== document.body) ||
      at.matches(":popover-open");
    if (isTouched && floats(at) && (styleOf(at).zIndex !== "auto" || at.matches(POPUP_ROLES) || !!outside)) popup = at;
  }
  return popup;
}

/** @param {Element} el */
function isCalendar(el) {
  const days = [...el.querySelectorAll("*")].filter(
    (part) => !part.firstElementChild && /^\s*(2[0-8])\s*$/.test(part.textContent ?? ""),
  );
  return days.length >= 9;
}

/**
 * Why a covered element cannot be used. A loading mask or a toast goes by itself and is waited for; a popup that the
 * agent opened will not.
 * @param {Element} cover @param {Element} el
 */
function refuseCovered(cover, el) {
  const now = performance.now();
  if (covered.el !== el || now - covered.at > 1000) covered = { el, since: now, at: now };
  covered.at = now;
  const layer = within(el, cover) ? null : popupOpenedAround(cover, el);
  // The calendar that a write brought up closes once its field is left, as it would for a person who moves on.
  const field = focusedElement();
  if (layer && field instanceof HTMLInputElement && field === write?.control.el && isCalendar(layer)) field.blur();
  const popup = layer && isVeil(layer) && !layer.textContent?.trim() ? (topModal() ?? layer.nextElementSibling) : layer;
  const offersChoice = popup && walkedItems.some((item) => item.id && within(item.el, popup) && item.el !== popup);
  const isAtWork =
    popup?.querySelector("[aria-busy=true],progress,[role=progressbar]") ||
    popup?.getAnimations({ subtree: true }).some(movesThings);
  if (!popup || !offersChoice || isAtWork || now - covered.since < CLOSING_MS) return notYet(describeCover(cover, el));
  const closer = walkedItems.findLast(
    (item) =>
      item.id &&
      within(item.el, popup) &&
      /^(close|cancel|×|关闭|取 ?消)/i.test(item.name || (item.aliases?.[0] ?? "")),
  );
  const how = closer
    ? `click its ${quote(shorten(closer.name || (closer.aliases?.[0] ?? ""), 30))}, or press Escape`
    : "press Escape, or click outside it";
  return new Refusal(
    "not_actionable",
    `${describe(el)} is covered by ${describe(popup)}, which an earlier action opened. Finish with that first, or close it: ${how}.`,
  );
}
