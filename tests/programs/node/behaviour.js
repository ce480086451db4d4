// Prints the observable behavior of timers, ticks, microtasks, listeners and I/O functions.
"use strict";

const { AsyncLocalStorage } = require("node:async_hooks");
const { EventEmitter } = require("node:events");
const fs = require("node:fs");
const { PassThrough } = require("node:stream");
const timers = require("node:timers");
const promises = require("node:timers/promises");
const { inspect, promisify } = require("node:util");

const log = console.log;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const schedulers = [setTimeout, setInterval, setImmediate, process.nextTick, queueMicrotask];

function printProperties() {
  log(process.env.NODE_OPTIONS, process.execArgv, Object.keys(require.cache).length);
  for (const api of [...schedulers, clearTimeout, clearImmediate, promises.setTimeout])
    log(api.name, api.length, Object.keys(api));
  log(timers.setTimeout === setTimeout, promisify(setTimeout) === promises.setTimeout);
  const timer = setTimeout(function shown() {}, 5, "argument");
  log(inspect(timer).replace(/_idleStart: \d+/, ""), timer.refresh.name);
  clearTimeout(timer);
}

async function passInvalidArguments() {
  for (const schedule of schedulers) {
    for (const args of [[], ["text"], [null]]) {
      try {
        schedule(...args);
      } catch (error) {
        log(error.code, error.message);
      }
    }
  }
  for (const invalid of [undefined, null, 12345, "x", {}]) log(clearTimeout(invalid), clearInterval(invalid));
  await promises.setTimeout(1, 1, "options").catch((error) => log(error.code));
  const signal = AbortSignal.abort();
  await promises.setTimeout(1, 1, { signal }).catch((error) => log(error.code));
}

function checkOrder(done) {
  function printCall(...args) {
    log(this?.constructor.name, args);
  }
  setImmediate(() => {
    setImmediate(printCall, "immediate", 2, 3, 4);
    setImmediate(() => setTimeout(printCall, 1, "timer", undefined) && setTimeout(done, 1));
    Promise.resolve("promise").then(printCall);
    queueMicrotask(printCall);
    process.nextTick(printCall);
    process.nextTick(printCall, 1, 2, 3, 4, 5, 6);
  });
}

async function checkHandles() {
  const failIfCalled = () => log("a cleared callback ran");
  clearTimeout(setTimeout(failIfCalled, 1));
  clearTimeout(+setTimeout(failIfCalled, 1));
  clearInterval(`${setInterval(failIfCalled, 1)}`);
  clearImmediate(setImmediate(failIfCalled));
  setTimeout(failIfCalled, 1).close();
  setTimeout(failIfCalled, 1)[Symbol.dispose]();
  setImmediate(failIfCalled)[Symbol.dispose]();
  log(setTimeout(failIfCalled, 1e6).unref().hasRef(), setImmediate(() => {}).unref().ref().hasRef());
  let runCount = 0;
  const timer = setTimeout(function refreshed() {
    if (++runCount < 3) this.refresh();
  }, 1);
  while (runCount < 3) await sleep(2);
  timer.refresh();
  while (runCount < 4) await sleep(2);
  await new Promise((resolve) => {
    setInterval(function repeated() {
      if (++runCount === 7) resolve(clearInterval(this));
    }, 1);
  });
  log(runCount, await promises.setTimeout(1, "slept"), await promisify(setImmediate)("soon"));
}

async function checkContexts() {
  const storage = new AsyncLocalStorage();
  for (const schedule of [setTimeout, setImmediate, process.nextTick, queueMicrotask])
    await new Promise((resolve) =>
      storage.run(schedule.name, schedule, () => resolve(log(storage.getStore()))),
    );
}

async function checkExceptions() {
  for (const schedule of [setTimeout, setImmediate, process.nextTick, queueMicrotask]) {
    schedule(function thrower() {
      throw new Error(schedule.name);
    });
    log(await new Promise((resolve) => process.once("uncaughtException", (e) => resolve(e.message))));
    await sleep(1);
  }
}

async function checkIo() {
  const listener = () => log("emitted");
  const mixin = Object.assign(() => {}, EventEmitter.prototype);
  log(mixin.on("event", listener).emit("event"), "emit" in Function.prototype, "emit" in {});
  const stream = new PassThrough().once("data", listener);
  const keys = [];
  for (const key in stream) keys.push(key);
  log(keys.includes("emit"), stream.listeners("data")[0] === listener, inspect(stream._events));
  log(EventEmitter.prototype.on === EventEmitter.prototype.addListener, stream.emit.length);
  for (const api of [fs.read, fs.realpath.native, require("node:zlib").gzip, require("node:dns").lookup])
    log(api.name, api.length, Reflect.ownKeys(api).filter((key) => key !== "prototype"));
  try {
    fs.stat(Symbol.iterator, listener);
  } catch (error) {
    log(error.code);
  }
  await new Promise((resolve) => fs.access(__filename, (...args) => resolve(log(args))));
  log(await promisify(fs.exists)(__filename), "_destroyed" in {});
}

async function main() {
  printProperties();
  await passInvalidArguments();
  await new Promise(checkOrder);
  await checkHandles();
  await checkIo();
  await checkContexts();
  await checkExceptions();
  process.on("exit", () => process.nextTick(() => log("a tick ran after exit")));
  process.exitCode = 7;
}
main();
