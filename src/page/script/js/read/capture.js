// Encodes a walk's lines, and sends them only when they have changed.

/** Each line is depth (with a ! where it is urgent), id, role, quoted name and states, between tabs. @param {Item[]} items @param {string[]} lines */
function encodeLines(items, depth = 0, lines = []) {
  for (const item of items) {
    lines.push(
      `${depth}${item.isUrgent ? "!" : ""}\t${item.id}\t${item.role}\t${item.name && quote(shorten(item.name, MAX_TEXT_LINE + 1))}\t${item.states}`,
    );
    encodeLines(item.children, depth + 1, lines);
  }
  return lines;
}

/** What `engine.grownPart` hands out. @type {Node[]} */
let grownParts = [];
let lastCapture = { lines: "", serial: 1, version: -1 };

/** Where the page has grown, it must be scanned for listeners first, and only the number of new parts is given. `lines` is left out where the caller has them, under the serial `known`. @param {{known: number, thorough?: boolean, scanned: boolean}} request */
function capture({ known, thorough, scanned }) {
  takeMutations();
  if (action && performance.now() >= action.until) watchTimers(false);
  if (!scanned && changes.grown.size) {
    const connected = [...changes.grown].filter((node) => node.isConnected);
    grownParts = connected.filter((node) => !connected.some((outer) => outer !== node && outer.contains(node)));
    return { grownParts: changes.grown.has(document) ? null : grownParts.length };
  }
  changes.grown.clear();
  if (thorough || lastCapture.version !== changes.version || walkedElements < SMALL_PAGE) {
    const lines = encodeLines(walkPage(!thorough)).join("\n");
    const serial = lastCapture.serial + Number(lines !== lastCapture.lines);
    lastCapture = { lines, serial, version: changes.version };
  }
  const { lines, serial } = lastCapture;
  return { title: document.title, serial, lines: serial === known ? undefined : lines };
}

/** @param {{kinds: ("press" | "hover" | "keys")[]}} request @param {Node[]} nodes those that the browser found to listen */
function noteListeners({ kinds }, ...nodes) {
  nodes.forEach((node, at) => {
    restyle(node);
    (kinds[at] === "keys" ? keyListeners : pointerListeners).add(node);
    if (kinds[at] === "hover") hoverListeners.add(node);
    else if (kinds[at] === "press") hoverListeners.delete(node);
  });
  changes.version++;
}

/** @param {unknown} _ @param {Node[]} nodes those that the browser found inside shadow roots */
function noteShadowChildren(_, ...nodes) {
  for (const root of nodes.map((node) => node.getRootNode()))
    if (root instanceof ShadowRoot && root.mode === "closed") closedRoots.set(root.host, root);
  walkedStructure = null;
  forgetParts();
  changes.version++;
}

const shadowChildCount = () =>
  allRoots()
    .slice(1)
    .reduce((count, root) => count + root.childElementCount, 0);
