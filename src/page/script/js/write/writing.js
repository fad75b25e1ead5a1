// One write, from opening its control to reading it back. The engine sends the real input in between.

/** @typedef {{prefix: string, selected: string, suffix: string}} Around a document, split at its selection */
/**
 * @template T
 * @typedef {T | Promise<T>} Soon
 */
/**
 * @typedef {object} Writer
 * @property {(control: Control) => Soon<string | null>} read what the application holds; null where that cannot be known
 * @property {(control: Control) => Soon<Around | null>} around
 * @property {(control: Control, start: number, end: number, whole: string) => Soon<boolean>} select true where the selection is then known to lie inside the control
 * @property {(control: Control, text: string) => Soon<string | null>} enter does what a script must, and gives the text that is left for real input
 */
/** @typedef {"replace" | "end" | "caret" | {edit: {old: string, new?: string | null}}} Place */
/**
 * @typedef {object} Write
 * @property {number} id
 * @property {Control} control
 * @property {Element} holder the element that is to get the next key
 * @property {Set<Element>} fields the page's fields and editors from before the write
 * @property {Effects} effects
 */

const TEXT_EVENTS = ["keydown", "keypress", "beforeinput"];

/** @type {Write | null} */
let write = null;

function openWrite() {
  if (!write) throw new Refusal("focus_unverifiable", "The field's document was replaced. Take a new snapshot.");
  return write;
}

/** @param {string} text @param {number} start @param {number} end @returns {Around} */
const splitAround = (text, start, end) => ({
  prefix: text.slice(0, start),
  selected: text.slice(start, end),
  suffix: text.slice(end),
});

/** An editor may begin to leave lines out at any time, so this is asked anew for each step. @param {Control} control */
function writerOf({ kind, el }) {
  if (kind === "rich") return hidesLines(el) ? drawnWriter : richWriter;
  return {
    native: nativeWriter,
    valued: valuedWriter,
    drawn: drawnWriter,
    boxes: boxesWriter,
    slider: sliderWriter,
    sink: sinkWriter,
  }[kind];
}

/** A control's whole document, for reading alone. @param {Control} control */
async function wholeValue(control) {
  if (isPassword(control.el)) return shownValue(control.el);
  const [writer, holder] = [writerOf(control), focusedElement()];
  if (writer !== drawnWriter) return writer.read(control);
  if (control.el instanceof HTMLElement) control.el.focus({ preventScroll: true });
  const around = hasFocus(control.el) ? await writer.around(control) : null;
  if (holder instanceof HTMLElement && holder !== control.el) holder.focus({ preventScroll: true });
  return around && around.prefix + around.selected + around.suffix;
}

/** @param {Element} target @param {Place} place @param {"whole" | "keys" | "paste"} entry @param {boolean} isNamed */
function requireControl(target, place, entry, isNamed) {
  const control = isNamed ? findControl(target) : classify(target);
  if (control) return control;
  // A sheet listens for a paste on the whole document.
  const sink =
    entry === "whole"
      ? null
      : (sinkFor(target, isNamed) ??
        (entry === "paste" && !isButton(target)
          ? { kind: /** @type {Kind} */ ("sink"), el: target, box: target }
          : null));
  if (sink) return sink;
  if (!isNamed)
    throw new Refusal(
      "focus_lost",
      `${target === document.body ? "No element has the focus" : `The focus is on ${describe(target)}, which takes no text`}, so nothing was typed. Give a target.`,
    );
  if (target.matches("[contenteditable],[role=textbox]")) throw notYet(`${describe(target)} is read-only`);
  throw wrongKind(
    target,
    "a text field",
    `Use ${typeof place === "object" ? "a field or an editor" : "select, check, upload or click for other controls"}.`,
  );
}

/** @param {Control} control */
function requireWritable({ el, box, kind }) {
  if (box === document.body && kind === "sink") return;
  requireUsable(box);
  if (isDisabled(el)) throw notYet(`${describe(el)} is disabled`);
  const isReadOnly = () => el.hasAttribute("readonly") || el.getAttribute("aria-readonly") === "true";
  // Some fields are read-only just until they are focused, to keep autofill out.
  if (isReadOnly() && el instanceof HTMLElement) el.focus();
  if (isReadOnly()) throw notYet(`${describe(el)} is read-only`);
  requireUncovered(box);
}

