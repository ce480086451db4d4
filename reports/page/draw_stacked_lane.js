// The lane of a queue or the pool: each wait, then its run. The rows share the lane's height.

import {
  addToColumns,
  addColumnHitRegion,
  createColumns,
  fillColumns,
  computeLoadColumns,
  getMaxValue,
} from "./columns.js";
import { formatDuration, formatMean, formatWait } from "./format.js";
import { insetBand } from "./layout.js";
import { getBox, fillBox, drawBoxLabel } from "./shapes.js";
import { isInView, getDuration, getNsPerPixel } from "./view.js";

const MAX_ROW_HEIGHT = 24;
/** Above this count, bars for sub-pixel waits would obscure the long waits. */
const MAX_SPARSE_LANE_BARS = 60;
const MAX_UNMERGED_BARS = 1000;

/** Returns false for a pool job. @param {Bar} bar @returns {bar is Call} */
function isCall(bar) {
  return "id" in bar;
}

/**
 * A job's run is drawn in this lane, and a call's run in the lane of its phase.
 * @param {Bar} bar
 */
function getLaneExitTime(bar) {
  return isCall(bar) ? bar.start : bar.end;
}

/** @param {Bar} bar @returns {HitItem} */
function createHitItem(bar) {
  return isCall(bar) ? { kind: "call", span: bar } : { kind: "job", span: bar };
}

/** @param {RenderContext} renderContext @param {Bar} bar @param {Band} row */
export function drawWait(renderContext, bar, row) {
  const { context, palette } = renderContext;
  const box = getBox(renderContext, { start: bar.enqueued, end: bar.start }, row, 0);
  fillBox(renderContext, box, bar.isBound ? palette.bound : palette.wait);
  if (box.height < 5 || box.width < 3) return;
  context.strokeStyle = palette.waitEdge;
  context.setLineDash(bar.isBound ? [3, 2] : []);
  context.strokeRect(box.left + 0.5, box.top + 0.5, box.width - 1, box.height - 1);
  context.setLineDash([]);
  if (box.height < 12) return;
  const { name } = bar.site;
  drawBoxLabel(renderContext, box, [`${name} waited ${formatWait(bar)}`, name], palette.text);
}

/**
 * A call gets only a start tick and a thin line, because its phase's lane has the full bar.
 * @param {RenderContext} renderContext @param {Bar} bar @param {Band} row
 */
function drawRun(renderContext, bar, row) {
  const { run, onSolid } = renderContext.palette;
  const box = getBox(renderContext, bar, row, 1.5);
  if (!isCall(bar)) {
    fillBox(renderContext, box, run);
    const { name } = bar.site;
    return drawBoxLabel(
      renderContext,
      box,
      [`${name} · ${formatDuration(getDuration(bar))}`, name],
      onSolid,
    );
  }
  fillBox(renderContext, { ...box, width: Math.min(box.width, 2) }, run);
  fillBox(renderContext, { ...box, ...insetBand(box, Math.max(0, box.height / 2 - 1)) }, run);
}

/** @param {RenderContext} renderContext @param {Bar} bar @param {Band} row */
function drawBar(renderContext, bar, row) {
  if (isInView(renderContext, bar.enqueued, bar.start)) drawWait(renderContext, bar, row);
  if (isInView(renderContext, bar.start, bar.end)) drawRun(renderContext, bar, row);
  const box = getBox(renderContext, { start: bar.enqueued, end: bar.end }, row, 1);
  renderContext.hitRegions.push({ box, item: createHitItem(bar) });
}

/** @param {RenderContext} renderContext @param {TimeRange & {bar: Bar}} merged @param {Band} row */
function drawMergedBar(renderContext, merged, row) {
  const { bar } = merged;
  const { bound, wait, run } = renderContext.palette;
  const box = getBox(renderContext, merged, row, 1);
  fillBox(renderContext, box, bar.isBound ? bound : wait);
  if (!isCall(bar) && bar.start < renderContext.view.end)
    fillBox(
      renderContext,
      getBox(renderContext, { start: bar.start, end: merged.end }, row, 0),
      run,
    );
  renderContext.hitRegions.push({ box, item: createHitItem(bar) });
}

