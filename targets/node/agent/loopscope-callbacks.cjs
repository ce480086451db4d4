// Wraps the functions that schedule callbacks. The originals still validate the arguments, own the
// queues and propagate the async context, so the callback order and the errors are unchanged.
"use strict";

const { execution } = require("./loopscope-context.cjs");
const { recordListeners } = require("./loopscope-events.cjs");
const { recordIo } = require("./loopscope-io.cjs");
const { getBinding, patchFunction } = require("./loopscope-patch.cjs");
const { recordTicks } = require("./loopscope-ticks.cjs");
const { recordTimers } = require("./loopscope-timers.cjs");

const { apply } = Reflect;

/** @type {Addon} */
let addon;

/** @param {Callback} original */
function wrapReallyExit(original) {
  return /** @this {unknown} */ function () {
    addon.recordExit();
    return apply(original, this, arguments);
  };
}

/** @param {Callback} original */
function wrapSleep(original) {
  return /** @this {unknown} */ function () {
    addon.pauseSampling();
    try {
      return apply(original, this, arguments);
    } finally {
      addon.resumeSampling();
    }
  };
}

/** @param {Addon} loadedAddon */
function recordCallbacks(loadedAddon) {
  addon = loadedAddon;
  execution.isUnnamed = new Uint8Array(addon.unnamedFlag ?? new ArrayBuffer(1));
  recordTimers(addon);
  recordTicks(addon);
  recordIo(addon);
  recordListeners(addon);
  if (!process.env.LOOPSCOPE_INBOX) return; // eBPF observes exits and sleeps
  patchFunction(process, "reallyExit", wrapReallyExit);
  patchFunction(Atomics, "wait", wrapSleep);
  patchFunction(getBinding("spawn_sync"), "spawn", wrapSleep);
}

module.exports = { recordCallbacks };
