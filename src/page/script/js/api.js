// What `calls.rs` may call. Caller text only ever arrives here as an argument.
// Through the extension, a field that was null arrives missing.

/** @type {Record<string, (request: any, ...nodes: any[]) => unknown>} */
const methods = {
  aim,
  aimDrop,
  approachSlider,
  beginAction,
  beginChoice,
  beginSeeking,
  boxesOfRefs,
  capture,
  checkFocus,
  describePoint,
  drawMarks,
  drawnHtml,
  drawnLinks,
  dropLanded,
  effectsOfWrite,
  enterText,
  expectDrop,
  expectFiles,
  filesReceived,
  findFileInput,
  findInValues,
  findOption,
  findTagRemover,
  findToggle,
  focusForKey,
  focusHolder,
  giveFiles,
  guardHover,
  guardPress,
  hiddenInMainPane,
  hoverLanded,
  hoverMiss,
  isLoaded,
  isRefShown,
  isShown,
  leaveList,
  liftGuard,
  liftKeyGuard,
  listState,
  locate,
  measureViewport,
  nearestMatches,
  nextFrame,
  nextLanding,
  noteListeners,
  noteShadowChildren,
  openField,
  pageSource,
  pageTitle,
  pause,
  pressBesideList,
  pressVerdict,
  readField,
  readNewBlocks,
  readSelect,
  readText,
  resolveRef,
  reviewField,
  scrollPane,
  seekText,
  selectAllAgain,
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
