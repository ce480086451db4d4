// What is running on this thread, and whose it is, as far as the preload's wrappers can tell.
"use strict";

const { PrivateFieldBase } = require("./loopscope-patch.cjs");

const { isExtensible } = Object;

/** Node's own code, called from the loop; or the main script, or a promise reaction. */
const TOP_LEVEL = 0;
const INTERNAL_TICK = 1;
/** A callback of the program, so whatever it calls is not called by the loop. */
const IN_CALLBACK = 2;

const execution = {
  context: TOP_LEVEL,
  /** Shared with the addon: whether the running call may still get a function's name. */
  isUnnamed: new Uint8Array(1),
};

// As in `enum function_owner`
const OWNER_UNKNOWN = 0;
const OWNER_RUNTIME = 1;
const OWNER_PACKAGE = 2;

/** Caches the addon's answer for a function. A WeakMap is much slower. */
class FunctionOwner extends PrivateFieldBase {
  #owner = OWNER_UNKNOWN;

  /** @param {Callback} callback */
  static get(callback) {
    return #owner in callback ? callback.#owner : OWNER_UNKNOWN;
  }

  /**
   * @param {Callback} callback
   * @param {number} owner
   */
  static set(callback, owner) {
    if (!(#owner in callback) && isExtensible(callback)) new FunctionOwner(callback).#owner = owner;
  }
}

module.exports = {
  execution,
  FunctionOwner,
  IN_CALLBACK,
  INTERNAL_TICK,
  OWNER_PACKAGE,
  OWNER_RUNTIME,
  OWNER_UNKNOWN,
  TOP_LEVEL,
};
