// What `calls.rs` may call. Caller text only ever arrives here as an argument.
// Through the extension, a field that was null arrives missing.

import { findToggle, toggleState } from "./act/check.js";
import { focusForKey, focusHolder, isFrame } from "./act/focus.js";
import {
  guardHover,
  guardPress,
  guardRelease,
  hoverLanded,
  hoverMiss,
  liftGuard,
  liftKeyGuard,
  nextLanding,
  observePress,
  pressVerdict,
  withholdClick,
} from "./act/guard.js";
import { resolveRef } from "./act/ladder.js";
import { lastingTarget } from "./act/lasting.js";
import { leaveList, pressBesideList } from "./act/list-popups.js";
import {
  actedOnChoice,
  beginChoice,
  findOption,
  findTagRemover,
  listState,
  noteSearch,
  readyOption,
  restoreSearch,
} from "./act/lists.js";
import { isRefShown, isShown, locate, nearestMatches } from "./act/locate.js";
import { showNotice } from "./act/notice.js";
import { distrustTimers } from "./act/overlap.js";
import { aim, aimDrop, describePoint, dropLanded, expectDrop, frameAt } from "./act/pointer.js";
import { foldMainPane, unfoldMainPane } from "./act/print.js";
import { findInValues, readText, showsText } from "./act/reading.js";
import { beginSeeking, measureViewport, scrollPane, seekText, showBox } from "./act/scroll.js";
import { readSelect } from "./act/select.js";
import { noteSignsOfWork, pause, settle } from "./act/settle.js";
import { markSigns, newSign, nextSighting, reviewSigns } from "./act/signs.js";
import { noteInvalid, notePassingErrors, submitErrors } from "./act/submission.js";
import {
  catchFilePicker,
  dropFiles,
  endUpload,
  expectFiles,
  filesReceived,
  findFileInput,
  giveFiles,
  handFilesToPicker,
  showsFileNames,
  stageFiles,
} from "./act/upload.js";
import { Refusal } from "./facts/refusal.js";
import { isAtRest, isStarting } from "./model/activity.js";
import { hiddenInMainPane } from "./model/scroller.js";
import { hidePanel } from "./record/panel.js";
import { noteChangesWhileRecording, record, stopRecording } from "./record/recorder.js";
import {
  downloadAddress,
  drawnHtml,
  drawnLinks,
  hasModelContext,
  isLoaded,
  ownOrigin,
  pageSource,
  pageTitle,
  scrollToEnd,
  shownFile,
  showsPdf,
  textSettles,
} from "./snapshot/article.js";
import { capture, noteListeners, noteShadowChildren, shadowChildCount } from "./snapshot/capture.js";
import { boxesOfRefs, drawMarks } from "./snapshot/marks.js";
import {
  closeTable,
  findTables,
  frameOmissions,
  openTable,
  scannedRows,
  scanTable,
  findPageSize,
  findSizeList,
  showTableEnd,
  tableOmissions,
  tableState,
} from "./table/collect.js";
import { findRows } from "./table/lookup.js";
import { listenForDownloads } from "./watch/downloads.js";
import { beginAction, onMutations, watchDocument } from "./watch/mutations.js";
import { knownById } from "./watch/refs.js";
import { namesPostedBy, postedName } from "./act/posting.js";
import { listenToPageWorld, mayPoll, noteIdle, untilLatestTimer } from "./watch/timers.js";
import { nextFrame } from "./watch/waiting.js";
import { walk } from "./watch/walk.js";
import { effectsOfWrite, noteEffectsOfWrites } from "./write/aftermath.js";
import {
  calendarConfirmation,
  calendarStep,
  closeCalendar,
  hasCalendar,
  isDateRefused,
  leaveDateField,
  openSection,
  readDates,
} from "./write/calendar.js";
import { cellEditor, editedCell, readCell } from "./write/cell.js";
import { guardSubmitKey, isSubmitHeld, liftSubmitGuard } from "./write/enter.js";
import { openField } from "./write/opening.js";
import {
  conceal,
  dedicatePage,
  fieldContents,
  insertSecret,
  markSecretField,
  picturedText,
  reveal,
  takesSecret,
} from "./write/secret.js";
import { approachSlider } from "./write/slider.js";
import {
  checkFocus,
  enterText,
  readBesideText,
  readField,
  readNewBlocks,
  releaseKey,
  selectAllAgain,
} from "./write/typing.js";
import { listenForWatched, reviewWatches, unwatch, valueOf, watchControl } from "./write/watching.js";

