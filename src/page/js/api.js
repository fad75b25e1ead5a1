// What the engine may call. Caller text only ever arrives here as an argument.
// Through the extension, a field that was null arrives missing.

/** @type {Record<string, (request: any, ...nodes: any[]) => unknown>} */
const methods = {
  aim,
  aimDrop,
  beginAction,
  capture,
  checkFocus,
  describePoint,
  drawnLinks,
  expectFiles,
  filesReceived,
  findFileInput,
  findToggle,
  focusForKey,
  focusHolder,
  giveFiles,
  guardPress,
  hoverMiss,
  liftKeyGuard,
  locate,
  nextFrame,
  nextLanding,
  openField,
  pause,
  pressVerdict,
  readField,
  readSelect,
  selectOption,
  showBox,
  textSettles,
  toggleState,
  verdictIfReleased,
  viewport: measureViewport,
  scroll: scrollAction,
  resolveRef: ({ id, fallback }) => resolveRef(id, fallback),
  async afterCapture({ along, method, request }) {
    const before = capture(along);
    return [before, before.needsSurvey ? {} : await engine.call(method, request)];
  },
  closeField: ({ id, along }) => ({
    blocked: liftKeyGuard(),
    readback: readField({ id }),
    capture: along && capture(along),
  }),
  async settle({ budgetMs, along }) {
    await settle(budgetMs);
    return along && isWalkCheap() ? capture(along) : null;
  },
  title: () => document.title,
  isLoaded: () => document.readyState === "complete",
  shadowChildCount: () =>
    allRoots()
      .slice(1)
      .reduce((count, root) => count + root.childElementCount, 0),
  guardHover,
  hoverLanded: () => hoverLanded,
  dropLanded,
  writtenId: ({ id }) => [writtenElement(id)].map((el) => (el ? idOf(el) : id))[0],
  source: () => document.documentElement.outerHTML,
  drawnHtml: () => `<!doctype html>${copyDrawn(document.documentElement)}`,
  isShown: (query) => findAll(query).some(isVisible),
  isRefShown: ({ id }) => [liveElement(id)].some((el) => el && isVisible(el)),
  showsText: ({ text }) => !!document.body && squeeze(visibleText(document.body)).includes(squeeze(text)),
  text({ id, limit }) {
    const el = id ? element(id) : (document.body ?? document.documentElement);
    return ((el.matches("input,textarea,select") ? shownValue(el) : null) ?? visibleText(el)).slice(0, limit);
  },
  noteListeners(/** @type {{pointer: boolean, write: boolean}[]} */ kinds, /** @type {Node[]} */ ...nodes) {
    nodes.forEach((node, i) => {
      if (kinds[i].pointer) pointerListeners.add(node);
      if (kinds[i].write) writeListeners.add(node);
    });
    changes.version++;
  },
  noteShadowChildren(_, /** @type {Node[]} */ ...nodes) {
    for (const root of nodes.map((node) => node.getRootNode()))
      if (root instanceof ShadowRoot && root.mode === "closed") closedRoots.set(root.host, root);
    walkedStructure = null;
    changes.version++;
  },
};

const engine = {
  /** @param {string} method @param {unknown} request @param {Node[]} nodes */
  async call(method, request, ...nodes) {
    try {
      return { value: await methods[method](request, ...nodes) };
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  },
  /** @param {number} id */
  node: (id) => knownById.get(id)?.el.deref(),
};
