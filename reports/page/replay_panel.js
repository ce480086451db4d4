// The replay panel, which shows one step: the phase, the running callback, the queues and the rule.

import { getElement, createElement, setChildren } from "./dom.js";
import { formatCount, formatDuration, formatWait } from "./format.js";
import { renderCallName, describeStep } from "./replay_narration.js";
import { findDetailAt, getLoopStateAfter } from "./steps.js";
import { findOverlapping } from "./view.js";

const MAX_CHIPS = 4;

/**
 * @param {string} name @param {string} kind @param {Call[]} calls
 * @param {Call | undefined} marked @param {(call: Call) => string} getAnnotation
 */
function renderCallList(name, kind, calls, marked, getAnnotation) {
  const chips = calls.slice(0, MAX_CHIPS).map((call) => {
    const className = `chip ${kind} ${call === marked ? "marked" : ""}`;
    return createElement(
      "span",
      className,
      renderCallName(call),
      " ",
      createElement("small", "", getAnnotation(call)),
    );
  });
  const omittedCount = calls.length - chips.length;
  const more = omittedCount
    ? createElement("span", "note", `+${formatCount(omittedCount)} more`)
    : null;
  const contents = createElement("dd", "", ...chips, more);
  contents.dataset.list = `${kind} ${name}`;
  return [createElement("dt", "", name), contents];
}

/** @param {Call[]} calls @param {string} queue */
function filterByQueue(calls, queue) {
  return calls.filter((call) => call.queue === queue);
}

/** @param {Call | undefined} running @param {number} time @param {Call | undefined} marked */
function showRunning(running, time, marked) {
  const formatRunTime = (/** @type {Call} */ { start }) =>
    time > start ? formatDuration(time - start) : "";
  const list = renderCallList("running", "runs", running ? [running] : [], marked, formatRunTime);
  setChildren(getElement("running"), ...list);
}

/**
 * @param {string[]} queues @param {Call[]} calls
 * @param {number} time @param {Call | undefined} marked
 */
function showQueued(queues, calls, time, marked) {
  const formatWaitTime = (/** @type {Call} */ call) =>
    time > call.enqueued ? formatWait(call, time) : "";
  const lists = queues.flatMap((queue) =>
    renderCallList(queue, "waits", filterByQueue(calls, queue), marked, formatWaitTime),
  );
  setChildren(getElement("queued"), ...lists);
}

/** @param {Call[]} calls @param {number} time @param {Call | undefined} marked */
function showNotReady(calls, time, marked) {
  const formatTimeLeft = (/** @type {Call} */ { enqueued }) =>
    `in ${formatDuration(enqueued - time)}`;
  const [timers, jobs] = [filterByQueue(calls, "timers"), filterByQueue(calls, "io")];
  setChildren(
    getElement("not-ready"),
    ...renderCallList("timers", "not-ready", timers, marked, formatTimeLeft),
    ...renderCallList("pool", "not-ready", jobs, marked, () => ""),
  );
}

/**
 * @param {PageData} data @param {ReplayStep} step
 * @param {ReturnType<typeof getLoopStateAfter>} loopState
 */
function showCallLists({ timeline }, { time, call, kind }, { running, next, queued, notReady }) {
  const marked = kind === "ended" ? next : call;
  showRunning(running, time, marked);
  showQueued(timeline.queues_by_priority, queued, time, marked);
  showNotReady(notReady, time, marked);
}

/** @param {PageData} data @param {string | undefined} current */
function showPhases({ tables }, current) {
  const phases = tables.phases.map(({ name }) =>
    Object.assign(createElement("li", "", name), { ariaCurrent: name === current ? "step" : null }),
  );
  setChildren(getElement("cycle"), ...phases);
}

/** @param {Loop} loop @param {Call | undefined} running @param {Call | undefined} next */
function showRule(loop, running, next) {
  const call = running ?? next;
  if (!call) return setChildren(getElement("rule"), "The recording has no more callbacks.");
  const title = running
    ? ["Why ", renderCallName(call), " was chosen"]
    : [loop.omitted_microtasks_note ? "Next recorded: " : "Next: ", renderCallName(call)];
  const rule = createElement("span", "tag", `rule: ${call.dispatchReason.rule}`);
  setChildren(
    getElement("rule"),
    createElement("strong", "", ...title),
    rule,
    createElement("p", "", call.dispatchReason.text),
  );
}

/** @param {Track} track @param {ReplayStep} step @param {ReplayStep | undefined} before */
function formatCaveat(track, step, before) {
  const detail = findDetailAt(track, step.time);
  const since = { start: before?.time ?? step.time, end: step.time };
  return [
    before && findDetailAt(track, before.time) !== detail && "Summarised calls were skipped.",
    findOverlapping(track.loop.gaps, since).length > 0 && "Events were lost just before this.",
    detail?.omits_pending_calls && "More was pending than the page holds.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {PageStore} store @param {ReplayStep} step @param {ReplayStep | undefined} before */
export function showPanel({ data, track }, step, before) {
  const loopState = getLoopStateAfter(track, step);
  const { running, next } = loopState;
  const isPolling = !findOverlapping(track.busy.items, { start: step.time, end: step.time }).length;
  const isNextReady = next && loopState.queued.includes(next);
  const idlePhase = isNextReady && !isPolling ? next.phase : "poll";
  const caveat = formatCaveat(track, step, before);
  setChildren(
    getElement("narration"),
    ...describeStep(track, step),
    caveat && createElement("p", "note", caveat),
  );
  showPhases(data, running?.phase ?? idlePhase);
  showCallLists(data, step, loopState);
  getElement("omissions").textContent = track.loop.omitted_microtasks_note;
  const isNextKnown =
    next?.phase && findDetailAt(track, next.start) === findDetailAt(track, step.time);
  if (running || isNextKnown || !next?.phase)
    showRule(track.loop, running, isNextKnown ? next : undefined);
  else setChildren(getElement("rule"), "The next callback is in a part that is summarised.");
}
