// The writer for inputs and textareas.

/** The browser's own insertion takes quadratic time in lines, so more than these are put in by script. */
const MANY_LINES = 100;
/** @type {Record<string, string>} */
const VALUE_FORMATS = {
  date: "a value like 2026-03-09",
  time: "a value like 14:30",
  "datetime-local": "a value like 2026-03-09T14:30",
  month: "a value like 2026-03",
  week: "a value like 2026-W11",
  color: "a value like #336699",
  range: "a number within its range and step",
  number: "a number",
};

/** @param {string} text */
const hasManyLines = (text) => text.split("\n", MANY_LINES + 1).length > MANY_LINES;

/** Splits off the last character that is no line break, which is then sent as real input. @param {string} text */
function splitLastCharacter(text) {
  const end = text.replace(/\n{1,100}$/, "").length;
  const at = Math.max(0, end - (/[\udc00-\udfff]/.test(text[end - 1]) ? 2 : 1));
  return [text.slice(0, at), text.slice(at)];
}

/** @param {HTMLInputElement} input @param {string} text @returns {string} the value as the input spells it */
function requireFormat(input, text) {
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = text;
  const sameNumber = input.type === "range" && text !== "" && Number(trial.value) === Number(text);
  if (
    sameNumber ||
    trial.value.toLowerCase() === text.toLowerCase() ||
    (input.type === "datetime-local" && trial.value)
  )
    return trial.value;
  throw new Refusal(
    "invalid_argument",
    `value: ${describe(input)} is a ${input.type} input and cannot hold ${quote(shorten(text, 60))}. It takes ${VALUE_FORMATS[input.type]}.`,
  );
}

/** @param {Control} control */
const fieldOf = (control) => /** @type {NativeField} */ (control.el);

/** @type {Writer} */
const nativeWriter = {
  read: (control) => fieldOf(control).value,
  around(control) {
    const { value, selectionStart: start, selectionEnd: end } = fieldOf(control);
    return start === null || end === null ? null : splitAround(value, start, end);
  },
  select(control, start, end) {
    const field = fieldOf(control);
    if (field.selectionStart !== null) field.setSelectionRange(start, end);
    // Email and number inputs have no selection range, but do obey these.
    else {
      field.select();
      if (start > 0 || end < field.value.length) getSelection()?.modify("move", "backward", "documentboundary");
      else return true;
      for (let at = 0; at < end; at++) getSelection()?.modify(at < start ? "move" : "extend", "forward", "character");
    }
    return true;
  },
  enter(control, text) {
    const field = fieldOf(control);
    if (!hasManyLines(text) || (field.maxLength >= 0 && field.value.length + text.length > field.maxLength))
      return text;
    const [bulk, last] = splitLastCharacter(text);
    field.setRangeText(bulk, field.selectionStart ?? 0, field.selectionEnd ?? 0, "end");
    return last;
  },
};

/** @type {Writer} */
const valuedWriter = {
  read: nativeWriter.read,
  around: () => null,
  select: () => true,
  enter(control, text) {
    fieldOf(control).value = text;
    announce(control.el);
    return null;
  },
};
