// Wraps the functions that create timers and immediates. Node's own modules use them too.
"use strict";

const timers = require("node:timers");
const {
  instrumentImmediate,
  instrumentTimer,
  setAddon,
  wrapClear,
} = require("./loopscope-handles.cjs");
const { patchFunction, patchWhenLoaded, PrivateFieldBase } = require("./loopscope-patch.cjs");

const { apply, defineProperty, deleteProperty, getPrototypeOf } = Reflect;
const { setTimeout, clearTimeout } = timers;
const objectPrototype = Object.prototype;

const MAX_DELAY_MS = 2 ** 31 - 1;

/** @typedef {(handle: any, tracedFunction: TracedFunction) => unknown} Instrument */

/** @type {string | undefined} names the next timer, in place of its callback */
let nextTimerName;

/**
 * @param {Instrument} instrument
 * @returns {(original: Callback) => Callback}
 */
function createScheduleWrapper(instrument) {
  return (original) =>
    function (/** @type {Callback} */ callback) {
      return instrument(apply(original, this, arguments), nextTimerName ?? callback);
    };
}

/** @param {Callback} original */
function wrapAbortTimeout(original) {
  return /** @this {unknown} */ function () {
    nextTimerName = "AbortSignal.timeout";
    try {
      return apply(original, this, arguments);
    } finally {
      nextTimerName = undefined;
    }
  };
}

// node:timers/promises hides its handles. Their constructors assign `_destroyed`, so a setter on the
// prototype sees each one, and then gives it the property that it would have had.

/** @type {unknown} */
let assignedValue;
/** @type {any} null while a handle is expected */
let capturedHandle;

class DestroyedField extends PrivateFieldBase {
  _destroyed = assignedValue;
}

const destroyedSetter = {
  __proto__: null,
  configurable: true,
  /** @param {unknown} value */
  set(value) {
    assignedValue = value;
    new DestroyedField(this);
    if (capturedHandle === null) capturedHandle = this;
  },
};

/** @type {Map<Instrument, boolean>} whether the prototype of its handles has the setter */
const hasSetter = new Map();

/**
 * Calls `createHandle`, and instruments the handle that it creates, if any. Node does not export
 * the prototype, so the first handle is caught on Object.prototype.
 * @param {Instrument} instrument
 * @param {Callback} tracedFunction
 * @param {() => unknown} createHandle
 */
function captureHandle(instrument, tracedFunction, createHandle) {
  const isFirst =
    !hasSetter.get(instrument) && defineProperty(objectPrototype, "_destroyed", destroyedSetter);
  capturedHandle = null;
  try {
    return createHandle();
  } finally {
    const handle = capturedHandle;
    capturedHandle = undefined;
    if (isFirst) deleteProperty(objectPrototype, "_destroyed");
    if (isFirst && handle)
      hasSetter.set(
        instrument,
        defineProperty(
          /** @type {object} */ (getPrototypeOf(handle)),
          "_destroyed",
          destroyedSetter,
        ),
      );
    if (handle) instrument(handle, tracedFunction);
  }
}

/**
 * @param {Instrument} instrument
 * @returns {(original: Callback) => Callback}
 */
function createPromiseWrapper(instrument) {
  return (original) =>
    function (...args) {
      return captureHandle(instrument, original, () => apply(original, this, args));
    };
}

/** @param {Callback} original an async generator, which creates its timer in the first next() */
function wrapIntervalIterator(original) {
  return /** @this {unknown} */ function () {
    const iterator = apply(original, this, arguments);
    const next = (/** @type {unknown[]} */ ...args) => {
      delete iterator.next;
      return captureHandle(instrumentTimer, original, () => iterator.next(...args));
    };
    defineProperty(iterator, "next", { value: next, configurable: true, writable: true });
    return iterator;
  };
}

/** @param {any} promises */
function patchTimerPromises(promises) {
  const scheduler = getPrototypeOf(promises.scheduler);
  patchFunction(promises, "setTimeout", createPromiseWrapper(instrumentTimer));
  patchFunction(promises, "setImmediate", createPromiseWrapper(instrumentImmediate));
  patchFunction(promises, "setInterval", wrapIntervalIterator);
  patchFunction(scheduler, "wait", createPromiseWrapper(instrumentTimer));
  patchFunction(scheduler, "yield", createPromiseWrapper(instrumentImmediate));
}

/** @returns {number} the time in milliseconds, on the clock of a timer's `_idleStart` */
function readTimerClock() {
  const probe = setTimeout(readTimerClock, MAX_DELAY_MS);
  const nowMs = probe._idleStart;
  clearTimeout(probe);
  return nowMs;
}

/**
 * Call it before Node loads the modules that keep a reference to these functions.
 * @param {Addon} addon
 */
function recordTimers(addon) {
  setAddon(addon);
  patchFunction(timers, "setTimeout", createScheduleWrapper(instrumentTimer));
  patchFunction(timers, "setInterval", createScheduleWrapper(instrumentTimer));
  patchFunction(timers, "setImmediate", createScheduleWrapper(instrumentImmediate));
  for (const name of ["clearTimeout", "clearInterval", "clearImmediate", "unenroll"])
    patchFunction(timers, name, wrapClear);
  patchWhenLoaded("timers/promises", patchTimerPromises);
  patchFunction(Reflect.get(globalThis, "AbortSignal"), "timeout", wrapAbortTimeout);
}

module.exports = { readTimerClock, recordTimers };
