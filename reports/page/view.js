// The visible time range, and its mapping to pixels.

const MIN_VIEW_NS = 100;

/** @param {TimeRange} range */
export function getDuration(range) {
  return range.end - range.start;
}

/** @param {number} value @param {number} min @param {number} max */
export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

/**
 * @param {TimeRange} range @param {number} fraction of its length, added on each side
 * @returns {TimeRange}
 */
export function padRange(range, fraction) {
  const margin = Math.max(getDuration(range) * fraction, (MIN_VIEW_NS - getDuration(range)) / 2);
  return { start: range.start - margin, end: range.end + margin };
}

/** @param {TimeRange} view @param {TimeRange} fullRange @returns {TimeRange} */
export function clampRange(view, fullRange) {
  if (getDuration(view) >= getDuration(fullRange)) return fullRange;
  const start = clamp(view.start, fullRange.start, fullRange.end - getDuration(view));
  return { start, end: start + getDuration(view) };
}

/**
 * @param {TimeRange} view
 * @param {number} factor above 1 to zoom in
 * @param {number} anchor the fixed point, from 0 at the left to 1 at the right
 * @returns {TimeRange}
 */
export function zoomView(view, factor, anchor) {
  const length = Math.max(getDuration(view) / factor, MIN_VIEW_NS);
  const start = view.start + (getDuration(view) - length) * anchor;
  return { start, end: start + length };
}

/** @param {TimeRange} view @param {number} fraction of its length @returns {TimeRange} */
export function panView(view, fraction) {
  const shift = getDuration(view) * fraction;
  return { start: view.start + shift, end: view.end + shift };
}

/**
 * Returns `view` if it contains `time`, or else `view` centred on `time`.
 * @param {TimeRange} view @param {number} time
 */
export function scrollToTime(view, time) {
  const isShown = time >= view.start && time <= view.end;
  return isShown ? view : panView(view, (time - view.start) / getDuration(view) - 0.5);
}

/** @param {Surface} surface @param {number} time */
export function timeToX({ left, right, view }, time) {
  return left + ((time - view.start) / (view.end - view.start)) * (right - left);
}

/** @param {Surface} surface @param {number} x */
export function xToTime({ left, right, view }, x) {
  return view.start + ((x - left) / (right - left)) * getDuration(view);
}

/** @param {Surface} surface */
export function getNsPerPixel({ left, right, view }) {
  return getDuration(view) / (right - left);
}

/** @param {Surface} surface @param {number} start @param {number} end */
export function isInView({ view }, start, end) {
  return end >= view.start && start <= view.end;
}

/**
 * Binary search: returns the first index that passes the monotonic `test`, or `items.length`.
 * @template Item @param {Item[]} items @param {(item: Item) => boolean} test
 */
export function findFirstIndex(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Returns the items that overlap a time range.
 * @template {TimeRange} Item @param {Item[]} items sorted and disjoint @param {TimeRange} range
 */
export function findOverlapping(items, { start, end }) {
  const first = findFirstIndex(items, (item) => item.end >= start);
  return items.slice(
    first,
    findFirstIndex(items, (item) => item.start > end),
  );
}
