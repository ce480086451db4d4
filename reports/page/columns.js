// One value per pixel column, to draw items that are narrower than a pixel.

import { getPlotBox } from "./shapes.js";
import { findOverlapping, timeToX } from "./view.js";

/** @param {Surface} surface */
export function createColumns({ left, right }) {
  return new Float64Array(right - left);
}

/** @param {Surface} surface @param {number} time */
export function timeToColumn(surface, time) {
  return Math.floor(timeToX(surface, time) - surface.left);
}

/**
 * Raises each column from time `start` to `end` to at least `value`.
 * @param {Surface} surface @param {Float64Array} columns
 * @param {number} start @param {number} end @param {number} value
 */
export function raiseColumns(surface, columns, start, end, value) {
  const last = Math.min(timeToColumn(surface, end), columns.length - 1);
  for (let i = Math.max(timeToColumn(surface, start), 0); i <= last; i++)
    if (columns[i] < value) columns[i] = value;
}

/**
 * Adds `value` to each column, weighted by the fraction of it that `start` to `end` covers.
 * @param {Surface} surface @param {Float64Array} columns
 * @param {number} start @param {number} end @param {number} value
 */
export function addToColumns({ view }, columns, start, end, value) {
  const scale = columns.length / (view.end - view.start);
  const from = Math.max((start - view.start) * scale, 0);
  const to = Math.min((end - view.start) * scale, columns.length);
  for (let i = Math.floor(from); i < to; i++)
    columns[i] += value * (Math.min(i + 1, to) - Math.max(i, from));
}

/**
 * Resamples `values` from time buckets to pixel columns, within `ranges`.
 * @param {Surface} surface @param {number[]} values by bucket @param {TimeRange[]} ranges
 */
export function computeLoadColumns(surface, values, ranges, merge = addToColumns) {
  const { view, track } = surface;
  const columns = createColumns(surface);
  const [origin, length] = [track.fullRange.start, track.loop.load?.bucket_ns ?? 1];
  for (const range of values.length ? findOverlapping(ranges, view) : []) {
    const [start, end] = [Math.max(range.start, view.start), Math.min(range.end, view.end)];
    for (let i = Math.floor((start - origin) / length); origin + i * length < end; i++) {
      const from = origin + i * length;
      merge(surface, columns, Math.max(from, start), Math.min(from + length, end), values[i] ?? 0);
    }
  }
  return columns;
}

/** @param {Float64Array} columns */
export function getMaxValue(columns) {
  return columns.reduce((peak, value) => Math.max(peak, value), 0);
}

/**
 * A column above 0 is at least `minHeight` pixels high.
 * @param {Surface} surface @param {Float64Array} columns @param {Band} band
 * @param {{peak: number, fillStyle: string, isTopAligned?: boolean, minHeight?: number}} style
 */
export function fillColumns(
  { context, left },
  columns,
  band,
  { peak, fillStyle, isTopAligned, minHeight = 1 },
) {
  const heights = columns.map((value) =>
    value > 0 ? Math.max(minHeight, Math.round(band.height * Math.min(value / peak, 1))) : 0,
  );
  context.fillStyle = fillStyle;
  for (let first = 0, end = 1; first < heights.length; first = end++) {
    const height = heights[first];
    while (heights[end] === height) end++;
    const top = isTopAligned ? band.top : band.top + band.height - height;
    if (height) context.fillRect(left + first, top, end - first, height);
  }
}

/**
 * Adds a hit region whose tooltip is `describe` of the column under the pointer.
 * @param {Surface} surface @param {Float64Array} columns @param {Band} band
 * @param {(value: number) => string} describe
 */
export function addColumnHitRegion(surface, columns, band, describe) {
  const box = getPlotBox(surface, band);
  surface.hitRegions.push({ box, item: { kind: "level", columns, describe } });
}