/**
 * Merges adjacent bars on one pixel row. The merged bar's tooltip is that of the longest wait.
 * @param {RenderContext} renderContext @param {Bar[]} bars @param {Band[]} rows
 */
function drawMerged(renderContext, bars, rows) {
  const toleranceNs = getNsPerPixel(renderContext);
  /** @type {(TimeRange & {bar: Bar})[]} */
  const open = [];
  for (const bar of bars) {
    const last = open[rows[bar.row].top];
    if (last && bar.enqueued <= last.end + toleranceNs) {
      last.end = Math.max(last.end, getLaneExitTime(bar));
      if (bar.start - bar.enqueued > last.bar.start - last.bar.enqueued) last.bar = bar;
    } else {
      if (last) drawMergedBar(renderContext, last, rows[last.bar.row]);
      open[rows[bar.row].top] = { start: bar.enqueued, end: getLaneExitTime(bar), bar };
    }
  }
  open.forEach((last) => drawMergedBar(renderContext, last, rows[last.bar.row]));
}

/**
 * Divides `band` among the rows that `bars` use. The result is indexed by row.
 * @param {Bar[]} bars @param {StackedLane} lane @param {Band} band
 */
function layOutRows(bars, lane, band) {
  const isUsed = new Uint8Array(lane.rows);
  for (const bar of bars) isUsed[bar.row] = 1;
  const pitch = Math.min(MAX_ROW_HEIGHT + 2, band.height / isUsed.reduce((a, b) => a + b, 0));
  /** @type {Band[]} */
  const rows = new Array(lane.rows);
  let last = { top: -1, height: 0 };
  for (let row = 0, index = 0; row < lane.rows; row++) {
    if (!isUsed[row]) continue;
    const [top, next] = [Math.floor(index * pitch), Math.floor(++index * pitch)];
    const height = pitch >= 7 ? Math.floor(pitch) - 2 : Math.max(next - top, 1);
    rows[row] = last = last.top === band.top + top ? last : { top: band.top + top, height };
  }
  return rows;
}

/**
 * Returns the bars to draw. In a dense lane, sub-pixel bars are added to `means` instead.
 * @param {RenderContext} renderContext @param {StackedLane} lane @param {Float64Array} means
 */
function selectBars(renderContext, { items }, means) {
  const { start, end } = renderContext.view;
  const minDurationNs = getNsPerPixel(renderContext);
  const [longBars, sparseBars] = /** @type {Bar[][]} */ ([[], []]);
  const shortMeans = createColumns(renderContext);
  for (let i = 0; i < items.length && items[i].enqueued <= end; i++) {
    const bar = items[i];
    if (bar.end < start) continue;
    if (sparseBars.length <= MAX_SPARSE_LANE_BARS) sparseBars.push(bar);
    if (getLaneExitTime(bar) - bar.enqueued >= minDurationNs) longBars.push(bar);
    else addToColumns(renderContext, shortMeans, bar.enqueued, getLaneExitTime(bar), 1);
  }
  if (sparseBars.length <= MAX_SPARSE_LANE_BARS) return sparseBars;
  shortMeans.forEach((mean, i) => (means[i] = Math.max(means[i], mean)));
  return longBars;
}

/** @param {RenderContext} renderContext @param {StackedLane} lane @param {Band} band */
export function drawStackedLane(renderContext, lane, band) {
  const inner = insetBand(band, band.height > 32 ? 5 : 3);
  const means = computeLoadColumns(renderContext, lane.means, renderContext.track.incompleteRanges);
  const bars = selectBars(renderContext, lane, means);
  const rows = layOutRows(bars, lane, inner);
  const peak = Math.max(getMaxValue(means), lane.rows, inner.height / MAX_ROW_HEIGHT);
  fillColumns(renderContext, means, inner, {
    peak,
    fillStyle: renderContext.palette.meanWait,
    isTopAligned: true,
  });
  addColumnHitRegion(
    renderContext,
    means,
    inner,
    (mean) => `${lane.name}: ${formatMean(mean)} on average`,
  );
  if (bars.length > MAX_UNMERGED_BARS) drawMerged(renderContext, bars, rows);
  else for (const bar of bars) drawBar(renderContext, bar, rows[bar.row]);
  renderContext.rowBands.set(lane.name, (bar) => rows[bar.row] ?? null);
}
