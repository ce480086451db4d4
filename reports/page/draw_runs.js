// Lanes whose items never overlap: the calls of a phase, or the loop's iterations.

import {
  addToColumns,
  addColumnHitRegion,
  createColumns,
  fillColumns,
  computeLoadColumns,
} from "./columns.js";
import { formatDuration, formatPercent } from "./format.js";
import { getRunBand } from "./layout.js";
import { getBox, fillBox, drawBoxLabel, addSeparator } from "./shapes.js";
import { getDuration, findOverlapping, getNsPerPixel } from "./view.js";

/** Above this count, a minimum-width box for each run would make an idle lane look busy. */
const MAX_INDIVIDUAL_RUNS = 150;
const MAX_EXTERNAL_LABELS = 8;
/** The alpha suffix of a hex colour. */
const PALE_ALPHA = "70";

/**
 * Draws the fraction of each pixel that sub-pixel runs cover, and returns the wider runs.
 * @template {TimeRange} Item
 * @param {Surface} surface @param {Lane<Item>} lane @param {Band} band @param {string} fillStyle
 */
function drawCoverage(surface, lane, band, fillStyle) {
  const runs = findOverlapping(lane.items, surface.view);
  const minDurationNs = runs.length > MAX_INDIVIDUAL_RUNS ? getNsPerPixel(surface) : 0;
  const fractions = createColumns(surface);
  const wide = [];
  for (const run of runs) {
    if (run.end - run.start >= minDurationNs) wide.push(run);
    else addToColumns(surface, fractions, run.start, run.end, 1);
  }
  const means = computeLoadColumns(surface, lane.means, surface.track.summarisedRanges);
  fillColumns(surface, means, band, { peak: 1, fillStyle: `${fillStyle}${PALE_ALPHA}` });
  fillColumns(surface, fractions, band, { peak: 1, fillStyle, minHeight: 3 });
  const combined = fractions.map((fraction, i) => Math.min(Math.max(fraction, means[i]), 1));
  addColumnHitRegion(
    surface,
    combined,
    band,
    (fraction) => `${lane.name}: ${formatPercent(fraction)} busy`,
  );
  return wide;
}

/**
 * Draws the name of a call beside its box, if the box is too narrow for it.
 * @param {RenderContext} renderContext
 * @param {Call[]} calls
 * @param {Box[]} boxes
 */
function labelNarrowCalls(renderContext, calls, boxes) {
  let freeFrom = renderContext.left;
  boxes.forEach((box, i) => {
    const others = boxes.filter(({ left }) => Math.abs(left - box.left) < 3).length - 1;
    const name = `${calls[i].site.name}${others ? ` +${others}` : ""}`;
    const width = renderContext.context.measureText(name).width + 13;
    const right = box.left + box.width;
    const fitsAfter = right + 2 * width <= (boxes[i + 1]?.left ?? renderContext.right + width);
    const left = fitsAfter ? right : box.left - width;
    const isNamed = box.width < 40 && left >= freeFrom;
    if (isNamed)
      drawBoxLabel(renderContext, { ...box, left, width }, [name], renderContext.palette.run);
    freeFrom = isNamed && fitsAfter ? right + width : right;
  });
}

/** @param {RenderContext} renderContext @param {Lane<Call>} lane @param {Band} band */
export function drawPhase(renderContext, lane, band) {
  const calls = drawCoverage(renderContext, lane, getRunBand(band), renderContext.palette.run);
  const boxes = calls.map((call) => getBox(renderContext, call, getRunBand(band), 1.5));
  calls.forEach((call, i) => {
    const { name } = call.site;
    fillBox(renderContext, addSeparator(boxes[i]), renderContext.palette.run);
    renderContext.hitRegions.push({ box: boxes[i], item: { kind: "call", span: call } });
    if (boxes[i].width < 40) return;
    const texts = [`${name} · ${formatDuration(getDuration(call))}`, name];
    drawBoxLabel(renderContext, boxes[i], texts, renderContext.palette.onSolid);
  });
  const isSparse = findOverlapping(lane.items, renderContext.view).length <= MAX_EXTERNAL_LABELS;
  if (isSparse && !lane.means.length) labelNarrowCalls(renderContext, calls, boxes);
}

/** @param {Surface} surface @param {Band} band */
export function drawIterations(surface, band) {
  for (const iteration of drawCoverage(surface, surface.track.busy, band, surface.palette.busy)) {
    const box = getBox(surface, iteration, band, 1);
    fillBox(surface, addSeparator(box), surface.palette.busy);
    surface.hitRegions.push({ box, item: { kind: "iteration", span: iteration } });
  }
}
