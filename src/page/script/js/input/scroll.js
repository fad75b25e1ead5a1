// Scrolling, and the boxes that screenshots need.

/** @param {Element} el @param {boolean} sideways */
function canScroll(el, sideways) {
  const room = sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  if (room < 1 || el === document.documentElement) return room >= 1 && el === document.scrollingElement;
  return (
    el === document.scrollingElement ||
    (el !== document.body && /auto|scroll|hidden/.test(styleOf(el)[sideways ? "overflowX" : "overflowY"])) ||
    (el === document.body && styleOf(document.documentElement).overflow !== "visible")
  );
}

/** The document, or in an app that keeps it still, the largest pane that scrolls. @param {boolean} sideways */
function mainScroller(sideways) {
  const page = document.scrollingElement ?? document.documentElement;
  if (canScroll(page, sideways)) return page;
  const panes = queryAll("*").filter((el) => canScroll(el, sideways) && /auto|scroll/.test(styleOf(el).overflow));
  return largest(panes) ?? page;
}

/** @param {Element[]} panes @returns {Element | undefined} */
const largest = (panes) => panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];

/** How many pixels a large pane holds beyond its box, which no picture of the page takes in. */
function hiddenInMainPane() {
  const panes = queryAll("*").filter(
    (el) => el !== document.scrollingElement && el.clientHeight > innerHeight / 2 && el.clientWidth > innerWidth / 3,
  );
  const pane = largest(panes.filter((el) => canScroll(el, false) && /auto|scroll/.test(styleOf(el).overflowY)));
  return pane ? pane.scrollHeight - pane.clientHeight : 0;
}

/** The pane that scrolling over `el` would move: itself, the largest one in it, or the one around it. @param {Element | null} el @param {boolean} sideways */
function scrollerFor(el, sideways) {
  const inner =
    el && !canScroll(el, sideways)
      ? [...el.querySelectorAll("*")].filter(
          (part) => canScroll(part, sideways) && /auto|scroll/.test(styleOf(part).overflow),
        )
      : [];
  return largest(inner) ?? closest(el, (at) => canScroll(at, sideways)) ?? mainScroller(sideways);
}

/** @param {Element} scroller @param {Point} from */
function scrolledSince(scroller, from) {
  const round = (/** @type {number} */ x, /** @type {number} */ y) => ({ x: Math.round(x), y: Math.round(y) });
  return {
    scrolled: round(scroller.scrollLeft - from.x, scroller.scrollTop - from.y),
    position: round(scroller.scrollLeft, scroller.scrollTop),
    remaining: round(
      scroller.scrollWidth - scroller.clientWidth - scroller.scrollLeft,
      scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop,
    ),
  };
}

/** Scrolls by a distance; with none, brings the element into view or the page one screen down. @param {{id: number | null, by: Point | null}} request */
async function scrollPane({ id, by }) {
  const el = id ? element(id) : null;
  if (el) requireUsable(el, true);
  beginAction();
  const sideways = !!by?.x && !by.y;
  const scroller =
    el && !by
      ? (closest(parentOf(el), (at) => canScroll(at, sideways)) ?? mainScroller(sideways))
      : scrollerFor(el, sideways);
  const from = { x: scroller.scrollLeft, y: scroller.scrollTop };
  if (el && !by) alignments(el)[0]();
  else scroller.scrollBy({ left: by?.x ?? 0, top: by?.y ?? scroller.clientHeight * 0.9, behavior: "instant" });
  // Scroll listeners run in the next frame, and intersection observers after it.
  await nextFrame();
  await nextFrame();
  return scrolledSince(scroller, from);
}

/** @type {{scroller: Element, from: Point, way: Point} | null} */
let seeking = null;

/** Chooses the pane that `seekText` scrolls, and which way. @param {{id: number | null, by: Point | null}} request */
function beginSeeking({ id, by }) {
  const sideways = !!by?.x && !by.y;
  const scroller = scrollerFor(id ? element(id) : null, sideways);
  const way = sideways ? { x: Math.sign(by.x), y: 0 } : { x: 0, y: Math.sign(by?.y || 1) };
  seeking = { scroller, from: { x: scroller.scrollLeft, y: scroller.scrollTop }, way };
}

/** Scrolls a screen at a time, for about a second, and brings `text` into view if it is met. @param {{text: string, fromStart: boolean}} request */
async function seekText({ text, fromStart }) {
  if (!seeking?.scroller.isConnected)
    throw new Refusal("stale_ref", "The pane was replaced while it scrolled. Take a new snapshot.");
  const { scroller, from, way } = seeking;
  const [matches, root] = [tiersFor(text)[2], scroller === document.scrollingElement ? allRoots() : [scroller]];
  beginAction();
  if (fromStart)
    scroller.scrollBy({
      left: -way.x * scroller.scrollWidth,
      top: -way.y * scroller.scrollHeight,
      behavior: "instant",
    });
  for (const end = performance.now() + 1000; ;) {
    const [version, before] = [changes.version, scroller.scrollLeft + scroller.scrollTop];
    await nextFrame();
    // A virtual list may draw its rows a frame or two after it hears of the scrolling.
    for (let frames = 0; frames < 3 && changes.version === version; frames++) await nextFrame();
    const [holder] = holdersOfText(text, matches, root);
    if (holder) {
      holder.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      await nextFrame();
    } else if (performance.now() < end)
      scroller.scrollBy({
        left: way.x * scroller.clientWidth * 0.95,
        top: way.y * scroller.clientHeight * 0.95,
        behavior: "instant",
      });
    const progress = holder
      ? "found"
      : performance.now() >= end
        ? "moving"
        : before === scroller.scrollLeft + scroller.scrollTop
          ? "end"
          : null;
    if (progress) return { progress, ...scrolledSince(scroller, from) };
  }
}

/** @param {{id: number}} request */
async function showBox({ id }) {
  const el = element(id);
  requireUsable(el, true);
  const surface = surfacesOf(el).find(isVisible) ?? el;
  alignments(surface)[0]();
  await nextFrame();
  const boxes = boxesOf(surface);
  const corner = (/** @type {number} */ x, /** @type {number} */ y) => ({
    x,
    y,
    width: innerWidth,
    height: innerHeight,
  });
  return [
    corner(Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))),
    corner(Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))),
  ];
}

function measureViewport() {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    left: scrollX,
    top: scrollY,
    width: innerWidth,
    height: innerHeight,
    pageWidth: page?.scrollWidth ?? innerWidth,
    pageHeight: Math.max(page?.scrollHeight ?? 0, innerHeight),
    pixelRatio: devicePixelRatio,
  };
}
