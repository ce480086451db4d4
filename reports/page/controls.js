// Wheel and pointer input: pan, zoom and selection.

import { getElement } from "./dom.js";
import { hideHover, showHover, findHitRegion } from "./hover.js";
import { dragOverview } from "./overview.js";
import { clamp, panView, zoomView } from "./view.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

const MIN_DRAG_PIXELS = 4;
const PIXELS_PER_LINE = 30;

/** @param {Timeline} timeline @param {number} pixels */
function getPlotFraction({ renderContext }, pixels) {
  return pixels / (renderContext.right - renderContext.left);
}

/** @param {Timeline} timeline @param {MouseEvent} event */
function getZoomAnchor(timeline, event) {
  return clamp(getPlotFraction(timeline, event.offsetX - timeline.renderContext.left), 0, 1);
}

/** @param {Timeline} timeline @param {WheelEvent} event */
function onWheel(timeline, event) {
  const { store } = timeline;
  const { view } = store.state;
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
  const isHorizontal = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  // When fully zoomed out, the wheel scrolls the page.
  if (!isHorizontal && !event.ctrlKey && event.deltaY > 0 && view === store.track.fullRange) return;
  event.preventDefault();
  store.update({
    view: isHorizontal
      ? panView(view, getPlotFraction(timeline, (event.deltaX || event.deltaY) * scale))
      : zoomView(view, 2 ** ((-event.deltaY * scale) / 200), getZoomAnchor(timeline, event)),
  });
}

/** @param {Timeline} timeline @param {MouseEvent} event */
function onClick({ store, renderContext }, event) {
  const item = findHitRegion(renderContext, event)?.item;
  if (item?.kind === "stall") store.update({ finding: item.span.finding, step: -1 });
  else store.update({ call: item?.kind === "call" ? item.span : null });
}

/**
 * Zooms to the item under the pointer. In a queue's lane, the zoom includes the wait.
 * @param {Timeline} timeline @param {MouseEvent} event
 */
function onDoubleClick(timeline, event) {
  const { store, renderContext } = timeline;
  const item = findHitRegion(renderContext, event)?.item;
  const isInQueue = event.offsetY >= (renderContext.layout.stackedLanes[0]?.top ?? Infinity);
  if (!item || item.kind === "level")
    store.update({ view: zoomView(store.state.view, 8, getZoomAnchor(timeline, event)) });
  else store.zoomTo(isInQueue ? item.span : { start: item.span.start, end: item.span.end });
}

/**
 * Distinguishes drags from clicks. `onDrag` gets the view and x at pointerdown, and the current x.
 * @param {PageStore} store @param {HTMLElement} canvas
 * @param {(view: TimeRange, from: number, to: number) => void} onDrag
 * @param {(event: MouseEvent) => void} onTap
 */
function trackPointer(store, canvas, onDrag, onTap) {
  /** @type {{x: number, view: TimeRange, isDrag: boolean} | null} */
  let press = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = { x: event.offsetX, view: store.state.view, isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", ({ offsetX }) => {
    if (press && (press.isDrag ||= Math.abs(offsetX - press.x) >= MIN_DRAG_PIXELS))
      onDrag(press.view, press.x, offsetX);
  });
  canvas.addEventListener("pointerup", (event) => press && !press.isDrag && onTap(event));
  canvas.addEventListener("lostpointercapture", () => (press = null));
}

/** @param {Timeline} timeline */
export function attachControls(timeline) {
  const { canvas, store } = timeline;
  trackPointer(
    store,
    canvas,
    (view, from, to) => store.update({ view: panView(view, getPlotFraction(timeline, from - to)) }),
    (event) => onClick(timeline, event),
  );
  trackPointer(
    store,
    getElement("strip"),
    (view, from, to) => dragOverview(store, timeline.renderContext, view, from, to),
    (event) => dragOverview(store, timeline.renderContext, store.state.view, event.offsetX, null),
  );
  canvas.addEventListener(
    "pointermove",
    (event) => event.buttons || showHover(timeline.renderContext, event),
  );
  canvas.addEventListener("pointerleave", hideHover);
  canvas.addEventListener("dblclick", (event) => onDoubleClick(timeline, event));
  canvas.addEventListener("wheel", (event) => onWheel(timeline, event));
  addEventListener("scroll", hideHover);
}
