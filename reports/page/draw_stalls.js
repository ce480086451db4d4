// Ranges that cross all lanes: stalls, gaps of lost events, and summarised time.

import { formatDuration } from "./format.js";
import { getAllLanesBand, getRunBand } from "./layout.js";
import { getBox, fillBox, drawBoxLabel, addSeparator, drawSmallText, drawText } from "./shapes.js";
import { isInView, getDuration, findOverlapping, getNsPerPixel } from "./view.js";

/**
 * If `box` is too narrow for the label, draws it beside the box, provided that is wider.
 * @param {RenderContext} renderContext @param {Stall} stall @param {Box} box
 * @param {number} nextLeft
 */
function labelStall(renderContext, stall, box, nextLeft) {
  const { context, palette } = renderContext;
  const getLabels = (/** @type {string} */ name) => [
    `${name} · ${formatDuration(getDuration(stall))}`,
    name,
  ];
  const named = `#${stall.finding + 1} ${stall.name}`;
  const beside = { ...box, left: box.left + box.width, width: nextLeft - box.left - box.width };
  if (box.width >= Math.min(context.measureText(named).width + 12, Math.max(beside.width, 70)))
    return drawBoxLabel(renderContext, box, getLabels(named), palette.onSolid);
  const badge = String(stall.finding + 1);
  const freeWidth = box.width - context.measureText(badge).width;
  const hasRank = freeWidth >= 2;
  if (hasRank)
    drawText(
      renderContext,
      badge,
      box.left + freeWidth / 2,
      box.top + box.height / 2 + 1,
      palette.onSolid,
    );
  drawBoxLabel(renderContext, beside, getLabels(hasRank ? stall.name : named), palette.stall);
}

/**
 * Returns the longest of the stalls that start on each pixel. If two findings have a stall with the
 * same range, that of `openFinding` is returned.
 * @param {Surface} surface @param {number} openFinding
 */
export function findVisibleStalls(surface, openFinding = -1) {
  const pixelNs = getNsPerPixel(surface);
  const getPriority = (/** @type {Stall} */ stall) =>
    getDuration(stall) + Number(stall.finding === openFinding);
  /** @type {Map<number, Stall>} */
  const byPixel = new Map();
  for (const stall of surface.track.loop.stalls) {
    const pixel = Math.floor(stall.start / pixelNs) + Number(stall.is_pool_stall) / 2;
    const existing = byPixel.get(pixel);
    if (
      isInView(surface, stall.start, stall.end) &&
      !(existing && getPriority(existing) >= getPriority(stall))
    )
      byPixel.set(pixel, stall);
  }
  return [...byPixel.values()].sort((a, b) => a.start - b.start);
}

/**
 * Draws only an outline, because the loop was not blocked, and no label if `others` overlap it.
 * @param {RenderContext} renderContext @param {Stall} stall @param {Stall[]} others
 */
function drawPoolStall(renderContext, stall, others) {
  const box = getBox(renderContext, stall, getRunBand(renderContext.layout.stalls));
  const label = `#${stall.finding + 1} ${stall.name}`;
  fillBox(
    renderContext,
    getBox(renderContext, stall, getAllLanesBand(renderContext), 0),
    renderContext.palette.stallTint,
  );
  renderContext.context.strokeStyle = renderContext.palette.stall;
  renderContext.context.strokeRect(box.left + 0.5, box.top + 0.5, box.width - 1, box.height - 1);
  if (!others.some(({ start, end }) => start < stall.end && end > stall.start))
    drawBoxLabel(
      renderContext,
      box,
      [`${label} · the pool was full`, label],
      renderContext.palette.stall,
    );
  renderContext.hitRegions.push({ box, item: { kind: "stall", span: stall } });
}

/** @param {RenderContext} renderContext @param {number} openFinding a finding */
export function drawStalls(renderContext, openFinding) {
  const { layout, palette } = renderContext;
  const all = findVisibleStalls(renderContext, openFinding);
  const stalls = all.filter((stall) => !stall.is_pool_stall);
  for (const stall of all) if (stall.is_pool_stall) drawPoolStall(renderContext, stall, stalls);
  const boxes = stalls.map((stall) => getBox(renderContext, stall, getRunBand(layout.stalls)));
  stalls.forEach((stall, i) => {
    const next = boxes[i + 1]?.left ?? renderContext.right;
    fillBox(
      renderContext,
      getBox(renderContext, stall, getAllLanesBand(renderContext), 0),
      palette.stallTint,
    );
    fillBox(renderContext, addSeparator(boxes[i]), palette.stall);
    if (Math.max(boxes[i].width, next - boxes[i].left) > 9)
      labelStall(renderContext, stall, boxes[i], next);
    renderContext.hitRegions.push({ box: boxes[i], item: { kind: "stall", span: stall } });
  });
}

/** @param {RenderContext} renderContext */
export function drawGaps(renderContext) {
  for (const gap of findOverlapping(renderContext.track.loop.gaps, renderContext.view)) {
    const box = getBox(renderContext, gap, getAllLanesBand(renderContext));
    fillBox(renderContext, box, renderContext.palette.gap);
    renderContext.hitRegions.push({ box, item: { kind: "gap", span: gap } });
  }
}

/** @param {RenderContext} renderContext */
export function drawSummarised(renderContext) {
  const { stalls } = renderContext.layout;
  for (const range of findOverlapping(renderContext.track.summarisedRanges, renderContext.view)) {
    const box = getBox(renderContext, range, getAllLanesBand(renderContext), 0);
    fillBox(renderContext, box, renderContext.palette.summary);
    if (box.width > 80)
      drawSmallText(renderContext, "summarised", box.left + 6, stalls.top + stalls.height + 12);
  }
}
