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
  return panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

/** Scrolls by a distance; with none, brings the element into view or the page one screen down. @param {{id: number | null, by: Point | null}} request */
async function scrollPane({ id, by }) {
  const el = id ? element(id) : null;
  if (el) requireUsable(el, true);
  beginAction();
  const sideways = !!by?.x && !by.y;
  const scroller = closest(el && !by ? parentOf(el) : el, (at) => canScroll(at, sideways)) ?? mainScroller(sideways);
  const [left, top] = [scroller.scrollLeft, scroller.scrollTop];
  if (el && !by) alignments(el)[0]();
  else scroller.scrollBy({ left: by?.x ?? 0, top: by?.y ?? scroller.clientHeight * 0.9, behavior: "instant" });
  // Scroll listeners run in the next frame, and intersection observers after it.
  await nextFrame();
  await nextFrame();
  const round = (/** @type {number} */ x, /** @type {number} */ y) => ({ x: Math.round(x), y: Math.round(y) });
  return {
    scrolled: round(scroller.scrollLeft - left, scroller.scrollTop - top),
    position: round(scroller.scrollLeft, scroller.scrollTop),
    remaining: round(
      scroller.scrollWidth - scroller.clientWidth - scroller.scrollLeft,
      scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop,
    ),
  };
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
