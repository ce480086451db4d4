// Records the listeners that Node calls from the loop: those of sockets, servers, streams, child
// processes and ports. An event that the program emits itself is part of the call that emits it.
//
// Wrapping every emit() would cost a small server a tenth of its speed. So only Node's own classes
// get the wrapper, each when one of its instances first gets a listener that is not Node's.
"use strict";

const EventEmitter = require("node:events");
const {
  execution,
  FunctionOwner,
  IN_CALLBACK,
  OWNER_PACKAGE,
  OWNER_RUNTIME,
  TOP_LEVEL,
} = require("./loopscope-context.cjs");
const { patchFunction, patchWhenLoaded, PrivateFieldBase } = require("./loopscope-patch.cjs");
const { readTimerClock } = require("./loopscope-timers.cjs");

const nodeProcess = process; // the global is a getter
const { apply, defineProperty } = Reflect;
const { getEventListeners } = EventEmitter;
const { getOwnPropertySymbols, getPrototypeOf, hasOwn } = Object;

// The results of startListeners(), other than the owner of a listener that is not recorded
const LISTENER_RECORDED = -1;

const DISPATCH_EVENT = Symbol.for("nodejs.internal.kHybridDispatch");
const TRANSFERRED_PORTS = Symbol.for("nodejs.internal.kCurrentlyReceivingPorts");

/** @type {Addon} */
let addon;

/**
 * @param {any} callback
 * @returns {number} its owner
 */
function findOwner(callback) {
  if (typeof callback !== "function") return OWNER_RUNTIME;
  let owner = FunctionOwner.get(callback);
  if (!owner) FunctionOwner.set(callback, (owner = addon.findOwner(unwrapListener(callback))));
  return owner;
}

/** @param {any} listener which once() may have wrapped */
function unwrapListener(listener) {
  return typeof listener.listener === "function" ? listener.listener : listener;
}

/**
 * A framework has one listener for all routes, whose name says less than "read on :3000".
 * @param {any} listener
 */
function startListener(listener) {
  const owner = findOwner(listener);
  if (owner === OWNER_RUNTIME) return owner;
  if (owner !== OWNER_PACKAGE && addon.startListener(unwrapListener(listener), execution.context))
    return LISTENER_RECORDED;
  execution.isUnnamed[0] = 0;
  return owner;
}

/**
 * All listeners of an event are one call, which is named by the first that is not Node's.
 * @param {any} listeners a function, or an array of them
 */
function startListeners(listeners) {
  if (typeof listeners !== "object") return startListener(listeners);
  let result = OWNER_RUNTIME;
  for (let i = 0; i < listeners?.length && result === OWNER_RUNTIME; i++)
    result = startListener(listeners[i]);
  return result;
}

/**
 * @param {number} result of startListeners()
 * @param {Callback} emit
 * @param {unknown} target
 * @param {unknown[]} args
 */
function runListeners(result, emit, target, ...args) {
  const { context } = execution;
  if (result !== OWNER_RUNTIME) execution.context = IN_CALLBACK;
  try {
    return apply(emit, target, args);
  } finally {
    execution.context = context;
    if (result === LISTENER_RECORDED) addon.endCall();
  }
}

/**
 * The same, in a dispatch that the caller has just started.
 * @param {any} listeners
 * @param {Callback} emit
 * @param {unknown} target
 * @param {unknown[]} args
 */
function runDispatch(listeners, emit, target, ...args) {
  try {
    return runListeners(startListeners(listeners), emit, target, ...args);
  } finally {
    addon.endDispatch();
  }
}

/**
 * A socket's timer is reset for each request and rarely expires, so only its expiry is recorded.
 * @param {any} emitter
 */
function startSocketTimeout(emitter) {
  const key = getOwnPropertySymbols(emitter ?? {}).find(
    ({ description }) => description === "timeout",
  );
  const timer = key && emitter[key];
  const isExpiring =
    execution.context === TOP_LEVEL && timer?._idleNext === null && !timer._destroyed;
  return (
    isExpiring && addon.startSocketTimeout(readTimerClock() - timer._idleStart, timer._idleTimeout)
  );
}

/**
 * `process` also has events that are not I/O, such as "exit" and "unhandledRejection".
 * @param {unknown} type
 */
function isProcessIoEvent(type) {
  return typeof type === "string" && /^(SIG|message$|disconnect$)/.test(type);
}

