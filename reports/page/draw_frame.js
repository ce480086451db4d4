// The time axis, and the names and separators of the lanes.

import { formatTimestamp } from "./format.js";
import { AXIS_HEIGHT, HEADING_HEIGHT } from "./layout.js";
import { fillBox, drawSmallText, drawText } from "./shapes.js";
import { getNsPerPixel, timeToX } from "./view.js";

const NAME_LEFT = 14;

/** @param {number} minInterval */
function roundTickInterval(minInterval) {
  const power = 10 ** Math.floor(Math.log10(Math.max(minInterval, 1)));
  return power * ([1, 2, 5].find((multiple) => multiple * power >= minInterval) ?? 10);
}

/** @param {RenderContext} renderContext */
export function drawAxis(renderContext) {
  const { context, palette, view } = renderContext;
  const labelWidth = context.measureText(
    formatTimestamp(view.end, view, 50 * getNsPerPixel(renderContext)),
  ).width;
  const step = roundTickInterval((labelWidth + 30) * getNsPerPixel(renderContext));
  for (let tick = Math.ceil(view.start / step); tick * step <= view.end; tick++) {
    const left = Math.round(timeToX(renderContext, tick * step));
    const label = formatTimestamp(tick * step, view, step);
    fillBox(renderContext, { left, width: 1, top: 6, height: renderContext.height }, palette.grid);
    if (left + 5 + context.measureText(label).width < renderContext.width)
      drawText(renderContext, label, left + 5, AXIS_HEIGHT / 2 + 1, palette.muted);
  }
}

/** @param {RenderContext} renderContext @param {string} name @param {Band} band */
function drawLaneName(renderContext, name, { top, height }, maxOffset = Infinity) {
  fillBox(
    renderContext,
    { left: 0, width: renderContext.width, top, height: 1 },
    renderContext.palette.grid,
  );
  drawText(
    renderContext,
    name,
    NAME_LEFT,
    top + Math.min(height / 2, maxOffset) + 1,
    renderContext.palette.text,
  );
}

/** @param {RenderContext} renderContext @param {string} heading @param {Band | undefined} first */
function drawHeading(renderContext, heading, first) {
  if (!first) return;
  const top = first.top - HEADING_HEIGHT;
  fillBox(
    renderContext,
    { left: 0, width: renderContext.width, top, height: 1 },
    renderContext.palette.rule,
  );
  drawSmallText(renderContext, heading, NAME_LEFT, top + HEADING_HEIGHT / 2 + 2, 700);
}

/** @param {RenderContext} renderContext */
export function drawLaneNames(renderContext) {
  const { track, layout } = renderContext;
  drawLaneName(renderContext, "loop", layout.stalls);
  drawHeading(renderContext, "RUNNING", layout.phases[0]);
  track.phases.forEach(({ name }, i) => drawLaneName(renderContext, name, layout.phases[i]));
  drawHeading(renderContext, "WAITING", layout.stackedLanes[0]);
  track.stackedLanes.forEach(({ name }, i) =>
    drawLaneName(renderContext, name, layout.stackedLanes[i], 17),
  );
  drawHeading(renderContext, "LOAD", layout.depth);
  drawLaneName(renderContext, "queue depth", layout.depth, 10);
  drawLaneName(renderContext, "loop lag", layout.lag, 10);
}

/**
 * Draws `text` under the name of the lane at `band`.
 * @param {RenderContext} renderContext @param {Band} band @param {string} text
 */
export function drawLaneCaption(renderContext, band, text) {
  drawSmallText(renderContext, text, NAME_LEFT, band.top + 23);
}
