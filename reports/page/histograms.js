// Each queue's waits and runs, as histograms on one logarithmic axis.

import { getElement, createElement, setChildren } from "./dom.js";
import { formatCount, formatCountWithNoun, formatDuration } from "./format.js";
import { hideHover, showTooltip } from "./hover.js";

/** @typedef {{first: number, end: number}} BucketRange */

/** @param {Queue[]} queues @returns {BucketRange} */
function getBucketRange(queues) {
  const all = queues.flatMap((queue) => [queue.wait_buckets, queue.run_buckets]);
  const firsts = all.map((counts) => counts.findIndex((count, i) => count && i >= 4));
  const first = Math.min(10, ...firsts.filter((bucket) => bucket >= 0));
  return { first, end: Math.max(23, ...all.map((counts) => counts.length + 2)) };
}

/** @param {number} count @param {number} peak @param {string} range */
function renderBin(count, peak, range) {
  const bar = createElement("span", "");
  // On a linear scale, one slow call among a million would be invisible.
  bar.style.height = count ? `${(100 * Math.log1p(count)) / Math.log1p(peak)}%` : "0";
  const bin = createElement("span", "bin", bar);
  const text = `${formatCountWithNoun(count, "call")}, ${range}`;
  bin.addEventListener("pointermove", (event) =>
    showTooltip(event, createElement("span", "", text)),
  );
  bin.addEventListener("pointerleave", hideHover);
  return bin;
}

/**
 * The first bin includes all shorter durations.
 * @param {number[]} counts @param {BucketRange} bucketRange
 */
function renderBins(counts, { first, end }) {
  const shortest = counts.slice(0, first + 1).reduce((a, b) => a + b, 0);
  const binned = Array.from({ length: end - first }, (_, i) =>
    i ? (counts[first + i] ?? 0) : shortest,
  );
  return binned.map((count, i) => {
    const [from, to] = [i && 2 ** (first + i), 2 ** (first + i + 1)].map(formatDuration);
    return renderBin(count, Math.max(...binned), `${from} to ${to}`);
  });
}

/** @param {Queue} queue @param {"wait" | "run"} kind @param {BucketRange} bucketRange */
function renderHistogram(queue, kind, bucketRange) {
  const percentiles = queue[`${kind}_ns`];
  const statistics = /** @type {const} */ (["p50", "p99", "max"]).map((key) => {
    const limit = kind === "wait" && queue.bounds[key] ? "≤ " : "";
    const value = percentiles ? `${limit}${formatDuration(percentiles[key])}` : "–";
    return createElement("span", "", createElement("span", "label", key), value);
  });
  const bins = createElement(
    "div",
    `bins ${kind}`,
    ...renderBins(queue[`${kind}_buckets`], bucketRange),
  );
  return createElement("div", "histogram", bins, createElement("div", "statistics", ...statistics));
}

/** @param {string} title @param {BucketRange} bucketRange */
function renderAxis(title, { first, end }) {
  const ticks = [];
  for (let ns = 1e3; ns < 2 ** (end - 1.5); ns *= 1e3) {
    const tick = createElement("span", "", formatDuration(ns).replace(/\.0+/, ""));
    tick.style.left = `${(100 * (Math.log2(ns) - first)) / (end - first)}%`;
    if (ns >= 2 ** first) ticks.push(tick);
  }
  const axis = createElement("div", "ticks", ...ticks);
  return createElement("div", "histogram", axis, createElement("strong", "statistics", title));
}

/** @param {PageData} data */
export function showHistograms({ tables }) {
  const queues = tables.queues.filter((queue) => queue.count > 0);
  const bucketRange = getBucketRange(queues);
  const rows = queues.flatMap((queue) => [
    createElement(
      "div",
      "queue",
      queue.name,
      createElement("span", "note", formatCount(queue.count)),
    ),
    renderHistogram(queue, "wait", bucketRange),
    renderHistogram(queue, "run", bucketRange),
  ]);
  const corner = createElement("div", "queue note", "Queue", createElement("span", "", "Calls"));
  setChildren(
    getElement("histograms"),
    corner,
    renderAxis("Wait", bucketRange),
    renderAxis("Run", bucketRange),
    ...rows,
  );
  getElement("queues").hidden = queues.length === 0;
  getElement("bounds").hidden = !queues.some((queue) => Object.values(queue.bounds).includes(true));
}