/** The part of `old` that really changes, in whole words, so that the rest keeps its formatting. @param {string} old @param {string} text */
function changedPart(old, text) {
  const [a, b] = [old, text].map((each) =>
    [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(each)].map((word) => word.segment),
  );
  // A word stays on both sides, so that the change is a replacement, with no space at its ends for an editor to tidy.
  let [head, tail] = [0, 0];
  while (head < Math.min(a.length, b.length) - 1 && a[head] === b[head]) head++;
  while (head && !(a[head].trim() && b[head].trim())) head--;
  while (head + tail < Math.min(a.length, b.length) - 1 && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  while (tail && !(a.at(-1 - tail)?.trim() && b.at(-1 - tail)?.trim())) tail--;
  const middle = (/** @type {string[]} */ words) => words.slice(head, words.length - tail).join("");
  return { skipped: a.slice(0, head).join("").length, length: middle(a).length, text: middle(b) };
}

/** @param {Control} control @param {string} whole @param {string} old */
function findOnce({ box }, whole, old) {
  const wanted = isEditable(box) ? old.replaceAll("\u00a0", " ") : old;
  const places = [];
  for (let at = whole.indexOf(wanted); at >= 0 && places.length < 100; at = whole.indexOf(wanted, at + 1))
    places.push(at);
  if (places.length === 1) return places[0];
  if (!places.length)
    throw new Refusal(
      "target_not_found",
      `${describe(box)} does not hold old; read it with the text tool, and copy the words exactly`,
      { transient: true },
    );
  const shown = isPassword(box)
    ? []
    : places.slice(0, 5).map((at) => quote(excerpt(whole, at, at + Math.min(old.length, 40), 25)));
  throw new Refusal(
    "ambiguous_target",
    `old is there ${places.length} times. Give more of the text around it: ${shown.join("; ")}`,
  );
}

/** Selects what the text will replace. @param {Control} control @param {Place} place @param {string} text @returns {Promise<{around: Around | null, text: string}>} */
async function placeSelection(control, place, text) {
  const writer = writerOf(control);
  const atCaret = place === "caret" ? await writer.around(control) : null;
  if (atCaret) return { around: atCaret, text };
  const whole = await writer.read(control);
  const cannotSelect = () =>
    new Refusal(
      "not_actionable",
      `The text of ${describe(control.box)} cannot be selected, so nothing was written. Use type to add to it.`,
    );
  if (whole === null) {
    if (typeof place === "object" || (place === "replace" && control.kind !== "sink")) throw cannotSelect();
    return { around: null, text };
  }
  let [start, end] = [place === "replace" ? 0 : whole.length, whole.length];
  if (typeof place === "object") {
    const { old, new: replacement = null } = place.edit;
    const part =
      replacement && control.kind === "rich"
        ? changedPart(old, replacement)
        : { skipped: 0, length: old.length, text: replacement ?? "" };
    start = findOnce(control, whole, old) + part.skipped;
    [end, text] = [start + part.length, part.text];
  }
  if (!(await writer.select(control, start, end, whole))) throw cannotSelect();
  return { around: splitAround(whole, start, end), text };
}

/** Some controls take only a whole value, and a long text makes a narrow input the first box of a code. @param {Control} control @param {Place} place @param {string} text */
function fitToControl(control, place, text) {
  const { el, kind } = control;
  if (typeof place === "object") {
    if (kind === "valued" || kind === "slider") throw wrongKind(el, "a text", "Use fill.");
    return { control, place, text };
  }
  const whole = /** @type {Place} */ ("replace");
  if (kind === "slider") return { control, place: whole, text: requireSliderValue(el, text) };
  if (el instanceof HTMLInputElement && (kind === "valued" || (el.type === "number" && place === "replace")))
    return { control, place: whole, text: requireFormat(el, text) };
  const boxes = kind === "native" && text.length > capacityOf(el) ? boxesOfCode(el) : [];
  if (!boxes.length) return { control, place, text };
  const code = text.length > boxes.length * capacityOf(el) ? text.replace(/[ -]/g, "") : text;
  return { control: { ...control, kind: /** @type {Kind} */ ("boxes") }, place: whole, text: code };
}

/**
 * Focuses a control and selects what the text will replace. Without an id, it takes whatever has the focus.
 * @param {{id?: number | null, text: string, place: Place, entry: "whole" | "keys" | "paste", highlight: boolean}} request
 */
async function openField({ id, text, place, entry, highlight }) {
  const found = requireControl(id ? element(id) : (focusedElement() ?? document.body), place, entry, !!id);
  requireWritable(found);
  // Typing into a field replaces what was selected in it, and a paste goes to its caret.
  const keepsCaret =
    place === "end" && entry !== "whole" && hasFocus(found.el) && (entry === "paste" || hasSelection(found.el));
  const { control, ...wanted } = fitToControl(found, keepsCaret ? "caret" : place, text);
  const { el, box, kind } = control;
  if (el instanceof HTMLInputElement && (entry === "keys" ? /\n[^]/ : /\n/).test(text) && entry !== "paste")
    throw new Refusal(
      "invalid_argument",
      `text: ${describe(el)} holds one line. To press Enter after it, use type with a final newline.`,
    );
  if (highlight) ring(box);
  const controlsBefore = walkedItems;
  beginAction();
  if (el !== document.body || kind !== "sink") await takeFocus(el);
  const placed = await placeSelection(control, wanted.place, wanted.text);
  if (!el.isConnected) throw notYet("the element keeps being replaced");
  const fields = new Set(document.querySelectorAll(TEXT_FIELDS));
  write = { id: idOf(box), control, holder: el, fields, effects: recordEffects(box, controlsBefore) };
  guardWrite(write);
  return {
    id: write.id,
    kind,
    description: kind === "drawn" || kind === "sink" ? describeEditor(control) : describe(el),
    ...placed,
    takesOnlyKeys: kind === "native" && keyListeners.has(el),
    isPassword: isPassword(el),
    isSingleLine: el instanceof HTMLInputElement,
    usesDecimalComma: usesDecimalComma(el),
  };
}

/** @param {Control} control */
function describeEditor({ el, box }) {
  const name = el === box ? "" : nameOf(el, "textbox");
  return el === box ? describe(el) : `textbox${name && ` ${quote(shorten(name, 60))}`}`;
}

/** @param {Element} el */
function usesDecimalComma(el) {
  try {
    return (0.5).toLocaleString(el.closest("[lang]")?.getAttribute("lang") || "en").includes(",");
  } catch {
    return false; // The page's language tag is malformed.
  }
}

/** Gives the text that is left for real input; null where it has all gone in. @param {{text: string, isPaste: boolean}} request */
async function enterText({ text, isPaste }) {
  const { control, holder } = openWrite();
  if (!hasFocus(holder))
    throw new Refusal(
      "focus_lost",
      `The focus left ${describe(control.box)} before the text arrived, so the text was withheld. Take a snapshot and try again.`,
    );
  const writer = writerOf(control);
  const pastesAnyway = writer.enter === drawnWriter.enter || (writer === richWriter && text.includes("\n"));
  if (isPaste && !pastesAnyway && (await paste(control, text))) return null;
  const rest = await writer.enter(control, text);
  if (rest !== null && control.kind === "sink" && !isNativeField(holder) && !isEditable(holder))
    throw new Refusal(
      "not_actionable",
      "Nothing took the paste, and nothing was written. Click the cell or field first.",
    );
  return rest;
}

/** Selects all of a field again, for a key that deletes. False where it has nothing left to delete. */
function selectAllAgain() {
  const { control } = openWrite();
  const field = fieldOf(control);
  if (!hasFocus(field)) return false;
  field.select();
  return /[\p{L}\p{N}]/u.test(field.value);
}

/** The fields and editors that have appeared since the write began. @param {Write} write */
const newFields = ({ fields }) => [...document.querySelectorAll(TEXT_FIELDS)].filter((el) => !fields.has(el));

/** The first key that a sheet gets opens its cell's editor, which then has the focus. @param {Write} write */
function isInSink({ control, holder, fields }) {
  const focused = focusedElement();
  if (!focused || focused === holder) return !!focused;
  const isInSameDialog = focused.closest("dialog,[role=dialog]") === control.box.closest("dialog,[role=dialog]");
  const isEditor =
    !!classify(focused) && (!fields.has(focused) || isKeyCatcher(focused) || isBeside(control.box, focused, 0));
  return (
    isInSameDialog && (isEditor || (control.box.matches("td,[role=gridcell]") && focused.matches("td,[role=gridcell]")))
  );
}

/** @param {Write} write */
const guardWrite = (write) =>
  guardKeys(() => (write.control.kind === "sink" ? isInSink(write) : hasFocus(write.holder)), TEXT_EVENTS);

/** Where the next key belongs, if the focus has moved as a part of the write. @param {Write} write @param {number} typed @param {boolean} afterEnter */
function nextHolder(write, typed, afterEnter) {
  const { control, holder } = write;
  if (control.kind === "boxes") return readyNextBox(control, typed);
  if (hasFocus(holder) && control.kind !== "sink") return holder;
  const focused = focusedElement();
  // Enter makes a new block in a block editor.
  const isNextBlock =
    control.kind === "rich" && afterEnter && !!focused && isEditable(focused) && newFields(write).includes(focused);
  if (control.kind === "sink" ? isInSink(write) : isNextBlock) return focused;
  const twin = holder.isConnected ? null : writtenElement(write.id);
  return twin && hasFocus(twin) ? twin : null;
}

/** Asked before each character, once the page has had its say on the last one. @param {{typed: number, afterEnter: boolean}} request */
async function checkFocus({ typed, afterEnter }) {
  const current = openWrite();
  await (afterEnter || current.control.kind === "boxes" ? nextFrame() : nextTask());
  const [{ blocked }, next] = [keys, nextHolder(current, typed, afterEnter)];
  if (next) {
    current.holder = next;
    guardWrite(current);
  } else liftGuard();
  const thief = next ? null : focusedElement();
  return { focused: !!next, blocked, holder: thief ? describe(thief) : "" };
}

/** What the application holds now; null where that cannot be known. */
async function readField() {
  const current = openWrite();
  const { id, control } = current;
  if (control.kind === "sink") return null;
  const el = control.el.isConnected ? control.el : control.el === control.box ? writtenElement(id) : null;
  const now = el && { ...control, el };
  const writer = now && writerOf(now);
  if (!now || !writer || (writer === drawnWriter && !hasFocus(now.el))) return null;
  return writer.read(now);
}

/** The text of the blocks that a write of several lines has added after its own. */
function readNewBlocks() {
  const current = openWrite();
  const blocks = newFields(current).filter(
    (el) => isEditable(el) && !el.parentElement?.isContentEditable && !isOutOfSight(el),
  );
  return blocks.length ? blocks.map(editorText).join("\n") : null;
}
