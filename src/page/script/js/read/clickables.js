// Which elements without a control's role get a ref. One control has one: its wrappers, icons and handles get none.

const ACTING_CURSORS = words("pointer grab move");
const ICON_NAME =
  /(?:^|[\s_-])(?:icon|ico|fa|mdi|bi|glyphicon|dashicons|anticon)[_-]+(?!only|button|btn|wrap|fw\b|solid|regular|lg\b|sm\b)([a-z][\w-]*)/i;
/** Words by which class names tell what an icon does. */
const ICON_WORDS =
  /(?:^|[\s_-])(close|clear|remove|delete|del|trash|edit|add|plus|minus|search|expand|switcher|prev|next|more|refresh|download|upload|copy|danger|warning|success|primary)(?=$|[\s_-])/i;
/** An icon inside a control is a control of its own only where it does something else. */
const OWN_ACTION = /close|clear|remove|delete|expand|switcher|toggle|more/i;
const OPTION_CLASS = /(?:item|option|opt|tab|choice|node|day)(?=$|[\s_-])/i;

/** The list of like items that a wrapper takes presses for. A press on the wrapper itself would pick one of them. @param {Element} el */
function listDelegatedBy(el) {
  let list = el;
  for (let depth = 0; list.childElementCount === 1 && depth < 4 && !ownText(list); depth++) list = list.children[0];
  const [first, count] = [list.firstElementChild, list.childElementCount];
  if (!first || count < 2 || isShadowedForm(list) || ownText(list) || first.matches("tr,tbody,thead,td,th,p,br"))
    return null;
  const isNamedItem = first.matches("li,dd") || OPTION_CLASS.test(first.classList[0] ?? "");
  if (!isNamedItem && (count < 3 || styleOf(first).display === "inline")) return null;
  const isLike = (/** @type {Element} */ child) =>
    child.localName === first.localName &&
    (isNamedItem || classOf(child) === classOf(first)) &&
    !!child.textContent?.trim();
  return [...list.children].slice(0, 10).every(isLike) && !first.querySelector(NESTED_CONTROLS) ? list : null;
}

/** Whether an element without a control's role reacts to the pointer. @param {Element} el @param {string} cursor @param {Context} context */
function reactsToPointer(el, cursor, context) {
  const tag = el.localName;
  if (tag === "body" || tag === "html" || (el instanceof HTMLLabelElement && el.control)) return false;
  if (cursor.endsWith("-resize") && !el.textContent?.trim()) return false;
  if (pointerListeners.has(el) || el.hasAttribute("onclick") || context.list === parentNodeOf(el)) return true;
  if (context.inControl) return false;
  if (
    cursor !== context.cursor &&
    (ACTING_CURSORS.has(cursor) || (cursor === "not-allowed" && !!el.textContent?.trim()))
  )
    return true;
  if (el.getAttribute("draggable") === "true" || hoverRules.triggers.has(el)) return true;
  const list = tag === "li" || tag === "tr" ? el.closest("ul,ol,tbody,table") : null;
  const hearsPresses = (/** @type {Node} */ node) => pointerListeners.has(node) && !hoverListeners.has(node);
  return !!list && (hearsPresses(list) || (list.localName === "tbody" && hearsPresses(parentNodeOf(list))));
}

/** @param {Item[]} items @param {Item[]} found the first few with a ref, at any depth */
function refsAmong(items, found = []) {
  for (const item of items) {
    if (found.length > 8) break;
    if (item.id) found.push(item);
    refsAmong(item.children, found);
  }
  return found;
}

/** @param {Item} item */
const isBareIcon = (item) => item.role === "generic" && !item.name && !item.children.length;

/** Whether a clickable element is no more than the box around other controls. @param {Item} item before it is named by its text */
function isWrapper({ el, name, role, children }) {
  const refs = refsAmong(children).filter((inner) => !isBareIcon(inner));
  if (!refs.length || el.getAttribute("draggable") === "true") return false;
  if (hoverListeners.has(el) && !hoverRules.triggers.has(el) && styleOf(el).cursor !== "pointer") return true;
  const texts = children.filter((child) => !child.id && child.name);
  if (!texts.length) return !(name && styleOf(el).cursor === "pointer" && role === "generic" && refs.length > 1);
  const { width, height } = el.getBoundingClientRect();
  // A pane that takes presses for all that is in it, as an application's root does.
  if (styleOf(el).cursor !== "pointer" && (height > 240 || refs.some((inner) => inner.role === "iframe"))) return true;
  if (refs.length > 1 || role === "row" || role === "listitem")
    return refs.every((inner) => LABELLED_ROLES.has(inner.role) && !CHECKABLE_ROLES.has(inner.role)) && role !== "row";
  const [only] = refs;
  return CHECKABLE_ROLES.has(only.role) ? width < 200 || el.localName === "label" : LABELLED_ROLES.has(only.role);
}

/** What its author called an unnamed icon. @param {Element} el */
function iconNameOf(el) {
  const parts = [el, ...[...el.querySelectorAll("*")].slice(0, 6)];
  const attribute = (/** @type {string} */ name) => parts.map((part) => part.getAttribute(name)).find(Boolean);
  const file = (attribute("href") ?? attribute("xlink:href") ?? attribute("src"))?.replace(
    /^(data|javascript):.*|[?].*/s,
    "",
  );
  const classes = parts.map(classOf).reverse().join(" ");
  const declared =
    el.querySelector("svg>title")?.textContent ??
    attribute("title") ??
    attribute("data-icon") ??
    attribute("data-testid");
  const id = /\d{3}|^:/.test(el.id) ? "" : el.id;
  return (
    declared ||
    ICON_NAME.exec(classes)?.[1] ||
    id ||
    file?.split(/[#/]/).findLast(Boolean) ||
    ICON_WORDS.exec(classes)?.[1] ||
    ""
  );
}

/** @param {Element} el @param {string} role */
function hintOf(el, role) {
  const hint = iconNameOf(el) || (role === "generic" ? classOf(el.firstElementChild ?? el) || classOf(el) : "");
  return shorten(squeeze(hint), 40);
}

/** Numbers the unnamed controls of one row or bar that nothing else tells apart. @param {Item[]} items */
function numberLookalikes(items) {
  const unnamed = items.filter((item) => item.id && !item.name && item.role === "button");
  const isVague = (/** @type {Item} */ item) =>
    !item.aliases || unnamed.some((other) => other !== item && other.states === item.states);
  if (unnamed.length > 1)
    unnamed.forEach(
      (item, at) => (item.states += isVague(item) && !item.states.includes(" nth=") ? ` nth=${at + 1}` : ""),
    );
}
