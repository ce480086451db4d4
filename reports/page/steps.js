// The steps of a replay: the state changes of all calls in time order, and the queues after each.

import { memoize } from "./memoize.js";
import { findCallById } from "./track.js";
import { findFirstIndex, findOverlapping } from "./view.js";

/** @param {ReplayStep} a @param {ReplayStep} b */
function compareSteps(a, b) {
  return a.time - b.time || a.tieBreaker - b.tieBreaker;
}

/**
 * At equal times, the order is: a call starts, schedules its children, ends, and the next starts.
 * @param {Track} track @param {Call} call @param {ReplayStep["kind"]} kind @returns {ReplayStep}
 */
function createStep(track, call, kind) {
  if (kind === "started") return { kind, call, time: call.start, tieBreaker: call.index };
  if (kind === "ended") return { kind, call, time: call.end, tieBreaker: call.index + 0.5 };
  const time = kind === "ready" ? call.enqueued : kind === "cleared" ? call.start : call.pending;
  const parent = time === call.scheduled ? findCallById(track, call.parentId) : null;
  if (parent) return { kind, call, time, tieBreaker: parent.index + 0.25 };
  const index = call.isNotRun ? findFirstIndex(track.calls, ({ end }) => end >= time) : call.index;
  return { kind, call, time, tieBreaker: index + (kind === "cleared" ? 0.3 : -0.25) };
}

/** @type {Record<ReplayStep["kind"], (call: Call) => boolean>} */
const HAS_STEP = {
  scheduled: (call) => call.pending < call.enqueued,
  ready: (call) => call.isWaitKnown && call.queue !== "main" && call.enqueued <= call.start,
  started: (call) => call.phase !== "",
  ended: (call) => call.phase !== "" && !call.isUnfinished,
  cleared: (call) => call.isNotRun && !call.isUnfinished,
};

/** @param {Track} track @param {number} time */
export function findDetailAt({ loop }, time) {
  return findOverlapping(loop.details, { start: time, end: time }).at(0);
}

/** @param {Track} track */
function listSteps(track) {
  const kinds = /** @type {ReplayStep["kind"][]} */ (Object.keys(HAS_STEP));
  const steps = [];
  for (const call of track.calls.concat(track.callsNotRun))
    for (const kind of kinds) if (HAS_STEP[kind](call)) steps.push(createStep(track, call, kind));
  return steps
    .filter(({ time }) => !track.loop.load || findDetailAt(track, time))
    .sort(compareSteps);
}

/** Returns the steps of the ranges in which the page has every call. @param {Track} track */
export function getSteps(track) {
  return memoize(listSteps, track);
}

/**
 * Returns the running, next, queued and not yet ready calls after `step`, by enqueue time.
 * @param {Track} track @param {ReplayStep} step
 */
export function getLoopStateAfter(track, step) {
  const isPast = (/** @type {Call} */ call, /** @type {ReplayStep["kind"]} */ kind) =>
    HAS_STEP[kind](call) && compareSteps(createStep(track, call, kind), step) <= 0;
  const active = [track.calls, track.callsNotRun].flatMap((calls) =>
    calls.filter(({ pending, end }) => pending <= step.time && end >= step.time),
  );
  const unstarted = active.filter((call) => !isPast(call, "started") && !isPast(call, "cleared"));
  const byReadiness = unstarted.sort((a, b) => a.enqueued - b.enqueued);
  return {
    running: active.find((call) => isPast(call, "started") && !isPast(call, "ended")),
    next: track.calls.find((call) => call.start >= step.time && !isPast(call, "started")),
    queued: byReadiness.filter((call) => isPast(call, "ready")),
    notReady: byReadiness.filter((call) => isPast(call, "scheduled") && !isPast(call, "ready")),
  };
}
