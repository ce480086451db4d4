// The vertical layout of the lanes.

import { clamp } from "./view.js";

export const AXIS_HEIGHT = 24;
export const HEADING_HEIGHT = 20;
const STALLS_HEIGHT = 32;
const LEVEL_WEIGHT = 1.4;

/**
 * A lane's height grows with its row count, and most with the rows of stalled calls.
 * @param {StackedLane} lane
 */
function getLaneWeight({ rows, stalledRows }) {
  return clamp(0.4 + 0.45 * Math.log2(1 + stalledRows) + 0.15 * Math.log2(1 + rows), 1, 4.5);
}

/**
 * @param {Track} track
 * @param {number} availableHeight which the layout exceeds if lanes would be too thin
 * @returns {Layout}
 */
export function computeLayout(track, availableHeight) {
  const weights = [
    track.phases.map(() => 1),
    track.stackedLanes.map(getLaneWeight),
    [LEVEL_WEIGHT, LEVEL_WEIGHT],
  ];
  const groups = weights.filter((group) => group.length).length;
  const sharedHeight = availableHeight - AXIS_HEIGHT - STALLS_HEIGHT - groups * HEADING_HEIGHT;
  const unit = clamp(sharedHeight / weights.flat().reduce((a, b) => a + b), 20, 80);
  let bottom = AXIS_HEIGHT;
  const allocateBand = (/** @type {number} */ requestedHeight) => {
    const height = Math.floor(requestedHeight);
    bottom += height;
    return { top: bottom - height, height };
  };
  const stalls = allocateBand(STALLS_HEIGHT);
  const [phases, stackedLanes, [depth, lag]] = weights.map((group) => {
    if (group.length) allocateBand(HEADING_HEIGHT);
    return group.map((weight) => allocateBand(weight * unit));
  });
  return { height: bottom, stalls, phases, stackedLanes, depth, lag };
}

/** @param {Band} band @param {number} margin @returns {Band} */
export function insetBand({ top, height }, margin) {
  return { top: top + margin, height: height - 2 * margin };
}

/** Returns the part of `band` in which runs are drawn. @param {Band} band */
export function getRunBand(band) {
  return insetBand(band, Math.max(3, Math.floor((band.height - 24) / 2)));
}

/** @param {RenderContext} renderContext @returns {Band} */
export function getAllLanesBand({ layout }) {
  return { top: layout.stalls.top, height: layout.height - layout.stalls.top };
}
