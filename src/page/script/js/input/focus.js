// The focus, and the guard that keeps keys from landing anywhere else.

const FOCUS_TRIES = 3;

/** The control that `el` is, labels, or wraps alone. @param {Element} el @param {string} selector */
function controlFor(el, selector) {
  if (el.matches(selector)) return el;
  const labelled = el.closest("label")?.control;
  if (labelled?.matches(selector)) return labelled;
  const inner = [...(shadowOf(el) ?? el).querySelectorAll(selector)];
  const shown = inner.length > 1 ? inner.filter(isVisible) : inner;
  return shown.length === 1 ? shown[0] : null;
}

/** @param {Element} el @param {string} wanted @param {string} advice */
const wrongKind = (el, wanted, advice) =>
  new Refusal("invalid_argument", `The target is ${describe(el)}, not ${wanted}. ${advice}`);

/** @param {Element} el */
function hasFocus(el) {
  const holder = focusedElement();
  return within(holder, el) || (!!holder && isEditable(holder) && within(el, holder));
}

/** @param {Element} el */
async function takeFocus(el) {
  if (el.closest("[inert]") || (document.querySelector(":modal") && !closest(el, (at) => at.matches(":modal"))))
    throw refuseCovered(document.querySelector(":modal") ?? el.closest("[inert]") ?? el, el);
  for (let tries = 0; tries < FOCUS_TRIES; tries++) {
    if (tries) await nextFrame();
    if (!el.isConnected) throw notYet("the element keeps being replaced");
    if (el instanceof HTMLElement || el instanceof SVGElement) el.focus();
    await nextTask();
    if (hasFocus(el)) return;
  }
  const holder = focusedElement();
  throw new Refusal(
    "focus_lost",
    `${describe(el)} would not take the focus${holder && holder !== document.body ? `; ${describe(holder)} has it` : ""}. Nothing was typed. Click it first, or take a new snapshot.`,
  );
}

/** A person cannot write under an overlay that hides the whole field, though a floating label is no obstacle. @param {Element} el */
function requireUncovered(el) {
  if (probe(el).point) return;
  alignments(el)[0]();
  const { point, cover } = probe(el);
  if (point || !cover || within(el, cover) || alignments(el).some((move) => (move(), probe(el).point))) return;
  // A list or a calendar that the last field dropped closes as the focus moves on.
  const popup = popupOpenedAround(cover, el);
  if (
    popup &&
    !isVeil(popup) &&
    !topModal() &&
    isBeside(popup, focusedElement() ?? popup) &&
    isNativeField(focusedElement())
  )
    return;
  const layer = closest(cover, (at) => !within(el, at) && /fixed|absolute/.test(styleOf(at).position));
  if (
    layer &&
    layer.localName !== "label" &&
    layer.getBoundingClientRect().height > el.getBoundingClientRect().height * 2
  )
    throw refuseCovered(cover, el);
}

let keys = { blocked: false };

/** Swallows keys and text unless `isWelcome` when they arrive. @param {() => boolean} isWelcome @param {string[]} types */
function guardKeys(isWelcome, types) {
  keys = { blocked: false };
  const state = keys;
  startGuard(types, (event) => {
    if (isWelcome()) return;
    state.blocked = true;
    swallow(event);
  });
}

/** @param {Element} el */
function announce(el) {
  for (const type of ["input", "change"])
    el.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/** The element just written to, or its twin where the write made the page redraw it. @param {number} id */
function writtenElement(id) {
  const known = knownById.get(id);
  const own = known?.el.deref();
  if (own?.isConnected) return own;
  const twins = known?.route.url === location.href ? twinsOf(known) : [];
  return twins.length === 1 ? twins[0].el.deref() : undefined;
}

/** @param {{id: number, highlight: boolean}} request */
async function focusForKey({ id, highlight }) {
  const target = element(id);
  const control = target instanceof HTMLElement && target.tabIndex < 0 ? findControl(target) : null;
  const el = control?.el ?? target;
  requireUsable(control?.box ?? el);
  if (highlight) ring(control?.box ?? el);
  beginAction();
  if (el !== document.body) await takeFocus(el);
  guardKeys(() => hasFocus(el), ["keydown"]);
  return describe(el);
}

function liftKeyGuard() {
  guardLife?.abort();
  return keys.blocked;
}

function focusHolder() {
  lookAfresh();
  const el = focusedElement();
  return el && (el !== document.body || isEditable(el)) ? { id: idOf(el), isFrame: roleOf(el) === "iframe" } : null;
}
