// Overlays: search matches, the selected call's parent and children, and the replay cursor.

import { drawWait } from "./draw_stacked_lane.js";
import { getAllLanesBand, getRunBand } from "./layout.js";
import { getPlotBox, getBox, fillBox, drawBoxLabel } from "./shapes.js";
import { clamp, isInView, findOverlapping, getNsPerPixel, timeToX } from "./view.js";

const MAX_ARROWS = 40;
const MAX_HIGHLIGHTED_WAITS = 1000;

/** A call that never ran has no phase. @param {RenderContext} renderContext @param {Call} call */
function getPhaseBand({ track, layout }, call) {
  const band = layout.phases[track.phases.findIndex(({ name }) => name === call.phase)];
  return band ? getRunBand(band) : null;
}

/** @param {RenderContext} renderContext @param {Call} call */
function getQueueBand({ rowBands }, call) {
  return rowBands.get(call.queue)?.(call) ?? null;
}

/** @param {RenderContext} renderContext @param {Call[]} matches in start order */
export function drawMatches(renderContext, matches) {
  const { palette, view, layout } = renderContext;
  const pixelNs = getNsPerPixel(renderContext);
  const top = layout.stalls.top + layout.stalls.height;
  fillBox(
    renderContext,
    getPlotBox(renderContext, { top, height: layout.depth.top - top }),
    palette.overlay,
  );
  const waited = matches.filter(
    ({ enqueued, start }) =>
      start - enqueued >= pixelNs && isInView(renderContext, enqueued, start),
  );
  for (const call of waited.slice(0, MAX_HIGHLIGHTED_WAITS)) {
    const row = getQueueBand(renderContext, call);
    if (row) drawWait(renderContext, call, row);
  }
  /** @type {Map<string, number>} */
  const drawnUntil = new Map();
  for (const call of findOverlapping(matches, view)) {
    const band =
      call.end > (drawnUntil.get(call.phase) ?? -Infinity) && getPhaseBand(renderContext, call);
    if (!band) continue;
    drawnUntil.set(call.phase, call.end + pixelNs);
    fillBox(renderContext, getBox(renderContext, call, band), palette.run);
    drawBoxLabel(
      renderContext,
      getBox(renderContext, call, band),
      [call.site.name],
      palette.onSolid,
    );
  }
}

/**
 * Returns the paths of an arrow's curve and head. Within one lane it passes below the labels.
 * @param {number} x0 @param {number} y0 @param {number} x1
 * @param {number | null} y1 which is null within one lane
 */
function getArrowPaths(x0, y0, x1, y1) {
  if (y1 === null)
    return [`C${x0} ${y0 + 18} ${x1} ${y0 + 22} ${x1} ${y0 + 7}`, `M${x1} ${y0}l-4 8h8z`];
  const dip = Math.max(y0 + 14, y1);
  return [`C${x0} ${dip} ${x1 - 45} ${y1} ${x1 - 7} ${y1}`, `M${x1 - 1} ${y1}l-8 -4v8z`];
}

/**
 * Draws an arrow from the time at which `parent` scheduled `child` to the start of `child`.
 * @param {RenderContext} renderContext @param {Call} parent @param {Call} child
 */
function drawArrow(renderContext, parent, child) {
  const [from, to] = [
    getPhaseBand(renderContext, parent),
    getPhaseBand(renderContext, child) ?? getQueueBand(renderContext, child),
  ];
  const scheduled = clamp(child.scheduled ?? parent.end, parent.start, parent.end);
  if (!from || !to || !isInView(renderContext, scheduled, child.start)) return;
  const [x0, x1] = [scheduled, child.start].map((time) =>
    clamp(timeToX(renderContext, time), -1e4, 1e4),
  );
  const y0 = from.top + from.height;
  const [curve, head] = getArrowPaths(x0, y0, x1, from.top === to.top ? null : to.top + 2);
  const line = new Path2D(`M${x0} ${y0}${curve}`);
  const { context, palette } = renderContext;
  Object.assign(context, { strokeStyle: palette.panel, lineWidth: 3 }).stroke(line);
  Object.assign(context, { strokeStyle: palette.text, lineWidth: 1.25 }).stroke(line);
  context.fillStyle = palette.text;
  context.fill(new Path2D(`${head} M${x0 - 2.5} ${y0}a2.5 2.5 0 1 0 0 -0.01z`));
}

/** @param {RenderContext} renderContext @param {TimeRange} range @param {Band | null} band */
function drawOutline(renderContext, range, band) {
  if (!band || !isInView(renderContext, range.start, range.end)) return;
  const { left, top, width, height } = getBox(renderContext, range, band);
  Object.assign(renderContext.context, { strokeStyle: renderContext.palette.text, lineWidth: 2 });
  renderContext.context.strokeRect(left - 1, top - 1, width + 2, height + 2);
}

/**
 * @param {RenderContext} renderContext
 * @param {{call: Call, parent: Call | null, children: Call[]}} relatives
 */
export function drawRelatives(renderContext, { call, parent, children }) {
  const { context, left, right, height } = renderContext;
  context.save();
  context.clip(new Path2D(`M${left - 4} 0H${right + 4}V${height}H${left - 4}z`));
  const band = getPhaseBand(renderContext, call);
  if (
    band &&
    isInView(renderContext, call.start, call.end) &&
    getBox(renderContext, call, band).width <= 2
  )
    fillBox(renderContext, getBox(renderContext, call, band), renderContext.palette.run);
  drawOutline(renderContext, call, band);
  drawOutline(
    renderContext,
    { start: call.enqueued, end: call.start },
    getQueueBand(renderContext, call),
  );
  if (parent) drawArrow(renderContext, parent, call);
  for (const child of children.slice(0, MAX_ARROWS)) drawArrow(renderContext, call, child);
  context.restore();
}

/** @param {RenderContext} renderContext @param {number} time */
export function drawCursor(renderContext, time) {
  if (!isInView(renderContext, time, time)) return;
  const [left, lanes] = [Math.round(timeToX(renderContext, time)), getAllLanesBand(renderContext)];
  fillBox(renderContext, { ...lanes, left, width: 1 }, renderContext.palette.text);
  renderContext.context.fill(new Path2D(`M${left + 0.5} ${lanes.top + 2}l-6 -8h12z`));
}
