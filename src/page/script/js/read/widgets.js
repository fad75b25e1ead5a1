// The lines of what is drawn as one control, whatever it is made of.

/** @param {HTMLSelectElement} select */
function optionItems(select) {
  const options = [...select.options].filter((option) => !option.hidden);
  const statesOfOption = (/** @type {HTMLOptionElement} */ option) =>
    (option.selected ? " selected" : "") + (option.disabled ? " disabled" : "");
  const items = options
    .slice(0, MAX_OPTIONS)
    .map((option) => newItem("option", squeeze(option.label), option, statesOfOption(option)));
  if (options.length > MAX_OPTIONS) items.push(newItem("text", `${options.length - MAX_OPTIONS} more options`, select));
  return items;
}

/** @param {HTMLImageElement} image @param {Sink} sink */
function emitAreas(image, sink) {
  for (const area of document.querySelectorAll("area")) {
    if (area.href && imageOf(area) === image) emit(sink, newItem("link", nameOf(area, "link"), area), true);
  }
}

/** One line for the whole editor, with the controls that it has open below it. @param {Element} box @param {Element} catcher @param {Sink} sink @param {Context} context */
function visitDrawnEditor(box, catcher, sink, context) {
  const text = drawnText(box);
  const name = ownNameOf(catcher, "textbox") || labelBefore(box);
  const item = newItem("textbox", name, box, valueState(text) + (text && scrollsItsText(box) ? " partial" : ""));
  for (const popup of box.querySelectorAll("[role=listbox],[role=menu],[role=dialog]"))
    if (isVisible(popup)) visit(popup, sinkInto(item), context);
  emit(sink, item, true);
}

/** One line with the value that it shows. Below it come its own list where that is open, and its named buttons. @param {Shell} shell @param {Sink} sink @param {Context} context */
function visitCustomSelect({ box, control }, sink, context) {
  const item = controlItem(control, "combobox");
  item.aliases = [ownNameOf(control, roleOf(control))];
  const inner = sinkInto(item);
  const search = (/** @type {Element} */ el) => {
    if (!el.checkVisibility() || el.matches("select,svg")) return;
    const isOwnButton =
      el !== control &&
      el.matches("button") &&
      /\p{L}{2}/u.test(el.textContent ?? "") &&
      !!control.closest("input") &&
      !choiceHolders({ box, control, hiddenSelect: null }).length;
    if (el !== box && !el.contains(control) && (hangsOutside(el, box) || isOwnButton))
      visit(el, inner, { ...context, depth: context.depth + 1 });
    else [...el.children].forEach(search);
  };
  search(box);
  endLine(inner);
  emit(sink, item, true);
}

/** What a canvas shows takes a screenshot to see. Its fallback content is its author's word on that. @param {Element} el @param {Sink} sink @param {Context} context */
function visitCanvas(el, sink, context) {
  const { width, height } = el.getBoundingClientRect();
  const [name, fallback] = [nameOf(el, "img"), shorten(squeeze(contentText(el, el, true)), MAX_TEXT_LINE)];
  if (!name && !fallback && (context.inControl || width < 40 || height < 40)) return;
  const item = newItem(roleOf(el) || "canvas", name, el, ` size=${Math.round(width)}x${Math.round(height)}`);
  if (fallback && fallback !== name) item.children.push(newItem("text", fallback, el));
  emit(sink, item, true);
}
