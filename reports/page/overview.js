// The strip above the timeline: the whole loop, and the part of it that is in view.

import { getElement } from "./dom.js";
import { drawIterations } from "./draw_runs.js";
import { findVisibleStalls } from "./draw_stalls.js";
import { memoize } from "./memoize.js";
import { getBox, fillBox, resetCanvas, drawSmallText } from "./shapes.js";
import { getDuration, findOverlapping, panView, xToTime } from "./view.js";

const STRIP = { top: 6, height: 22 };

/**
 * @param {Track} track @param {Palette} palette
 * @param {number} width @param {number} left @param {number} right
 */
function drawStrip(track, palette, width, left, right) {
  const canvas = /** @type {HTMLCanvasElement} */ (getElement("strip"));
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const height = 2 * STRIP.top + STRIP.height;
  /** @type {Surface} */
  const surface = {
    context,
    palette,
    track,
    view: track.fullRange,
    width,
    height,
    left,
    right,
    hitRegions: [],
  };
  resetCanvas(surface);
  drawSmallText(surface, "OVERVIEW", 14, height / 2 + 1, 700);
  fillBox(surface, getBox(surface, track.fullRange, STRIP), palette.grid);
  drawIterations(surface, STRIP);
  for (const gap of findOverlapping(track.loop.gaps, track.fullRange))
    fillBox(surface, getBox(surface, gap, STRIP), palette.gap);
  for (const stall of findVisibleStalls(surface))
    fillBox(surface, getBox(surface, stall, { ...STRIP, height: 10 }, 3), palette.stall);
  return surface;
}

/** @param {RenderContext} renderContext */
function getStrip({ track, palette, width, left, right }) {
  return memoize(drawStrip, track, palette, width, left, right);
}

/** @param {RenderContext} renderContext */
export function drawOverview(renderContext) {
  const box = getBox(getStrip(renderContext), renderContext.view, STRIP, 3);
  Object.assign(getElement("viewport").style, { left: `${box.left}px`, width: `${box.width}px` });
  getElement("viewport").hidden = renderContext.view === renderContext.track.fullRange;
}

/**
 * A drag inside `view` pans it, a drag elsewhere selects a new range, and a click centres it.
 * @param {TimeRange} view @param {boolean} isFullRange @param {number} from
 * @param {number | null} to
 */
function computeDraggedView(view, isFullRange, from, to) {
  if (to === null) return panView(view, (from - view.start) / getDuration(view) - 0.5);
  if (!isFullRange && from >= view.start && from <= view.end)
    return panView(view, (to - from) / getDuration(view));
  return { start: Math.min(from, to), end: Math.max(from, to) + 100 };
}

/**
 * @param {PageStore} store @param {RenderContext} renderContext
 * @param {TimeRange} view at pointerdown
 * @param {number} x0 @param {number | null} x1 which is null for a click
 */
export function dragOverview(store, renderContext, view, x0, x1) {
  const strip = getStrip(renderContext);
  const to = x1 === null ? null : xToTime(strip, x1);
  store.update({
    view: computeDraggedView(view, view === renderContext.track.fullRange, xToTime(strip, x0), to),
  });
}
