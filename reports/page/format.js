// Numbers as text, in the style of reports/format/format.c.

const UNITS = [
  { ns: 1, name: "ns" },
  { ns: 1e3, name: "us" },
  { ns: 1e6, name: "ms" },
  { ns: 1e9, name: "s" },
];

/** @param {number} ns */
function selectUnit(ns) {
  return UNITS.find((unit) => ns / unit.ns < 999.5) ?? UNITS[UNITS.length - 1];
}

/** @param {number} ns */
export function formatDuration(ns) {
  if (ns === 0) return "0";
  const unit = selectUnit(ns);
  const value = ns / unit.ns;
  const decimals = unit.ns === 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${unit.name}`;
}

/**
 * Formats timestamp `ns` in the unit of `view`, with a resolution of `step` nanoseconds.
 * @param {number} ns
 * @param {TimeRange} view
 * @param {number} step
 */
export function formatTimestamp(ns, view, step) {
  const unit = selectUnit(view.end);
  const decimals = Math.max(0, Math.ceil(Math.log10(unit.ns / Math.max(step, 1)) - 1e-9));
  return `${(ns / unit.ns).toFixed(decimals)} ${unit.name}`;
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en-US");
}

/** @param {number} count @param {string} noun */
export function formatCountWithNoun(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} fraction */
export function formatPercent(fraction) {
  return fraction > 0 && fraction < 0.001 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/** @param {Bar} bar @param {number} until */
export function formatWait({ isBound, enqueued, start }, until = start) {
  return `${isBound ? "at most " : ""}${formatDuration(until - enqueued)}`;
}

/** @param {number} mean of counts */
export function formatMean(mean) {
  return mean < 0.01 ? "under 0.01" : mean.toLocaleString("en-US", { maximumFractionDigits: 2 });
}
