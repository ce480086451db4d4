// Usage: node --expose-gc reaction_names.mjs ITERATIONS
// Each function that a reaction calls or resumes prints the name and location that its call must have.
import { AsyncLocalStorage } from "node:async_hooks";
import { access } from "node:fs/promises";
import { Session } from "node:inspector";
import { promiseHooks } from "node:v8";
import { runInNewContext } from "node:vm";

/** Prints `name` and the caller's line. The running call is the parent of the immediate. */
function expectRunning(name) {
  console.log(name, /([^/]+:\d+):\d+\)?$/.exec(new Error().stack.split("\n")[2])[1]);
  setImmediate(function markCall() {});
}

async function awaitValues() {
  await 1; expectRunning("awaitValues");
  await Promise.resolve(); expectRunning("awaitValues");
  await new Promise((resolve) => setTimeout(resolve, 1)); expectRunning("awaitValues");
  try { await Promise.reject(new Error()); } catch { expectRunning("awaitValues"); }
  await { then(resolve) { expectRunning("(thenable)"); resolve(); } }; expectRunning("awaitValues");
  await access("/"); expectRunning("awaitValues");
  await (async () => { await 1; expectRunning("(anonymous)"); })();
}

async function callHandlers() {
  const fulfilled = Promise.resolve();
  const rejected = new Promise((_, reject) => setTimeout(reject, 1));
  await fulfilled.then(function onValue() { expectRunning("onValue"); }, function neverCalled() {});
  await rejected.then(function neverCalled() {}, function onError() { expectRunning("onError"); });
  await rejected.then(function neverCalled() {}).catch(function onCatch() { expectRunning("onCatch"); });
  await fulfilled.catch(function neverCalled() {}).then(() => expectRunning("(anonymous)"));
  await fulfilled.finally(function onFinally() { expectRunning("onFinally"); });
  await rejected.finally(function onFinally() { expectRunning("onFinally"); }).catch(() => {});
  await fulfilled.then(function boundHandler() { expectRunning("boundHandler"); }.bind(null));
  await fulfilled.then(() => fulfilled).then(function afterAdoption() { expectRunning("afterAdoption"); });
}

async function combinePromises() {
  await Promise.all([1, awaitValues()]); expectRunning("combinePromises");
  await Promise.allSettled([Promise.reject(new Error())]); expectRunning("combinePromises");
  await Promise.any([1]); expectRunning("combinePromises");
  await Promise.race([1]); expectRunning("combinePromises");
}

async function* generateValues() {
  await 1; expectRunning("generateValues");
  yield 1;
}

async function iterateValues() {
  for await (const value of generateValues()) if (value) expectRunning("iterateValues");
  for await (const value of [1, Promise.resolve(2)]) if (value) expectRunning("iterateValues");
}

class Service {
  async handleRequest() {
    await Subclass.resolve(); expectRunning("handleRequest");
    await Subclass.resolve().then(function onSubclass() { expectRunning("onSubclass"); });
  }
}
class Subclass extends Promise {}

async function useOtherContext() {
  const promise = runInNewContext("Promise.resolve()");
  await promise.then(function onForeign() { expectRunning("onForeign"); });
  await promise; expectRunning("useOtherContext");
}

/** The last iterations run in optimized code, after full collections have moved it. */
async function repeatAwaits(count) {
  for (let i = count; i >= 0; i--) {
    if (i % 2000 === 500) globalThis.gc();
    await i; if (i === 0) expectRunning("repeatAwaits");
    await i; if (i === 0) expectRunning("repeatAwaits");
  }
}

async function runCases() {
  await callHandlers();
  await combinePromises();
  await iterateValues();
  await new Service().handleRequest();
  await useOtherContext();
}

await 1; expectRunning("(top level)");
await runCases();
await repeatAwaits(Number(process.argv[2]));

promiseHooks.onInit(() => {});
await new AsyncLocalStorage().run(1, runCases);

const session = new Session();
session.connect();
session.post("Debugger.enable");
await runCases();
