// node chain.js QUEUE CALLS: chain.c in Node, timed after JIT warm-up.
"use strict";

const TIMERS_IN_FLIGHT = 10000;
const queue = process.argv[2];
const callCount = Number(process.argv[3]);
let scheduled, calls, targetCalls, onComplete;

function shouldScheduleNext() {
  if (++calls === targetCalls) onComplete();
  if (scheduled === targetCalls) return false;
  scheduled++;
  return true;
}

function onTick() {
  if (shouldScheduleNext()) process.nextTick(onTick);
}

function onImmediate() {
  if (shouldScheduleNext()) setImmediate(onImmediate);
}

function onTimer() {
  if (shouldScheduleNext()) setTimeout(onTimer, 1);
}

const schedulers = {
  ticks: () => process.nextTick(onTick),
  immediates: () => setImmediate(onImmediate),
  timers: () => setTimeout(onTimer, 1),
};

function getBusyMs() {
  return performance.now() - (queue === "timers" ? performance.nodeTiming.idleTime : 0);
}

function runChain(count) {
  return new Promise((resolve) => {
    const inFlight = queue === "timers" ? Math.min(count, TIMERS_IN_FLIGHT) : 1;
    const startedMs = getBusyMs();
    calls = 0;
    targetCalls = count;
    onComplete = () => resolve({ calls, busy_ns: Math.round((getBusyMs() - startedMs) * 1e6) });
    for (scheduled = 0; scheduled < inFlight; scheduled++) schedulers[queue]();
  });
}

runChain(Math.ceil(callCount / 2))
  .then(() => runChain(callCount))
  .then((result) => console.log(JSON.stringify(result)));
