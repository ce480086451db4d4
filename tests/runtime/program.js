// Usage: node program.js UNIT_MS PROGRAM
// The Node counterpart of program_run.c, which explains the waits.
'use strict';

const fs = require('fs');

const MAX_SHORT_DELAY_UNITS = 3;
const TIMER_MARGIN_MS = 2;
const INTERVAL_RUNS = 2;

const unitMs = Number(process.argv[2]);
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));
const thisFile = fs.openSync(__filename, 'r');
const handles = new Map();
let order = '';

function sleep(ms) {
  Atomics.wait(neverSignalled, 0, 0, ms);
}

function sleepUnits(units) {
  sleep(units * unitMs + 1);
}

// A read is a pool job whose completion is visible without the loop: the buffer changes.
function finishJob(callback) {
  const buffer = Buffer.alloc(1);
  fs.read(thisFile, buffer, 0, 1, 0, callback);
  while (buffer[0] === 0) sleep(0.1);
  sleepUnits(1);
}

const schedulers = {
  timeout: (callback, ms) => setTimeout(callback, ms),
  interval: (callback, ms) => setInterval(callback, ms),
  immediate: (callback) => setImmediate(callback),
  tick: (callback) => process.nextTick(callback),
  microtask: (callback) => queueMicrotask(callback),
  job: finishJob,
};

function clearHandle(handle) {
  if (handle?.refresh) clearTimeout(handle);
  else clearImmediate(handle);
}

function getMsUntilOverdue(step) {
  const isTimer = step.do === 'timeout' || step.do === 'interval';
  return isTimer && step.units <= MAX_SHORT_DELAY_UNITS ? step.units * unitMs + TIMER_MARGIN_MS : 0;
}

function scheduleStep(step) {
  let runCount = 0;
  const handle = schedulers[step.do](() => {
    let waitMs = step.do === 'immediate' || step.do === 'job' ? TIMER_MARGIN_MS : 0;
    order += `${step.name} `;
    if (step.do === 'interval' && ++runCount === INTERVAL_RUNS) clearHandle(handle);
    else if (step.do === 'interval') waitMs = getMsUntilOverdue(step);
    runBody(step.body ?? [], waitMs);
  }, step.units * unitMs);
  handles.set(step.name, handle);
}

function executeStep(step) {
  if (step.do === 'sleep') sleepUnits(step.units);
  else if (step.do === 'clear') clearHandle(handles.get(step.name));
  else if (step.do === 'unref') handles.get(step.name).unref();
  else scheduleStep(step);
}

function runBody(steps, waitMs) {
  steps.forEach(executeStep);
  sleep(Math.max(waitMs, ...steps.map(getMsUntilOverdue)));
}

process.on('exit', () => fs.writeSync(1, order));
runBody(JSON.parse(process.argv[3]), 0);
