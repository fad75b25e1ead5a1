// The label that a person reads beside a field, where the markup ties none to it.

const MAX_LABEL = 60;
const FIELDS =
  "input:not([type=hidden]),select,textarea,[contenteditable=true],[role=combobox],[role=slider],[role=switch],[role=checkbox],[role=radio]";
const LABELLED_ROLES = words("textbox searchbox spinbutton combobox listbox slider checkbox radio switch file");

/** A label without a required field's star, its closing colon, and the spaces that pad Chinese words. @param {string} text */
const bareLabel = (text) =>
  squeeze(text)
    .replace(/^[*＊\s]+|[*＊:：\s]+$/g, "")
    .replace(/(?<=\p{Script=Han}) (?=\p{Script=Han})/gu, "");

/** @param {Node} node @returns {string | null} "" for nothing to read, and null for what ends the search */
function textAsLabel(node) {
  if (node instanceof Text) return bareLabel(node.data);
  if (!(node instanceof HTMLElement) || isShadowedForm(node) || !node.checkVisibility({ visibilityProperty: true }))
    return "";
  const isControl = node.matches(`${FIELDS},button,a[href],table,form,hr`) || !!node.querySelector(`${FIELDS},table`);
  if (isControl || (node instanceof HTMLLabelElement && node.control && !isOutOfSight(node.control))) return null;
  return (node.textContent ?? "").length > MAX_LABEL * 4 ? null : bareLabel(node.innerText);
}

/** @param {Node} start @param {"previousSibling" | "nextSibling"} way @returns {string | null} */
function nearestText(start, way) {
  for (let node = start[way], steps = 0; node && steps < 6; node = node[way], steps++) {
    // What stands in for a hidden field is no other field, and its first part may come before it.
    if (node instanceof Element && node.matches(FIELDS) && isOutOfSight(node)) continue;
    const text = textAsLabel(node);
    if (text === null || text.length > MAX_LABEL) return null;
    if (/[\p{L}]/u.test(text)) return text;
  }
  return "";
}

/** The text before a field in its own line, cell or form item. @param {Element} el */
function labelBefore(el) {
  for (let at = /** @type {Element | null} */ (el), up = 0; at && up < 7; at = at.parentElement, up++) {
    if (isShadowedForm(at) || at.matches("body,form,tr,li,fieldset,dialog,[role=dialog],[role=row]")) break;
    // In a table of data, the cell before is another column's value.
    if (at.matches("td,[role=gridcell],[role=cell]") && isDataTable(at.closest(TABLES))) break;
    const text = nearestText(at, "previousSibling");
    if (text) return text;
    const parent = at.parentElement;
    if (
      !parent ||
      (text === null && parent.getBoundingClientRect().height > el.getBoundingClientRect().height * 2 + 30)
    )
      break;
    if (parent.querySelectorAll(FIELDS).length > 6) break;
  }
  return "";
}

/** @param {Element} el */
function labelBeside(el) {
  let label = structure.labelsBeside.get(el);
  if (label !== undefined) return label;
  const shell = shellAround(el);
  const hidden = shell?.hiddenSelect;
  if (hidden)
    label =
      ownNameOf(hidden, "combobox") ||
      labelBefore(hidden.parentElement === shell.box.parentElement ? hidden : shell.box);
  else if (isToggleInput(el) || CHECKABLE_ROLES.has(roleOf(el))) {
    const drawing = isToggleInput(el) ? drawingOf(el) : null;
    const own =
      drawing instanceof HTMLElement && !/switch/i.test(classOf(drawing))
        ? bareLabel(drawing.innerText.replace(/[\ue000-\uf8ff]/g, ""))
        : "";
    label = own || nearestText(drawing ?? el, "nextSibling") || labelBefore(el);
  } else label = labelBefore(shell?.box ?? el);
  structure.labelsBeside.set(el, label);
  return label;
}

/** The name that a person would give an element. A placeholder says less than a label does. @param {Element} el @param {string} role */
function nameOf(el, role) {
  const own = ownNameOf(el, role);
  if (!LABELLED_ROLES.has(role)) return own;
  const placeholder = squeeze(el.getAttribute("placeholder") ?? "");
  const isOwnValue = role === "combobox" && !!own && !!shellAround(el)?.hiddenSelect;
  if (own && own !== placeholder && !isOwnValue) return own;
  const label = labelBeside(el);
  if (!label || !placeholder) return label || own;
  // "From" and "To" under one label need both; "Please enter" adds nothing.
  return /^(请|please|enter|type|select|choose|e\.?g)/i.test(placeholder) || placeholder.includes(label) || isOwnValue
    ? label
    : `${label} ${placeholder}`;
}
