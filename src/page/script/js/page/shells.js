// Custom selects: the box that is drawn as one control, and the choices that it shows.

/** @typedef {{box: Element, control: Element, hiddenSelect: HTMLSelectElement | null}} Shell `control` is the part that gets the ref */

const LIST_CLASS = /select|dropdown|chosen|choice|combo|picker|(?:^|\s)ts-/i;
const LIST_ROLES = "[role=listbox],[role=menu],[role=tree]";

/** A transparent select that lies over its drawing is still the real control. @param {Element} el @returns {el is HTMLSelectElement} */
function isHiddenSelect(el) {
  if (!(el instanceof HTMLSelectElement)) return false;
  const { width, height } = el.getBoundingClientRect();
  return (
    isOutOfSight(el) &&
    (width <= 2 || height <= 2 || Number(styleOf(el).opacity) >= 0.05 || styleOf(el).pointerEvents === "none")
  );
}

/** @param {HTMLSelectElement} select @returns {Shell | null} what stands in for a hidden select */
function shellOfHidden(select) {
  const isStandIn = (/** @type {Element | null | undefined} */ el) =>
    !!el &&
    !el.matches("select,form,body,label") &&
    isVisible(el) &&
    el.querySelectorAll("select").length <= Number(el.contains(select)) &&
    (LIST_CLASS.test(classOf(el)) || el.matches("[role=combobox]"));
  const parent = select.parentElement;
  const wrapper = [parent?.parentElement, parent].find(
    (el) => isStandIn(el) && el?.matches("[role=combobox],[role=listbox],[aria-haspopup]"),
  );
  const box = select.closest("[role=combobox]") ?? wrapper ?? [select.nextElementSibling, parent].find(isStandIn);
  if (!box) return null;
  const control = box.matches("[role=combobox]")
    ? ([...box.querySelectorAll("input[role=combobox]")].find(isVisible) ?? box)
    : [...box.querySelectorAll("[role=combobox],input,button")].find(isVisible);
  return { box, control: control ?? box, hiddenSelect: select };
}

/** @param {Element} el */
function hasFrame(el) {
  const style = styleOf(el);
  return (
    (parseFloat(style.borderBottomWidth) > 0 && style.borderBottomColor !== "rgba(0, 0, 0, 0)") ||
    style.boxShadow !== "none"
  );
}

/** The framed box that an input is drawn in, with the wrappers of the same size around it. @param {Element} control */
function frameOf(control) {
  let [box, isFramed] = [control, hasFrame(control) || !control.matches("input")];
  for (let at = parentOf(control), up = 0; at && up < 7 && !at.matches("body,form,td,label"); at = parentOf(at), up++) {
    const [outer, inner] = [at.getBoundingClientRect(), box.getBoundingClientRect()];
    const others = [...at.querySelectorAll(FIELDS)].filter(
      (el) => !el.contains(control) && !control.contains(el) && !isOutOfSight(el),
    );
    if (
      others.length ||
      outer.height > 200 ||
      (isFramed && (outer.width > inner.width + 6 || outer.height > inner.height + 6))
    )
      break;
    // Without a frame, a box is known by its pointer, or by being no higher than a line.
    if (!isFramed && !hasFrame(at) && styleOf(at).cursor === "auto" && at.querySelector("label")) break;
    isFramed ||=
      hasFrame(at) ||
      (channelsOf(styleOf(at).backgroundColor)[3] > 0 && outer.height < 100) ||
      at.getAttribute("role") === "combobox";
    if (isFramed || styleOf(at).cursor !== "auto") box = at;
  }
  return box;
}

/** @param {Element} el */
const isNamedAsSelect = (el) =>
  /(?:^|[\s_-])(?:multi|tree-?)?(?:select|cascader)(?:$|\s|[_-]+(?:wrap|box|container|control))/i.test(classOf(el));

/** Some kits declare no role at all: a framed line with an arrow, which takes the focus. @param {Element} box */
function isDrawnAsSelect(box) {
  const { width, height } = box.getBoundingClientRect();
  if (
    height < 18 ||
    height > 150 ||
    width < 50 ||
    box.matches("input,select,label,a") ||
    box.querySelector("select,textarea,table,ul:not(:has(input))")
  )
    return false;
  const [parts, inputs] = [
    [box, ...box.querySelectorAll("*")].slice(0, 200),
    [...box.querySelectorAll("input:not([type=hidden])")],
  ];
  const isFrame = (/** @type {Element} */ el) => el.getBoundingClientRect().width > width - 8 && hasFrame(el);
  return (
    inputs.length < 2 &&
    inputs.every((input) => isNativeField(input)) &&
    parts.some((el) => el.matches("svg,i")) &&
    parts.some((el) => el.matches("input,[tabindex='0']")) &&
    parts.some(isFrame)
  );
}

