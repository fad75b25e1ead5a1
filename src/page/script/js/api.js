// What `calls.rs` may call. Caller text only ever arrives here as an argument.
// Through the extension, a field that was null arrives missing.

/** @type {Record<string, (request: any, ...nodes: any[]) => unknown>} */
const methods = {
  aim,
  aimDrop,
  approachSlider,
  beginAction,
  capture,
  checkFocus,
  describePoint,
  drawnHtml,
  drawnLinks,
  dropLanded,
  effectsOfWrite,
  enterText,
  expectFiles,
  filesReceived,
  findFileInput,
  findInValues,
  findToggle,
  focusForKey,
  focusHolder,
  giveFiles,
  guardHover,
  guardPress,
  hoverLanded,
  hoverMiss,
  isLoaded,
  isRefShown,
  isShown,
  liftGuard,
  liftKeyGuard,
  locate,
  measureViewport,
  nextFrame,
  nextLanding,
  noteListeners,
  noteShadowChildren,
  openField,
  pageSource,
  pageTitle,
  pause,
  pressVerdict,
  readField,
  readNewBlocks,
  readSelect,
  readText,
  resolveRef,
  reviewField,
  scrollPane,
  selectAllAgain,
  selectOption,
  settle,
  shadowChildCount,
  showBox,
  showsText,
  textSettles,
  toggleState,
  watchField,
  withholdClick,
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
