// Finds the one element that a selector, a role or a text names.

/** @typedef {{css?: string, role?: {role: string, name?: string}, text?: string, any?: string, at?: Point}} Query */
/** @typedef {"any" | "field" | "list" | "toggle" | "file"} Wanted the kind of control that the action can use */
/** @typedef {(el: Element) => boolean} Scope */

const LISTED_MATCHES = 10;
const SEMANTIC_ROWS = "tr,dialog,[role=row],[role=dialog],[role=alertdialog]";
/** @type {Record<Wanted, RegExp | null>} */
const WANTED_ROLES = {
  any: null,
  field: /^(textbox|searchbox|spinbutton|combobox|slider)$/,
  list: /^(combobox|listbox|textbox|searchbox|tree|radiogroup)$/,
  toggle: /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/,
  file: /^file$/,
};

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
  !(el.clientWidth && el.clientHeight) &&
  el !== document.body &&
  styleOf(el).overflow === "hidden" &&
  styleOf(el).display !== "inline";

/** Whether a person can read an element's text, if need be by scrolling or by hovering its row. @param {Element} el */
function isReadable(el) {
  if (!isVisible(el) || closest(el, hidesContent)) return false;
  const isFaded = !el.checkVisibility({ opacityProperty: true }) && styleOf(el).display !== "contents";
  const isClipped = closest(el, (at) => /rect\([01]px/.test(styleOf(at).clip) || styleOf(at).clipPath === "inset(50%)");
  return !isClipped && (!(isFaded || isParked(el)) || !!rowThatReveals(el));
}

/** From exact to loose. @param {string} raw @returns {((name: string) => boolean)[]} */
function tiersFor(raw) {
  const [text, bare] = [squeeze(raw), bareLabel(raw).toLowerCase()];
  return [
    (name) => name === text,
    (name) => name.toLowerCase() === text.toLowerCase() || (!!bare && bareLabel(name).toLowerCase() === bare),
    (name) => name.toLowerCase().includes(text.toLowerCase()),
  ];
}

/** @param {Item} item */
const namesOf = (item) =>
  [
    item.name,
    ...(item.aliases ?? []),
    ...(LABELLED_ROLES.has(item.role) ? [ownNameOf(item.el, item.role)] : []),
  ].filter(Boolean);

/** @param {Element[]} found */
const innermost = (found) =>
  [...new Set(found)].filter((el) => found.length > 500 || !found.some((other) => other !== el && el.contains(other)));

/** @param {string} role @param {string | null | undefined} name @param {Scope} inScope */
function byRole(role, name, inScope) {
  const items = walkedItems.filter(
    (item) => item.role === role && inScope(item.el) && !(item.el instanceof HTMLOptionElement),
  );
  const wanted = squeeze(name ?? "");
  const isLabel = (/** @type {string} */ own) => LABELLED_ROLES.has(role) && bareLabel(own) === bareLabel(wanted);
  for (const matches of [
    (/** @type {Item} */ item) => !name || item.name === wanted,
    (/** @type {Item} */ item) => namesOf(item).some((own) => own === wanted || isLabel(own)),
  ]) {
    const listed = items.filter(matches).map((item) => item.el);
    if (listed.length) return listed;
  }
  if (role === "generic" && name) return holdersOfText(wanted, (text) => text === wanted).filter(inScope);
  const isUsable = (/** @type {Element} */ el) =>
    el instanceof HTMLOptionElement ? isOptionOnOffer(el) : isVisible(el) && !closest(el, hidesContent);
  return queryAll("*").filter(
    (el) =>
      roleOf(el) === role &&
      inScope(el) &&
      isUsable(el) &&
      (!name || ownNameOf(el, role) === wanted || (el instanceof HTMLOptionElement && squeeze(el.label) === wanted)),
  );
}

/** @param {HTMLOptionElement} option */
function isOptionOnOffer(option) {
  const select = option.closest("select");
  return !!select && !option.hidden && isVisible(select) && !isHiddenSelect(select);
}

/** The innermost elements whose visible text matches. @param {string} text @param {(text: string) => boolean} matches @param {(Element | Document | ShadowRoot)[]} roots */
function holdersOfText(text, matches, roots = allRoots()) {
  const packed = (/** @type {string} */ each) => each.replace(/[\s\u00ad\u200b]+/g, "").toLowerCase();
  const wanted = packed(bareLabel(text) || text);
  /** @param {Element} el @returns {Element[]} */
  const search = (el) => {
    if (isShadowedForm(el)) return childrenOf(el).flatMap((child) => (child instanceof Element ? search(child) : []));
    if (
      UNDRAWN_TAGS.has(el.localName) ||
      el.matches("select,textarea") ||
      !packed(el.textContent ?? "").includes(wanted)
    )
      return [];
    const inner = [...el.children].flatMap(search);
    return inner.length || !isReadable(el) || !matches(readableText(el)) ? inner : [el];
  };
  return roots.flatMap((root) => (root instanceof Element ? search(root) : [...root.children].flatMap(search)));
}

/** @param {Element} el @returns {string} */
function readableText(el) {
  /** @param {Node} child @returns {string} */
  const textOf = (child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    if (child.localName === "br") return " ";
    if (
      isShadowedForm(child) ||
      UNDRAWN_TAGS.has(child.localName) ||
      child.matches("select,textarea") ||
      !isReadable(child)
    )
      return "";
    return styleOf(child).display === "inline"
      ? [...child.childNodes].map(textOf).join("")
      : ` ${readableText(child)} `;
  };
  return squeeze([...el.childNodes].map(textOf).join(""));
}

/** @param {string} raw @param {boolean} maybeSelector @param {Wanted} wanted @param {Scope} inScope */
function byText(raw, maybeSelector, wanted, inScope) {
  const items = walkedItems.filter((item) => item.role !== "iframe" && inScope(item.el));
  const usable = items.filter((item) => WANTED_ROLES[wanted]?.test(item.role));
  const controls = items.filter((item) => item.id);
  /** @param {Item[]} among @param {(item: Item) => string[]} names @returns {(matches: (name: string) => boolean) => Element[]} */
  const named = (among, names) => (matches) =>
    innermost(among.filter((item) => names(item).some(matches)).map((item) => item.el));
  const labelled = (wanted === "any" ? controls.filter((item) => LABELLED_ROLES.has(item.role)) : usable).slice(0, 300);
  const byOwnName = (/** @type {Item[]} */ among) => named(among, (item) => [item.name]);
  const byLabel = named(labelled, (item) => [labelBeside(item.el)].filter(Boolean));
  const byHolder = (/** @type {(name: string) => boolean} */ matches) => holdersOfText(raw, matches).filter(inScope);
  const byOption = named(
    items.filter((item) => item.el instanceof HTMLOptionElement),
    namesOf,
  );
  const [exact, loose, partial] = tiersFor(raw);
  const bySelector = () => (maybeSelector && !/^[A-Z][a-z ]+$/.test(raw) ? (byCss(raw) ?? []).filter(inScope) : []);
  const searches = [
    ...[byOwnName(usable), named(usable, namesOf), byOwnName(controls)].map(
      (search, at) => () =>
        at === 2 && wanted !== "any" && [named(usable, namesOf), byLabel].some((each) => each(loose).length)
          ? []
          : search(exact),
    ),
    // "Menu" and "Details" are tag names too, so a control's exact name comes first.
    bySelector,
    ...(wanted === "any" ? [] : [() => named(usable, namesOf)(loose), () => byLabel(loose)]),
    ...[exact, loose].flatMap((matches) =>
      [named(controls, namesOf), byLabel, byHolder, byOption].map((search) => () => search(matches)),
    ),
    ...[named(usable, namesOf), byOwnName(controls), byHolder].map((search) => () => search(partial)),
  ];
  for (const search of searches) {
    const [found, isSelector] = [search(), search === bySelector];
    // The words beside a field name it, but where they can be pressed themselves, that is meant.
    const selfNamed = found.filter((el) => wanted !== "any" || isSelector || !isNamedByNeighbour(el));
    if (found.length) return selfNamed.length ? selfNamed : found;
  }
  return [];
}

/** @param {Element} el */
const isNamedByNeighbour = (el) => LABELLED_ROLES.has(roleOf(el)) && !ownNameOf(el, roleOf(el));

/** @param {Query} query @param {Wanted} wanted @param {Scope} inScope */
function findAll({ css, role, text, any, at }, wanted = "any", inScope = () => true) {
  if (at) return [elementAt(at.x, at.y) ?? []].flat();
  if (role) return byRole(role.role, role.name, inScope);
  if (css === undefined) return byText(text ?? any ?? "", any !== undefined, wanted, inScope);
  const found = byCss(css);
  if (!found) throw new Refusal("invalid_argument", `css: ${quote(shorten(css, 200))} is not a valid CSS selector.`);
  return found.filter(inScope);
}

/** @param {Element} container @returns {Scope} */
const inside = (container) => (el) => (rowParts.get(container) ?? [container]).some((part) => within(el, part));

/** What shows a text, or is named by it. @param {string} text */
function anchorsOf(text) {
  for (const matches of tiersFor(text)) {
    const named = walkedItems.filter(
      (item) => matches(item.name) || (isNativeField(item.el) && !isPassword(item.el) && matches(item.el.value)),
    );
    const anchors = innermost([...holdersOfText(text, matches), ...named.map((item) => item.el)]);
    if (anchors.length) return anchors.slice(0, 50);
  }
  return [];
}

/** The matches nearest to `anchor`, and never those of another row. @param {Element} anchor @param {(inScope: Scope) => Element[]} search */
function nearestTo(anchor, search) {
  /** @type {Element[]} */ const otherRows = [];
  for (let at = /** @type {Element | null} */ (anchor); at && at !== document.body; at = parentOf(at)) {
    const isInside = inside(at);
    // The anchor's own words, such as a dialog's title "Delete this?", are not its button "Delete".
    const found = search((el) => isInside(el) && !otherRows.some((row) => within(el, row))).filter(
      (el) => el !== anchor || CONTROL_ROLES.has(roleOf(el)) || at?.matches(SEMANTIC_ROWS),
    );
    if (found.length || at.matches(SEMANTIC_ROWS)) return found;
    const shape = shapeOf(at);
    if (at.matches(ROW_SELECTOR) || (isRow(at) && at.firstElementChild))
      otherRows.push(
        ...[...(at.parentElement?.children ?? [])].filter(
          (other) =>
            other !== at && (at?.matches(ROW_SELECTOR) ? other.localName === at.localName : shapeOf(other) === shape),
        ),
      );
  }
  return [];
}

/** Of several matches, those that a person would mean: not a covered copy, nor what lies behind a dialog or a popup. @param {Element[]} found @param {boolean} isSelector */
function likeliest(found, isSelector) {
  const modal = found.length > 1 ? topModal() : null;
  /** @type {Scope[]} */ const preferences = [(el) => !closest(el, (at) => coveredCells.has(at))];
  if (!isSelector)
    preferences.push(
      (el) => !!modal && within(el, modal),
      (el) => !!popupOpenedAround(el, null),
      (el) => !closest(el, (at) => OTHER_MONTH_CLASS.test(classOf(at))),
    );
  for (const isPreferred of preferences)
    if (found.length > 1 && found.some(isPreferred)) found = found.filter(isPreferred);
  return found;
}

/** @param {Element[]} found */
function encodeMatches(found) {
  const items = found.slice(0, LISTED_MATCHES).map((el) => {
    const role = roleOf(el) || "generic";
    const row = surroundingsOf(el)[0]?.join(" ");
    const states = (isVisible(el) ? "" : " hidden") + (row ? ` in=${quote(shorten(squeeze(row), 60))}` : "");
    return {
      ...newItem(role, shorten(nameOf(el, role) || squeeze(contentText(el, el)), 80), el, states),
      id: idOf(el),
    };
  });
  return encodeLines(items).join("\n");
}

/** @param {{query: Query, wanted: Wanted, withinId?: number | null, withinText?: string | null}} request */
function locate({ query, wanted, withinId, withinText }) {
  if (query.at || (query.css !== undefined && !withinText)) lookAfresh();
  else walkPage();
  const anchors = withinId ? [element(withinId)] : withinText ? anchorsOf(withinText) : [];
  const search = (/** @type {Scope} */ inScope) => findAll(query, wanted, inScope);
  const all = withinText
    ? anchors.flatMap((anchor) => nearestTo(anchor, search))
    : search(withinId ? inside(anchors[0]) : () => true);
  const found = likeliest([...new Set(all)], query.css !== undefined);
  if (found.length === 1) return { one: { id: idOf(found[0]) } };
  if (found.length) return { several: { count: found.length, lines: encodeMatches(found) } };
  // The target may appear only once its row is hovered.
  const row =
    anchors.length === 1
      ? withinId || anchors[0].matches(ROW_SELECTOR)
        ? anchors[0]
        : rowThatReveals(anchors[0].firstElementChild ?? anchors[0])
      : null;
  return {
    none: { hover: row && !row.matches(HOVERED) ? idOf(row) : null, lacksScope: !!withinText && !anchors.length },
  };
}

/** The controls whose names are most like a text that matched nothing. @param {{text: string}} request */
function nearestMatches({ text }) {
  const pairsOf = (/** @type {string} */ each) =>
    new Set(
      [...` ${each.toLowerCase()}`].map((c, at, all) => (/\p{Script=Han}/u.test(c) ? c : c + (all[at + 1] ?? " "))),
    );
  const wanted = pairsOf(text.slice(0, 100));
  const likeness = (/** @type {Item} */ item) => {
    const own = pairsOf(item.name.slice(0, 100));
    return (2 * own.intersection(wanted).size) / (own.size + wanted.size);
  };
  const scored = walkedItems
    .filter((item) => item.id && item.name && item.role !== "iframe")
    .map((item) => ({ el: item.el, score: likeness(item) }));
  return encodeMatches(
    scored
      .filter(({ score }) => score >= 0.3)
      .sort((a, b) => b.score - a.score)
      .slice(0, 5)
      .map(({ el }) => el),
  );
}

/** @param {{query: Query}} request */
function isShown({ query }) {
  lookAfresh();
  return findAll(query).some(isVisible);
}

/** @param {{id: number}} request */
function isRefShown({ id }) {
  const el = liveElement(id);
  return !!el && isVisible(el);
}
