// Finds the one element that a selector, a role or a text names.

/** @typedef {{css?: string, role?: {role: string, name?: string}, text?: string, any?: string, at?: Point}} Query */

const LISTED_MATCHES = 10;

/** @param {string} selector @returns {Element[] | null} null for a selector that does not parse */
function byCss(selector) {
  try {
    return queryAll(selector);
  } catch {
    return null;
  }
}

/** Component kits keep a copy of their options for screen readers, in a box of no size. @param {Element} el */
const hidesContent = (el) =>
  el.ariaHidden === "true" || (!el.clientWidth && el !== document.body && styleOf(el).overflow === "hidden");

/** @param {string} role @param {string} [name] */
function byRole(role, name) {
  const wanted = name === undefined || name === null ? null : squeeze(name);
  walkPage();
  const listed = walkedItems
    .filter((item) => item.role === role && (wanted === null || item.name === wanted))
    .map((item) => item.el);
  if (listed.length) return listed;
  return queryAll("*").filter(
    (el) =>
      roleOf(el) === role &&
      isVisible(el) &&
      !closest(el, hidesContent) &&
      (wanted === null || nameOf(el, role) === wanted),
  );
}

/** @param {(name: string) => boolean} matches */
function controlsNamed(matches) {
  const found = walkedItems
    .filter((item) => item.id && item.role !== "iframe" && matches(item.name))
    .map((item) => item.el);
  return found.filter((el) => !found.some((other) => other !== el && el.contains(other)));
}

/** The innermost visible elements whose text matches. @param {string} text @param {(text: string) => boolean} matches */
function holdersOfText(text, matches) {
  const lower = text.toLowerCase();
  /** @param {Element} el @returns {Element[]} */
  const search = (el) => {
    if (isShadowedForm(el)) return childrenOf(el).flatMap((child) => (child instanceof Element ? search(child) : []));
    if (
      UNDRAWN_TAGS.has(el.localName) ||
      !squeeze(el.textContent ?? "")
        .toLowerCase()
        .includes(lower)
    )
      return [];
    const inner = [...el.children].flatMap(search);
    return inner.length || !matches(squeeze(el.textContent ?? "")) || !isVisible(el) ? inner : [el];
  };
  return allRoots().flatMap((root) => [...root.children].flatMap(search));
}

/** @param {string} raw @param {boolean} maybeSelector */
function byText(raw, maybeSelector) {
  const text = squeeze(raw);
  const lower = text.toLowerCase();
  walkPage();
  // "Menu" and "Details" are tag names too, so a control's exact name comes first.
  const exact = controlsNamed((name) => name === text);
  if (exact.length) return exact;
  const selected = maybeSelector && !/^[A-Z][a-z ]+$/.test(raw) ? byCss(raw) : null;
  if (selected?.length) return selected;
  /** @type {((name: string) => boolean)[]} */
  const tiers = [
    (name) => name === text,
    (name) => name.toLowerCase() === lower,
    (name) => name.toLowerCase().includes(lower),
  ];
  for (const matches of tiers) {
    const controls = controlsNamed(matches);
    const found = controls.length ? controls : holdersOfText(text, matches);
    if (found.length) return found;
  }
  return [];
}

/** @param {Query} query */
function findAll({ css, role, text, any, at }) {
  lookAfresh();
  if (at) return [elementAt(at.x, at.y) ?? []].flat();
  if (role) return byRole(role.role, role.name);
  if (css === undefined) return byText(text ?? any ?? "", any !== undefined);
  const found = byCss(css);
  if (!found) throw new Refusal("invalid_argument", `css: ${quote(shorten(css, 200))} is not a valid CSS selector.`);
  return found;
}

/** @param {{query: Query}} request */
const isShown = ({ query }) => findAll(query).some(isVisible);

/** @param {{id: number}} request */
function isRefShown({ id }) {
  const el = liveElement(id);
  return !!el && isVisible(el);
}

/** @param {{query: Query}} request */
function locate({ query }) {
  const found = findAll(query);
  if (!found.length) throw new Refusal("target_not_found", "nothing in the main frame matches", { transient: true });
  if (found.length === 1) return { id: idOf(found[0]) };
  const items = found.slice(0, LISTED_MATCHES).map((el) => {
    const role = roleOf(el) || "generic";
    const row = surroundingsOf(el)[0]?.join(" ");
    const states = (isVisible(el) ? "" : " hidden") + (row ? ` in=${quote(shorten(squeeze(row), 60))}` : "");
    return {
      ...newItem(role, shorten(nameOf(el, role) || squeeze(contentText(el, el)), 80), el, states),
      id: idOf(el),
    };
  });
  return { count: found.length, lines: encodeLines(items).join("\n") };
}