/**
 * @param {any} prototype
 * @returns {Callback} an emit() that calls the one that `prototype` would otherwise have
 */
function createEmitWrapper(prototype) {
  const base = hasOwn(prototype, "emit") ? { emit: prototype.emit } : getPrototypeOf(prototype);
  return /** @this {any} */ function emit(type, ...args) {
    const original = base.emit;
    if (execution.context === IN_CALLBACK) return original.call(this, type, ...args);
    const listeners = this?._events?.[type];
    if (type === "timeout" && startSocketTimeout(this))
      return runDispatch(listeners, original, this, type, ...args);
    const isIo = listeners !== undefined && (this !== nodeProcess || isProcessIoEvent(type));
    const result = isIo ? startListeners(listeners) : OWNER_RUNTIME;
    if (result === OWNER_RUNTIME) return original.call(this, type, ...args);
    return runListeners(result, original, this, type, ...args);
  };
}

/** Marks a prototype whose instances have the wrapper, or need none. */
class CheckedPrototype extends PrivateFieldBase {
  #isChecked = true;

  /** @param {any} prototype */
  static has(prototype) {
    return prototype === null || #isChecked in prototype;
  }
}

/**
 * An object that has only copied EventEmitter's methods, as an Express application has, is no
 * instance of Node's classes.
 * @param {any} prototype
 */
function wrapNearestRuntimeClass(prototype) {
  if (CheckedPrototype.has(prototype) || !(prototype instanceof EventEmitter)) return;
  if (Object.isExtensible(prototype)) new CheckedPrototype(prototype);
  if (hasOwn(prototype, "constructor") && findOwner(prototype.constructor) === OWNER_RUNTIME)
    defineProperty(prototype, "emit", {
      value: createEmitWrapper(prototype),
      writable: true,
      enumerable: true,
      configurable: true,
    });
  else wrapNearestRuntimeClass(getPrototypeOf(prototype));
}

/** @param {Callback} original */
function wrapAddListener(original) {
  return /** @this {any} */ function (
    /** @type {unknown} */ type,
    /** @type {unknown} */ listener,
  ) {
    const prototype = this ? getPrototypeOf(this) : null;
    if (!CheckedPrototype.has(prototype) && findOwner(listener) !== OWNER_RUNTIME)
      wrapNearestRuntimeClass(prototype);
    return original.call(this, type, listener);
  };
}

/** @param {Callback} original */
function wrapSocketTimeout(original) {
  return /** @this {unknown} */ function () {
    return startSocketTimeout(this) ? runDispatch(undefined, original, this) : original.call(this);
  };
}

/** The address of a MessagePort's libuv handle, which a sender signals for each message. */
class PortHandle extends PrivateFieldBase {
  #address = 0;

  /** @param {any} port which is receiving a message */
  static getAddress(port) {
    if (!(#address in port)) new PortHandle(port);
    return (port.#address ||= addon.findRunningPort(port[TRANSFERRED_PORTS]?.length ?? 0));
  }
}

/** @param {any} listener the wrapper of `onmessage`, an object, or a function */
function unwrapPortListener(listener) {
  return listener?.handler ?? listener?.handleEvent ?? listener;
}

/** @param {Callback} original */
function wrapPortDispatch(original) {
  return /** @this {any} */ function (/** @type {unknown} */ _data, /** @type {unknown} */ type) {
    const isMessage = type === "message" && execution.context === TOP_LEVEL;
    if (!isMessage || !addon.startMessage(PortHandle.getAddress(this)))
      return apply(original, this, arguments);
    const listeners = getEventListeners(this, type).map(unwrapPortListener);
    return runDispatch(listeners, original, this, ...arguments);
  };
}

/** @param {Addon} loadedAddon */
function recordListeners(loadedAddon) {
  addon = loadedAddon;
  new CheckedPrototype(EventEmitter.prototype);
  patchFunction(EventEmitter.prototype, "addListener", wrapAddListener);
  patchFunction(EventEmitter.prototype, "prependListener", wrapAddListener);
  EventEmitter.prototype.on = EventEmitter.prototype.addListener;
  patchWhenLoaded("net", ({ Socket }) =>
    patchFunction(Socket.prototype, "_onTimeout", wrapSocketTimeout),
  );
  patchWhenLoaded("worker_threads", ({ MessagePort }) =>
    patchFunction(MessagePort.prototype, DISPATCH_EVENT, wrapPortDispatch),
  );
}

module.exports = { recordListeners };
