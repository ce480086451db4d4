// Two graphs on the time axis: the queue depth, and the time since the last poll.

import {
  addToColumns,
  timeToColumn,
  addColumnHitRegion,
  createColumns,
  fillColumns,
  computeLoadColumns,
  getMaxValue,
  raiseColumns,
} from "./columns.js";
import { drawLaneCaption } from "./draw_frame.js";
import { formatCount, formatDuration } from "./format.js";
import { drawSmallText } from "./shapes.js";
import { findFirstIndex, getDuration, findOverlapping, xToTime } from "./view.js";

const MIN_DEPTH_SCALE = 4;

/** @param {Band} band @returns {Band} */
function getGraphBand({ top, height }) {
  return { top: top + 5, height: height - 5 };
}

/** The peaks are known only where the page has every call. @param {RenderContext} renderContext */
function computeDepthColumns(renderContext) {
  const { track, view } = renderContext;
  const { depths } = track;
  const [means, peaks] = [createColumns(renderContext), createColumns(renderContext)];
  let i = Math.max(findFirstIndex(depths, ({ time }) => time > view.start) - 1, 0);
  for (; i + 1 < depths.length && depths[i].time <= view.end; i++) {
    const { time, count } = depths[i];
    if (count === 0) continue;
    addToColumns(renderContext, means, time, depths[i + 1].time, count);
    raiseColumns(renderContext, peaks, time, depths[i + 1].time, count);
  }
  const summarisedMeans = computeLoadColumns(
    renderContext,
    track.meanDepths,
    track.incompleteRanges,
  );
  return { peaks, means: means.map((mean, column) => Math.max(mean, summarisedMeans[column])) };
}

/** @param {RenderContext} renderContext */
export function drawDepth(renderContext) {
  const { layout, palette } = renderContext;
  const { means, peaks } = computeDepthColumns(renderContext);
  const combined = peaks.map((count, i) => Math.max(count, Math.ceil(means[i] - 1e-6)));
  const peak = Math.max(getMaxValue(combined), MIN_DEPTH_SCALE);
  fillColumns(renderContext, peaks, getGraphBand(layout.depth), {
    peak,
    fillStyle: palette.meanWait,
  });
  fillColumns(renderContext, means, getGraphBand(layout.depth), { peak, fillStyle: palette.depth });
  addColumnHitRegion(
    renderContext,
    combined,
    layout.depth,
    (count) => `${formatCount(count)} waiting`,
  );
  drawLaneCaption(renderContext, layout.depth, `max ${formatCount(getMaxValue(combined))}`);
}

/** @param {RenderContext} renderContext */
function computeLagColumns(renderContext) {
  const { track, view } = renderContext;
  const columns = computeLoadColumns(
    renderContext,
    track.peakLags,
    track.summarisedRanges,
    raiseColumns,
  );
  for (const { start, end } of findOverlapping(track.busy.items, view)) {
    const last = Math.min(timeToColumn(renderContext, end), columns.length - 1);
    for (let i = Math.max(timeToColumn(renderContext, start), 0); i <= last; i++)
      columns[i] = Math.max(
        columns[i],
        Math.min(end, xToTime(renderContext, renderContext.left + i + 1)) - start,
      );
  }
  return columns;
}

/** @param {RenderContext} renderContext @param {number} y */
function drawThreshold(renderContext, y) {
  const { context } = renderContext;
  context.strokeStyle = renderContext.palette.muted;
  context.setLineDash([2, 3]);
  context.stroke(
    new Path2D(`M${renderContext.left} ${Math.round(y) - 0.5}H${renderContext.right}`),
  );
  context.setLineDash([]);
  drawSmallText(renderContext, "stall threshold", renderContext.left + 4, y - 7);
}

/** @param {RenderContext} renderContext @param {number} thresholdNs */
export function drawLag(renderContext, thresholdNs) {
  const columns = computeLagColumns(renderContext);
  const band = getGraphBand(renderContext.layout.lag);
  // The scale has a minimum, so that a negligible lag does not look like a stall.
  const peak = Math.max(
    getMaxValue(columns),
    Math.min(1.5 * thresholdNs, getDuration(renderContext.view) / 4),
  );
  fillColumns(renderContext, columns, band, { peak, fillStyle: renderContext.palette.busy });
  addColumnHitRegion(
    renderContext,
    columns,
    band,
    (ns) => `${formatDuration(ns)} since the last poll`,
  );
  drawLaneCaption(
    renderContext,
    renderContext.layout.lag,
    `max ${formatDuration(getMaxValue(columns))}`,
  );
  const height = (band.height * thresholdNs) / peak;
  if (height >= 3 && height < band.height - 8)
    drawThreshold(renderContext, band.top + band.height - height);
}
