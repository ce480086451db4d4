// Records a Timeout or an Immediate, through the methods of the object that Node returns for it.
"use strict";

const { execution, IN_CALLBACK } = require("./loopscope-context.cjs");
const { detectModuleStart } = require("./loopscope-modules.cjs");
const { patchFunction, PrivateFieldBase } = require("./loopscope-patch.cjs");

const { apply } = Reflect;

const NO_SLOT = 0;
const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const DISPOSE = Reflect.get(Symbol, "dispose");

/** @type {Addon} */
let addon;

/** @type {Map<string, any>} the timers that can be cleared by number */
const timersById = new Map();

/** Private state of a Timeout or an Immediate, whose callback is replaced by a `run*` method. */
class Handle extends PrivateFieldBase {
  #callback;
  #tracedFunction;
  #slot = NO_SLOT;
  #id = "";

  /**
   * @param {object} handle
   * @param {Callback | undefined} callback
   * @param {TracedFunction | undefined} tracedFunction
   */
  constructor(handle, callback, tracedFunction) {
    super(handle);
    this.#callback = callback;
    this.#tracedFunction = tracedFunction;
  }

  /**
   * @param {any} value
   * @returns {boolean}
   */
  static isInstrumented(value) {
    return typeof value === "object" && value !== null && #slot in value;
  }

  /**
   * @param {any} timer
   * @param {TracedFunction} tracedFunction
   */
  static instrumentTimer(timer, tracedFunction) {
    wrapMethodsOnce(timer, "_onTimeout");
    new Handle(timer, timer._onTimeout, tracedFunction);
    timer._onTimeout = Handle.runTimer;
    detectModuleStart();
    Handle.scheduleTimer(timer);
    return timer;
  }

  /**
   * @param {any} immediate
   * @param {any} tracedFunction
   */
  static instrumentImmediate(immediate, tracedFunction) {
    wrapMethodsOnce(immediate, "_onImmediate");
    new Handle(immediate, immediate._onImmediate, tracedFunction);
    immediate._onImmediate = Handle.runImmediate;
    detectModuleStart();
    immediate.#slot = addon.scheduleImmediate(tracedFunction);
    return immediate;
  }

  /** @param {any} timer */
  static scheduleTimer(timer) {
    if (timer._onTimeout !== Handle.runTimer || timer._destroyed) return;
    if (timer.#slot !== NO_SLOT) addon.cancelCall(timer.#slot);
    const repeats = timer._repeat ? 1 : 0;
    timer.#slot = addon.scheduleTimer(timer.#tracedFunction, timer._idleTimeout, repeats);
  }

  /** @this {any} */
  static runTimer() {
    const slot = this.#slot;
    if (!this._repeat) this.#slot = NO_SLOT;
    const { context } = execution;
    execution.context = IN_CALLBACK;
    addon.startCall(slot);
    try {
      return apply(this.#callback, this, arguments);
    } finally {
      execution.context = context;
      if (this.#slot === NO_SLOT) Handle.unregisterId(this);
      else if (this._repeat) addon.repeatTimer(this.#slot, this._repeat);
      addon.endCall();
    }
  }

  /** @this {any} */
  static runImmediate() {
    const callback = this.#callback;
    addon.startCall(this.#slot);
    this.#slot = NO_SLOT;
    this.#callback = this.#tracedFunction = undefined;
    const { context } = execution;
    execution.context = IN_CALLBACK;
    try {
      return apply(callback, this, arguments);
    } finally {
      execution.context = context;
      addon.endCall();
    }
  }

  /**
   * @param {any} timer
   * @param {number} id
   */
  static registerId(timer, id) {
    if (timer._destroyed) return;
    timer.#id = `${id}`;
    timersById.set(timer.#id, timer);
  }

  /** @param {any} timer */
  static unregisterId(timer) {
    if (timer.#id) timersById.delete(timer.#id);
  }

  /** @param {any} handle which may or may not have been cleared just now */
  static cancelIfCleared(handle) {
    if (!Handle.isInstrumented(handle) || !handle._destroyed) return;
    if (handle.#slot !== NO_SLOT) addon.cancelCall(handle.#slot);
    handle.#slot = NO_SLOT;
    if (!handle._onTimeout && !handle._onImmediate)
      handle.#callback = handle.#tracedFunction = undefined;
    Handle.unregisterId(handle);
  }

  /**
   * Calls `action` while `handle[field]` holds the program's original callback.
   * @param {any} handle
   * @param {string} field
   * @param {() => unknown} action
   */
  static withOriginalCallback(handle, field, action) {
    const installed = handle[field];
    if (installed === Handle.runTimer || installed === Handle.runImmediate)
      handle[field] = handle.#callback;
    try {
      return action();
    } finally {
      handle[field] = installed;
    }
  }
}

/**
 * @param {(handle: any, result: any) => void} action
 * @returns {(original: Callback) => Callback} a method wrapper that calls `action` afterwards
 */
function createAfterWrapper(action) {
  return (original) =>
    function () {
      const result = apply(original, this, arguments);
      if (Handle.isInstrumented(this)) action(this, result);
      return result;
    };
}

/** @type {Record<string, boolean>} */
const hasWrappedMethods = { _onTimeout: false, _onImmediate: false };

/**
 * Node does not export these classes, and a timer created to reach one would consume an async id.
 * @param {object} handle
 * @param {string} field the property that holds the handle's callback
 */
function wrapMethodsOnce(handle, field) {
  if (hasWrappedMethods[field]) return;
  hasWrappedMethods[field] = true;
  const prototype = Object.getPrototypeOf(handle);
  patchFunction(prototype, "refresh", createAfterWrapper(Handle.scheduleTimer));
  patchFunction(prototype, "close", createAfterWrapper(Handle.cancelIfCleared));
  patchFunction(prototype, DISPOSE, createAfterWrapper(Handle.cancelIfCleared));
  patchFunction(prototype, Symbol.toPrimitive, createAfterWrapper(Handle.registerId));
  patchFunction(prototype, INSPECT, (original) => {
    return function (...args) {
      const inspect = () => apply(original, this, args);
      if (!Handle.isInstrumented(this)) return inspect();
      return Handle.withOriginalCallback(this, field, inspect);
    };
  });
}

/** @param {Callback} original */
function wrapClear(original) {
  return function (/** @type {unknown} */ handle) {
    original(handle);
    const isId = typeof handle === "number" || typeof handle === "string";
    Handle.cancelIfCleared(isId ? timersById.get(`${handle}`) : handle);
  };
}

/** @param {Addon} loadedAddon */
function setAddon(loadedAddon) {
  addon = loadedAddon;
}

module.exports = {
  instrumentImmediate: Handle.instrumentImmediate,
  instrumentTimer: Handle.instrumentTimer,
  setAddon,
  wrapClear,
};
