// Gives I/O operations their callback's name and their parent. The addon records the completions.
"use strict";

const { execution, FunctionOwner, IN_CALLBACK, OWNER_RUNTIME } = require("./loopscope-context.cjs");
const { detectModuleStart } = require("./loopscope-modules.cjs");
const { getBinding, patchFunction, patchWhenLoaded } = require("./loopscope-patch.cjs");

const { apply } = Reflect;
const NO_SLOT = 0;

/** @type {Addon} */
let addon;

/**
 * @param {Slot} scheduledSlot
 * @param {Callback} callback
 */
function wrapCallback(scheduledSlot, callback) {
  let slot = scheduledSlot;
  /** @this {unknown} */
  function runIoCallback() {
    const { context } = execution;
    if (context === IN_CALLBACK) addon.cancelCall(slot);
    const isRecorded = context !== IN_CALLBACK && addon.startIo(slot, context);
    slot = NO_SLOT;
    execution.context = IN_CALLBACK;
    try {
      return apply(callback, this, arguments);
    } finally {
      execution.context = context;
      if (isRecorded) addon.endCall();
    }
  }
  FunctionOwner.set(runIoCallback, OWNER_RUNTIME); // Node may pass it to another wrapped function
  return runIoCallback;
}

/** @param {Callback} original a function whose last function argument is its callback */
function wrapOperation(original) {
  return /** @this {unknown} */ function (/** @type {any[]} */ ...args) {
    let index = args.length - 1;
    while (index >= 0 && typeof args[index] !== "function") index--;
    if (index < 0 || FunctionOwner.get(args[index]) === OWNER_RUNTIME)
      return apply(original, this, args);
    detectModuleStart();
    const slot = addon.scheduleIo(args[index]);
    if (slot === NO_SLOT) return apply(original, this, args);
    args[index] = wrapCallback(slot, args[index]);
    try {
      return apply(original, this, args);
    } catch (error) {
      addon.cancelCall(slot);
      throw error;
    }
  };
}

/**
 * Wraps each function of `exports` that has a synchronous form, and those in `otherNames`.
 * @param {any} exports
 * @param {string[]} otherNames
 */
function patchOperations(exports, otherNames = []) {
  for (const name of Object.keys(exports))
    if (`${name}Sync` in exports || otherNames.includes(name))
      patchFunction(exports, name, wrapOperation);
}

/** @param {any} owner */
function patchLookups(owner) {
  for (const name of Object.keys(owner))
    if (/^(lookup|resolve|reverse)/.test(name)) patchFunction(owner, name, wrapOperation);
}

/**
 * @param {() => void} hookHandle
 * @returns {(original: Callback) => Callback} a wrapper for a method of a native handle
 */
function createHandleWrapper(hookHandle) {
  return (original) =>
    function () {
      const result = apply(original, this, arguments);
      detectModuleStart();
      hookHandle();
      return result;
    };
}

function patchHandles() {
  const tcp = getBinding("tcp_wrap").TCP?.prototype;
  const pipe = getBinding("pipe_wrap").Pipe?.prototype;
  const stream = tcp && Object.getPrototypeOf(tcp);
  const wrapWatcher = createHandleWrapper(addon.hookWatcher);
  for (const name of ["listen", "connect", "connect6"])
    for (const prototype of [tcp, pipe]) patchFunction(prototype, name, wrapWatcher);
  patchFunction(stream, "readStart", wrapWatcher);
  patchFunction(getBinding("udp_wrap").UDP?.prototype, "recvStart", wrapWatcher);
  patchFunction(
    getBinding("process_wrap").Process?.prototype,
    "spawn",
    createHandleWrapper(addon.hookProcess),
  );
  patchFunction(
    stream && Object.getPrototypeOf(stream),
    "close",
    createHandleWrapper(addon.hookClose),
  );
}

/** @param {Addon} loadedAddon */
function recordIo(loadedAddon) {
  addon = loadedAddon;
  patchHandles();
  patchWhenLoaded("fs", (fs) => {
    patchFunction(fs.realpath, "native", wrapOperation);
    patchOperations(fs);
  });
  patchWhenLoaded("zlib", patchOperations);
  patchWhenLoaded("crypto", (crypto) =>
    patchOperations(crypto, [
      "randomBytes",
      "randomInt",
      "sign",
      "verify",
      "diffieHellman",
      "encapsulate",
      "decapsulate",
    ]),
  );
  patchWhenLoaded("dns", (dns) => [dns, dns.Resolver.prototype].forEach(patchLookups));
  patchWhenLoaded("child_process", (childProcess) => {
    for (const name of ["exec", "execFile"]) patchFunction(childProcess, name, wrapOperation);
  });
}

module.exports = { recordIo };