/** @param {Document | ShadowRoot} root @returns {Map<Element, Shell>} by its box, and by its control */
function shellsIn(root) {
  let shells = structure.shells.get(root);
  if (shells) return shells;
  structure.shells.set(root, (shells = new Map()));
  /** @type {Shell[]} */ const found = [];
  for (const el of root.querySelectorAll("select"))
    found.push(...((isHiddenSelect(el) && [shellOfHidden(el) ?? []].flat()) || []));
  for (const control of root.querySelectorAll("[role=combobox]:not(select,textarea)")) {
    const isPartOfOne = found.some(({ box }) => box.contains(control)) || !!control.querySelector("[role=combobox]");
    if (!isPartOfOne && control.checkVisibility())
      found.push({
        box: parentOf(control)?.closest("[role=combobox]") ?? frameOf(control),
        control,
        hiddenSelect: null,
      });
  }
  for (const box of root.querySelectorAll("[class*=select],[class*=Select],[class*=cascader]")) {
    const isNew = () => !found.some((shell) => shell.box.contains(box) || box.contains(shell.box));
    if (isNamedAsSelect(box) && isNew() && isDrawnAsSelect(box))
      found.push({
        box,
        control: [...box.querySelectorAll("input")].find((input) => !isOutOfSight(input)) ?? box,
        hiddenSelect: null,
      });
  }
  for (const shell of found)
    for (const part of [shell.box, shell.control, shell.hiddenSelect ?? shell.box]) shells.set(part, shell);
  return shells;
}

/** The custom select that `el` is the box, the control or the hidden list of. @param {Element} el */
const shellAround = (el) => shellsIn(/** @type {Document | ShadowRoot} */ (el.getRootNode())).get(el) ?? null;

/** @param {string} color @returns {number[]} red, green, blue and alpha */
const channelsOf = (color) => [...(color.match(/[\d.]+/g) ?? [0, 0, 0]).map(Number), 1].slice(0, 4);

/** Whether text is drawn as faintly as a placeholder is. @param {Element} el */
function isFaint(el) {
  const backdrop = closest(el, (at) => channelsOf(styleOf(at).backgroundColor)[3] > 0.9);
  const behind = backdrop ? channelsOf(styleOf(backdrop).backgroundColor) : [255, 255, 255];
  const color = channelsOf(styleOf(el).color);
  const distance = [0, 1, 2].reduce((sum, at) => sum + Math.abs(color[at] - behind[at]), 0) / 3;
  return distance * color[3] * Number(styleOf(el).opacity) < 142;
}

/** @param {Element} el @param {Element} box */
function isPlaceholder(el, box) {
  const named = closest(
    el,
    (at) => at === box || /placeholder/i.test(`${classOf(at)} ${at.id}`) || at.hasAttribute("data-placeholder"),
  );
  return named !== box && isFaint(el);
}

/** The elements that show what is chosen: one, or a tag for each. @param {Shell} shell */
function choiceHolders({ box }) {
  /** @type {Element[]} */ const holders = [];
  const search = (/** @type {Element} */ el) => {
    const isAside =
      el.matches(`label,legend,input,select,textarea,style,svg,[aria-live],${LIST_ROLES}`) &&
      !(el.matches(LIST_ROLES) && isBeside(el, box, -8));
    const isDrawn = el.checkVisibility({ visibilityProperty: true }) || styleOf(el).display === "contents";
    if (el !== box && (isAside || !isDrawn || hangsOutside(el, box))) return;
    if (/^(remove|delete|clear)/i.test(el.getAttribute("aria-label") ?? "") && el.matches("button,a,[role=button]"))
      return;
    if (
      /[\p{L}\p{N}]/u.test(ownText(el)) &&
      !isOutOfSight(el) &&
      !isPlaceholder(el, box) &&
      !/icon/i.test(styleOf(el).fontFamily)
    )
      holders.push(el);
    else [...el.children].forEach(search);
  };
  search(box);
  return holders;
}

/** @param {Element} el */
const ownText = (el) =>
  squeeze(
    childrenOf(el)
      .map((child) => (child instanceof Text ? child.data : ""))
      .join(""),
  );

/** An open list may be a child of the box that it drops from. @param {Element} el @param {Element} box */
const hangsOutside = (el, box) =>
  styleOf(el).position !== "static" && el.getBoundingClientRect().height > 0 && !isBeside(el, box, -6);

/** @param {Shell} shell @returns {string[]} */
function shownChoices(shell) {
  const tags = choiceHolders(shell).map((el) =>
    squeeze(el.querySelector("button,a") ? ownText(el) : (el.textContent ?? "")).replace(/^× ?| ?×$/g, ""),
  );
  const input = [shell.control, ...shell.box.querySelectorAll("input")].find(
    (el) => isNativeField(el) && el.value && isVisible(el) && (el === shell.control || !isOutOfSight(el)),
  );
  // Text beside an input that holds the value is only its prefix or unit.
  if (isNativeField(input)) return [isPassword(input) ? MASK : input.value];
  return tags;
}
