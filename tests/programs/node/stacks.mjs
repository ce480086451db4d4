// Stalls with each kind of stack, after a read of standard input returns.
// Usage: node stacks.mjs FIFO
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, readSync } from "node:fs";
import { isMainThread, Worker } from "node:worker_threads";

const STALL_MS = 80;
const cell = new Int32Array(new SharedArrayBuffer(4));

function backtrack() {
  const until = Date.now() + STALL_MS;
  while (Date.now() < until) /^(a+)+$/.test("a".repeat(18) + "!"); // in a regular expression
}

function parse() {
  const text = JSON.stringify(Array(20000).fill({ word: "not-for-the-trace" }));
  const until = Date.now() + STALL_MS;
  while (Date.now() < until) JSON.parse(text); // in a builtin
}

function runChild() {
  execFileSync("sleep", [String(STALL_MS / 1000)]); // waits for a child
}

function readPipe() {
  const fifo = process.argv[2];
  spawn("sh", ["-c", 'exec >"$0"; sleep 0.15', fifo]);
  readFileSync(fifo); // reads a pipe
}

function sleep() {
  Atomics.wait(cell, 0, 0, STALL_MS); // waits on a futex
}

const shop = {};
shop.inferred = function () {
  Atomics.wait(cell, 0, 0, STALL_MS); // has an inferred name
};

function 计算() {
  Atomics.wait(cell, 0, 0, STALL_MS); // has a wide name
}

function workerSpins() {
  for (const until = Date.now() + STALL_MS; Date.now() < until; ); // spins in a worker
}

function workerSleeps() {
  Atomics.wait(cell, 0, 0, STALL_MS); // sleeps in a worker
}

function runSequentially([step, ...rest]) {
  setTimeout(() => {
    step(); // takes a step
    if (rest.length) runSequentially(rest);
  }, 30);
}

if (isMainThread) {
  console.log(process.pid);
  setTimeout(function awaitLine() {
    readSync(0, Buffer.alloc(1)); // waits for a line
    const startWorker = () => new Worker(new URL(import.meta.url));
    runSequentially([backtrack, parse, runChild, readPipe, sleep, shop.inferred, 计算, startWorker]);
  }, 1);
} else {
  runSequentially([workerSpins, workerSleeps]);
}
