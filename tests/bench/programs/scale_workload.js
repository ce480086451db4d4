// scale_workload.js SCENARIO COUNT: a workload that is large in one dimension. See scale_workload.c.
"use strict";
const { runInThisContext } = require("node:vm");

const STALL_MS = 1.2;
const STACK_DEPTH = 200;
const TIMERS_PER_STALL = 100;

const count = Number(process.argv[3]);
const sleepCell = new Int32Array(new SharedArrayBuffer(4));
let calls = 0;

function countedCallback() {
  calls++;
}

function countedStall() {
  calls++;
  Atomics.wait(sleepCell, 0, 0, STALL_MS);
}

function recurseAndSleep(path, depth) {
  if (depth === 0) {
    Atomics.wait(sleepCell, 0, 0, STALL_MS);
  } else if (path % 2) {
    recurseAndSleep(path >> 1, depth - 1);
  } else {
    recurseAndSleep(path >> 1, depth - 1);
  }
}

function countedRecursion() {
  recurseAndSleep(calls, STACK_DEPTH);
  if (++calls < count) setImmediate(countedRecursion);
}

const scenarios = {
  callbacks() {
    const source = Array.from({ length: count }, (_, i) => `function counted_${i}() {},\n`);
    for (const callback of runInThisContext(`[${source.join("")}]`, "/generated.js")) {
      setImmediate(callback);
      calls++;
    }
  },
  timers() {
    for (let i = 0; i < count; i++) setTimeout(countedCallback, 1 + (i % 500));
  },
  stalls() {
    for (let i = 0; i < count; i++) setTimeout(countedStall, 1);
    for (let i = 0; i < count * TIMERS_PER_STALL; i++) setTimeout(countedCallback, 1);
  },
  stacks() {
    setImmediate(countedRecursion);
  },
};

process.on("exit", () => console.log(JSON.stringify({ calls })));
scenarios[process.argv[2]]();
