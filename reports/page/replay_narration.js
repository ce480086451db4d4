// Each step of a replay as a sentence.

import { createElement } from "./dom.js";
import { formatDuration, formatWait } from "./format.js";
import { findCallById } from "./track.js";
import { getDuration } from "./view.js";

/** @param {Call} call */
export function renderCallName(call) {
  return createElement("code", "", call.site.name);
}

/** @param {Call} call @param {Child} parent @returns {Child[]} */
function describeScheduling(call, parent) {
  const due = `, due in ${formatDuration(call.enqueued - call.pending)}.`;
  if (call.queue !== "timers")
    return [
      parent,
      " hands work to the thread pool. ",
      renderCallName(call),
      " will get the result.",
    ];
  if (call.isRepeat) return ["Interval ", renderCallName(call), " is set again", due];
  return [parent, " sets timer ", renderCallName(call), due];
}

/** @param {Call} call @param {Child} parent @returns {Child[]} */
function describeEnqueue(call, parent) {
  const name = renderCallName(call);
  const joins = ` joins the ${call.queue} queue.`;
  if (call.queue === "timers") return ["The timer is due, so ", name, joins];
  if (call.queue !== "io") return [parent, " adds ", name, ` to the ${call.queue} queue.`];
  if (call.isBound) return ["From here on, ", name, " may be ready; its arrival was not seen."];
  return [
    call.pending < call.enqueued ? "The pool is done, so " : "Its I/O is ready, so ",
    name,
    joins,
  ];
}

/** @param {Call} call @returns {Child[]} */
function describeStart(call) {
  if (call.queue === "main" && call.index > 0)
    return ["The module's body, ", renderCallName(call), ", starts."];
  if (call.queue === "main") return ["The main script, ", renderCallName(call), ", starts."];
  const waited = call.isWaitKnown ? `, after a wait of ${formatWait(call)}.` : ".";
  return ["The loop takes ", renderCallName(call), ` from the ${call.queue} queue`, waited];
}

/** @param {Track} track @param {ReplayStep} step @returns {Child[]} */
export function describeStep(track, { kind, call }) {
  const parentCall = findCallById(track, call.parentId);
  const parent = parentCall ? renderCallName(parentCall) : "The program";
  if (kind === "scheduled") return describeScheduling(call, parent);
  if (kind === "ready") return describeEnqueue(call, parent);
  if (kind === "cleared") return [renderCallName(call), " is cleared, and will not run."];
  if (kind === "started") return describeStart(call);
  return [renderCallName(call), ` returns after ${formatDuration(getDuration(call))}.`];
}
