// File inputs.

/** @param {{id: number}} request @returns {number | null} the file input that the target is, labels or wraps */
function findFileInput({ id }) {
  const el = controlFor(element(id), "input[type=file]");
  return el && idOf(el);
}

/** @type {string[]} */
let receivedFiles = [];

/** Pages often empty the input as soon as it changes, so the names are noted on the way in. @param {{count: number}} request @param {Element} input */
function expectFiles({ count }, input) {
  if (!isFileInput(input)) throw wrongKind(input, "a file input", "");
  if (isDisabled(input)) throw notYet(`${describe(input)} is disabled`);
  if (count > 1 && !input.multiple)
    throw new Refusal("invalid_argument", `files: ${describe(input)} takes one file, not ${count}.`);
  beginAction();
  receivedFiles = [];
  input.addEventListener("input", () => (receivedFiles = [...(input.files ?? [])].map((file) => file.name)), {
    capture: true,
    once: true,
  });
}

/** @param {unknown} _ @param {HTMLInputElement} input */
const filesReceived = (_, input) => (input.files?.length ? [...input.files].map((file) => file.name) : receivedFiles);

/** @param {string} base64 */
function bytesOf(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  // `Uint8Array.from` would hold the page for seconds.
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** For a browser that refuses paths: the files are made in the page. @param {{files: {name: string, type: string, base64: string}[]}} request @param {HTMLInputElement} input */
function giveFiles({ files }, input) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) transfer.items.add(new File([bytesOf(base64)], name, { type }));
  input.files = transfer.files;
  announce(input);
}