/** @type {Record<string, (request: any, ...nodes: any[]) => unknown>} */
const methods = {
  actedOnChoice,
  aim,
  aimDrop,
  approachSlider,
  beginAction,
  beginChoice,
  beginSeeking,
  boxesOfRefs,
  calendarConfirmation,
  calendarStep,
  capture,
  catchFilePicker,
  cellEditor,
  checkFocus,
  closeTable,
  conceal,
  dedicatePage,
  describePoint,
  downloadAddress,
  drawMarks,
  drawnHtml,
  drawnLinks,
  shownFile,
  showsPdf,
  dropFiles,
  dropLanded,
  editedCell,
  effectsOfWrite,
  endUpload,
  enterText,
  expectDrop,
  expectFiles,
  fieldContents,
  filesReceived,
  findFileInput,
  findInValues,
  findOption,
  findTables,
  frameOmissions,
  findTagRemover,
  findToggle,
  focusForKey,
  focusHolder,
  foldMainPane,
  frameAt,
  giveFiles,
  guardHover,
  guardPress,
  guardRelease,
  guardSubmitKey,
  handFilesToPicker,
  hasCalendar,
  hasModelContext,
  hidePanel,
  record,
  stopRecording,
  closeCalendar,
  isDateRefused,
  leaveDateField,
  openSection,
  findRows,
  releaseKey,
  showNotice,
  untilLatestTimer,
  valueOf,
  hiddenInMainPane,
  hoverLanded,
  hoverMiss,
  insertSecret,
  isAtRest,
  isFrame,
  isLoaded,
  isRefShown,
  isShown,
  isStarting,
  isSubmitHeld,
  lastingTarget,
  leaveList,
  liftGuard,
  liftKeyGuard,
  liftSubmitGuard,
  listState,
  locate,
  markSecretField,
  markSigns,
  mayPoll,
  namesPostedBy,
  postedName,
  measureViewport,
  nearestMatches,
  newSign,
  nextFrame,
  nextLanding,
  nextSighting,
  noteIdle,
  noteListeners,
  noteSearch,
  noteShadowChildren,
  observePress,
  openField,
  openTable,
  ownOrigin,
  pageSource,
  pageTitle,
  pause,
  picturedText,
  pressBesideList,
  pressVerdict,
  readCell,
  readDates,
  readField,
  readNewBlocks,
  readSelect,
  readBesideText,
  readText,
  readyOption,
  resolveRef,
  restoreSearch,
  reveal,
  reviewWatches,
  scannedRows,
  scanTable,
  scrollPane,
  scrollToEnd,
  seekText,
  selectAllAgain,
  settle,
  distrustTimers,
  shadowChildCount,
  showBox,
  showsFileNames,
  showsText,
  findPageSize,
  findSizeList,
  showTableEnd,
  stageFiles,
  submitErrors,
  tableOmissions,
  tableState,
  takesSecret,
  textSettles,
  toggleState,
  unfoldMainPane,
  unwatch,
  watchControl,
  withholdClick,
};

/** Begins to watch the document, and gives the object that the engine calls. @param {string} signal the name of the events that pass between this script and `page_world.js` */
export function startEngine(signal) {
  listenToPageWorld(signal);
  watchDocument();
  listenForWatched();
  addEventListener("invalid", noteInvalid, true);
  listenForDownloads();
  onMutations(noteSignsOfWork);
  onMutations(noteEffectsOfWrites);
  onMutations(reviewSigns);
  onMutations(noteChangesWhileRecording);
  onMutations(notePassingErrors);
  return {
    /** @param {string} method @param {unknown} request @param {Node[]} nodes */
    async call(method, request, ...nodes) {
      try {
        return { value: await methods[method](request, ...nodes) };
      } catch (error) {
        if (error instanceof Refusal) return error;
        throw error;
      }
    },
    /** @param {number} nth */
    grownPart: (nth) => walk.grownParts[nth],
    /** @param {number} id */
    node: (id) => knownById.get(id)?.el.deref(),
  };
}
