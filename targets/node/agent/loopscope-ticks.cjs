// Wraps process.nextTick() and queueMicrotask().
"use strict";

const {
  execution,
  FunctionOwner,
  IN_CALLBACK,
  INTERNAL_TICK,
  OWNER_RUNTIME,
  TOP_LEVEL,
} = require("./loopscope-context.cjs");
const { detectModuleStart } = require("./loopscope-modules.cjs");
const { patchFunction } = require("./loopscope-patch.cjs");

const NO_SLOT = 0;

/** @type {Addon} */
let addon;

/**
 * @param {Slot} slot
 * @param {Callback} callback
 * @param {unknown[]} args
 */
function runTick(slot, callback, ...args) {
  const { context } = execution;
  execution.context = IN_CALLBACK;
  addon.startCall(slot);
  try {
    callback(...args);
  } finally {
    execution.context = context;
    addon.endCall();
  }
}

/**
 * @param {Callback} callback
 * @param {unknown[]} args
 */
function runInternalTick(callback, ...args) {
  const { context } = execution;
  execution.context = INTERNAL_TICK;
  try {
    callback(...args);
  } finally {
    execution.context = context;
  }
}

/**
 * Node's streams queue about ten ticks for each request. Recording those would cost a fifth of a
 * server's time, and hide the program's callbacks among them.
 * @param {Callback} original
 */
function wrapNextTick(original) {
  return function (/** @type {Callback} */ callback, /** @type {unknown[]} */ ...args) {
    if (typeof callback !== "function") return original(callback);
    if (FunctionOwner.get(callback) !== OWNER_RUNTIME) {
      if (process._exiting) return original(callback);
      detectModuleStart();
      const slot = addon.scheduleTick(callback);
      if (slot !== NO_SLOT) return original(runTick, slot, callback, ...args);
      FunctionOwner.set(callback, OWNER_RUNTIME);
    }
    if (execution.context === TOP_LEVEL && execution.isUnnamed[0]) addon.observeTick();
    return original(runInternalTick, callback, ...args);
  };
}

/** @param {Callback} original */
function wrapQueueMicrotask(original) {
  return function (/** @type {Callback} */ callback) {
    if (typeof callback !== "function") return original(callback);
    detectModuleStart();
    const slot = addon.scheduleMicrotask(callback);
    return original(() => runTick(slot, callback));
  };
}

/** @param {Addon} loadedAddon */
function recordTicks(loadedAddon) {
  addon = loadedAddon;
  patchFunction(process, "nextTick", wrapNextTick);
  patchFunction(globalThis, "queueMicrotask", wrapQueueMicrotask);
}

module.exports = { recordTicks };
