// One frame of the timeline.

import { drawAxis, drawLaneNames } from "./draw_frame.js";
import { drawDepth, drawLag } from "./draw_levels.js";
import { drawStackedLane } from "./draw_stacked_lane.js";
import { drawPhase, drawIterations } from "./draw_runs.js";
import { drawCursor, drawRelatives, drawMatches } from "./draw_selection.js";
import { drawGaps, drawStalls, drawSummarised } from "./draw_stalls.js";
import { getRelatives } from "./inspector.js";
import { getMatches } from "./search.js";
import { resetCanvas } from "./shapes.js";
import { getSteps } from "./steps.js";

/** @param {RenderContext} renderContext @param {PageStore} store */
export function drawTimeline(renderContext, { data, state }) {
  const { track, layout } = renderContext;
  resetCanvas(renderContext);
  drawSummarised(renderContext);
  drawAxis(renderContext);
  drawGaps(renderContext);
  drawLaneNames(renderContext);
  drawIterations(renderContext, { top: layout.stalls.top + layout.stalls.height - 9, height: 5 });
  drawStalls(renderContext, state.finding);
  track.phases.forEach((lane, i) => drawPhase(renderContext, lane, layout.phases[i]));
  track.stackedLanes.forEach((lane, i) =>
    drawStackedLane(renderContext, lane, layout.stackedLanes[i]),
  );
  drawDepth(renderContext);
  drawLag(renderContext, data.summary.threshold_ns);
  if (state.query) drawMatches(renderContext, getMatches(track, state.query));
  if (state.call) drawRelatives(renderContext, getRelatives(track, state.call));
  const step = state.step >= 0 && getSteps(track)[state.step];
  if (step) drawCursor(renderContext, step.time);
}
