// Unpacks one loop, and sorts it into lanes.

import { unpack } from "./packed.js";
import { findFirstIndex } from "./view.js";

/** @type {Site} */
const UNNAMED_SITE = { name: "(unnamed)", location: "", noun: "callback", from: null };
/** The bits of `enum call_flag` in reports/html/page_timeline.c. */
const [IS_UNFINISHED, IS_REPEAT, HAS_SCHEDULE_TIME, HAS_WAIT, IS_WAIT_BOUND] = [1, 2, 4, 8, 16];

/** @param {PageData} data @param {PackedTable} packed @param {boolean} isNotRun */
function unpackCalls({ timeline, tables }, packed, isNotRun) {
  return unpack(packed, 12, (row, index) => ({
    index,
    id: row[0],
    parentId: row[1],
    scheduled: row[11] & HAS_SCHEDULE_TIME ? row[2] : null,
    pending: row[3],
    enqueued: row[4],
    start: row[5],
    end: row[6],
    site: timeline.sites[row[7]] ?? UNNAMED_SITE,
    queue: tables.queues[row[8]].name,
    phase: tables.phases[row[9]]?.name ?? "",
    isBound: Boolean(row[11] & IS_WAIT_BOUND),
    isWaitKnown: Boolean(row[11] & HAS_WAIT),
    dispatchReason: timeline.dispatch_reasons[row[10]],
    isUnfinished: Boolean(row[11] & IS_UNFINISHED),
    isRepeat: Boolean(row[11] & IS_REPEAT),
    isNotRun,
    row: 0,
  }));
}

/** @param {PageData} data @param {Loop} loop @returns {Bar[]} */
function unpackJobs({ timeline }, loop) {
  return unpack(loop.jobs, 4, (row) => ({
    enqueued: row[0],
    start: row[1],
    end: row[2],
    site: timeline.sites[row[3]] ?? UNNAMED_SITE,
    isBound: false,
    row: 0,
  }));
}

/** Returns the sum of `gauges` for each time bucket. @param {(PackedTable | undefined)[]} gauges */
function sumGauges(...gauges) {
  /** @type {number[]} */
  const sums = [];
  for (const gauge of gauges)
    unpack(gauge ?? "", 1, (row, i) => (sums[i] = (sums[i] ?? 0) + row[0] / 1000));
  return sums;
}

/**
 * Assigns each bar the lowest row that is free at its `enqueued` time, so that concurrent waits are
 * stacked.
 * @param {Bar[]} items sorted by `enqueued`
 */
function assignRows(items) {
  const byEndTime = [...items].sort((a, b) => a.end - b.end);
  const isTaken = new Uint8Array(items.length);
  let [released, minFreeRow] = [0, 0];
  for (const bar of items) bar.row = -1;
  for (const bar of items) {
    while (byEndTime[released].row >= 0 && byEndTime[released].end <= bar.enqueued) {
      const { row } = byEndTime[released++];
      isTaken[row] = 0;
      minFreeRow = Math.min(minFreeRow, row);
    }
    bar.row = minFreeRow = isTaken.indexOf(0, minFreeRow);
    isTaken[bar.row] = 1;
  }
}

/** @param {Bar[]} bars */
function countRows(bars) {
  return bars.reduce((rows, { row }) => Math.max(rows, row + 1), 0);
}

/** @param {PageData} data @param {Lane<Bar>} lane @returns {StackedLane} */
function stackBars({ summary }, lane) {
  assignRows(lane.items.sort((a, b) => a.enqueued - b.enqueued));
  const stalled = lane.items.filter((bar) => bar.start - bar.enqueued >= summary.threshold_ns);
  return { ...lane, rows: countRows(lane.items), stalledRows: countRows(stalled) };
}

/** @param {PageData} data @param {Loop} loop @param {Call[]} calls */
function buildStackedLanes(data, loop, calls) {
  const { load } = loop;
  const queues = data.tables.queues.map(({ name }, i) => ({
    name,
    items: calls.filter((call) => call.queue === name),
    means: sumGauges(load?.waiting[i]),
  }));
  const jobMeans = sumGauges(load?.jobs_waiting, load?.jobs_working);
  const pool = { name: "pool", items: unpackJobs(data, loop), means: jobMeans };
  return [...queues.filter(({ name }) => name !== "main"), pool].map((lane) =>
    stackBars(data, lane),
  );
}

/**
 * Returns the parts of `fullRange` that `ranges` do not cover.
 * @param {TimeRange} fullRange @param {TimeRange[]} ranges in order
 */
function subtractRanges(fullRange, ranges) {
  return [...ranges, { start: fullRange.end }]
    .map(({ start }, i) => ({ start: ranges[i - 1]?.end ?? fullRange.start, end: start }))
    .filter(({ start, end }) => start < end);
}

/** @param {Lane<TimeRange>} lane */
function isUsed({ items, means }) {
  return items.length > 0 || means.length > 0;
}

/** @param {PageData} data @param {Loop} loop @returns {Track} */
export function buildTrack(data, loop) {
  const { range, details, load } = loop;
  const calls = unpackCalls(data, loop.calls, false);
  const iterations = unpack(loop.iterations, 2, (row) => ({ start: row[0], end: row[0] + row[1] }));
  const phases = data.tables.phases.map(({ name }, i) => ({
    name,
    items: calls.filter((call) => call.phase === name),
    means: sumGauges(load?.running[i]),
  }));
  const completeRanges = details.filter((detail) => !detail.omits_pending_calls);
  return {
    loop,
    fullRange: { start: range.start, end: Math.max(range.end, range.start + 100) },
    calls,
    callsNotRun: unpackCalls(data, loop.calls_not_run, true),
    busy: { name: "loop", items: iterations, means: sumGauges(load?.busy) },
    phases: phases.filter(isUsed),
    stackedLanes: buildStackedLanes(data, loop, calls).filter(isUsed),
    depths: unpack(loop.depths, 2, (row) => ({ time: row[0], count: row[1] })),
    meanDepths: sumGauges(...(load?.waiting ?? [])),
    peakLags: unpack(load?.lags ?? "", 1, (row) => row[0]),
    summarisedRanges: subtractRanges(range, details),
    incompleteRanges: subtractRanges(range, completeRanges),
  };
}

/**
 * A binary search: ids ascend in start order, and the calls that never ran come last.
 * @param {Track} track @param {number} id
 */
export function findCallById({ calls }, id) {
  const call = calls[findFirstIndex(calls, (other) => !other.id || other.id >= id)];
  return id && call?.id === id ? call : null;
}

/** @param {Track} track @param {Call} call */
export function findChildren({ calls }, { id }) {
  return id ? calls.filter((call) => call.parentId === id) : [];
}
