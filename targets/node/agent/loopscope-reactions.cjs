// Records promise reactions. V8 creates a promise for each `then` and `await`, and passes it to the
// `init` hook with its parent. Its reaction is scheduled when the parent has settled, and runs
// between the `before` and `after` hooks. So does the thenable job of a promise that was resolved
// with another, which no hook announces.
//
// A reaction needs both its `then` and the settlement of its parent, and a trace has only the later
// as its parent call. If another timing could swap the two, the reaction is marked as a join.
"use strict";

const { promiseHooks } = require("node:v8");
const { startCallIfInModule } = require("./loopscope-modules.cjs");
const { PrivateFieldBase } = require("./loopscope-patch.cjs");

// The program may replace any of these.
const { getPrototypeOf } = Reflect;
const { prototype: promisePrototype } = Promise;

const NO_SLOT = 0;
const NO_SITE = -1;
const UNKNOWN_SITE = 0;
const SITE_IS_AWAIT = 1;
const SITE_IS_COMBINATOR = 2;
const SITE_IS_JOIN = 4;
const ANY_DRAIN = -1;

/** @type {Addon} */
let addon;
/** @type {Int32Array} */
let drainNumber;
let isInModuleLoader = false;

/** @type {PromiseState | undefined} the promise whose job is running, if nothing scheduled it */
let unscheduledState;

/** The site of the running reaction, if the value that it returns resolves its promise. */
let resolvingSite = NO_SITE;

class PromiseState {
  /** Of the reaction that has yet to run. If there is none, `slot` is that of a thenable job. */
  site = NO_SITE;
  slot = NO_SLOT;
  isSettled = false;
  /** The drain that created it. If that also settled it, no other drain can find it pending. */
  drain = drainNumber[0];
  /** @type {PromiseState | undefined} the newest of the promises that wait for this one */
  waiter;
  /** @type {PromiseState | undefined} the next older promise with the same parent */
  sibling;
  /** @type {object | undefined} the promise that this one waits for */
  parent;
}

/** Each field that is added to a promise may reallocate its properties, so it gets only one. */
class TracedPromise extends PrivateFieldBase {
  #state = new PromiseState();

  /** @param {any} promise */
  static getState(promise) {
    return #state in promise ? promise.#state : undefined;
  }

  /**
   * Returns undefined if `promise` has one. A test for a missing private field would be slower.
   * @param {any} promise
   */
  static addState(promise) {
    try {
      return new TracedPromise(promise).#state;
    } catch {
      return undefined;
    }
  }
}
const { addState, getState } = TracedPromise;

/**
 * @param {PromiseState} state
 * @param {object} parent
 * @param {ReactionSite} site
 */
function subscribe(state, parent, site) {
  const parentState = getState(parent);
  const isOrdered = parentState?.drain === ANY_DRAIN || parentState?.drain === state.drain;
  state.site = isOrdered ? site : site | SITE_IS_JOIN;
  state.parent = parent;
  if (parentState === undefined) return;
  if (parentState.isSettled) {
    state.slot = addon.scheduleReaction(site);
  } else {
    state.sibling = parentState.waiter;
    parentState.waiter = state;
  }
}

/** @param {PromiseState} state */
function unsubscribe(state) {
  const parentState = state.parent === undefined ? undefined : getState(state.parent);
  if (parentState?.waiter === state) parentState.waiter = state.sibling;
  state.site = NO_SITE;
  state.parent = state.sibling = undefined;
}

/**
 * To await a value that is not a native promise, V8 wraps it in a child of the async function's own
 * promise. The wrapper looks like the promise of an `await`, but only it gets a child.
 * @param {PromiseState} state
 * @param {object} parent
 * @returns {boolean} whether `parent` is a wrapper
 */
function subscribeToWrapper(state, parent) {
  const wrapper = getState(parent);
  if (wrapper === undefined || wrapper.site === NO_SITE || (wrapper.site & SITE_IS_AWAIT) === 0)
    return false;
  const site = wrapper.site & ~SITE_IS_JOIN;
  unsubscribe(wrapper);
  if (!wrapper.isSettled) wrapper.slot = addon.scheduleThenableJob(site);
  subscribe(state, parent, site);
  return true;
}

/**
 * The addon finds this function's frame by its arguments, so they must not be reassigned.
 * @param {object} promise
 * @param {object | undefined} parent
 */
function onInit(promise, parent) {
  const state = addState(promise);
  if (state === undefined) return;
  if (parent !== undefined) {
    if (!subscribeToWrapper(state, parent))
      subscribe(state, parent, addon.findReactionSite(promise, parent));
  } else if (getPrototypeOf(promise) !== promisePrototype) {
    const receiver = addon.findThenReceiver(promise, parent);
    if (receiver) subscribe(state, receiver, addon.findReactionSite(promise, parent));
  } else if (isInModuleLoader && addon.isModuleEvaluation(promise, parent)) {
    isInModuleLoader = false;
    startCallIfInModule(false);
  }
}

/**
 * Any input of a combinator may be the one that settles it. `for await` over a synchronous iterable
 * waits for each element without a hook, and settles `parent` in an unscheduled job.
 * @param {PromiseState} waiter
 * @param {PromiseState} parent
 */
function scheduleWaiter(waiter, parent) {
  const isLateInput = (waiter.site & SITE_IS_COMBINATOR) !== 0 && waiter.drain !== drainNumber[0];
  if (isLateInput || parent === unscheduledState) waiter.site |= SITE_IS_JOIN;
  waiter.slot = addon.scheduleReaction(waiter.site);
}

/**
 * Schedules them in V8's order, the oldest first, and unlinks them so that none retains another.
 * @param {PromiseState} state
 */
function scheduleWaiters(state) {
  let oldest;
  for (let waiter = state.waiter, older; waiter !== undefined; waiter = older) {
    older = waiter.sibling;
    waiter.sibling = oldest;
    oldest = waiter;
  }
  state.waiter = undefined;
  for (let waiter = oldest, newer; waiter !== undefined; waiter = newer) {
    newer = waiter.sibling;
    waiter.sibling = undefined;
    if (waiter.site !== NO_SITE && !waiter.isSettled) scheduleWaiter(waiter, state);
  }
}

/** @param {object} promise */
function onSettled(promise) {
  const state = getState(promise);
  if (state === undefined) return;
  state.isSettled = true;
  if (state.drain === drainNumber[0]) state.drain = ANY_DRAIN;
  if (state.slot !== NO_SLOT) addon.cancelCall(state.slot);
  state.slot = NO_SLOT;
  // Without the addon's flag, a wrapper shows itself by settling before its parent.
  if ((state.site & ~SITE_IS_JOIN) === UNKNOWN_SITE) unsubscribe(state);
  if (state.waiter !== undefined) scheduleWaiters(state);
}

/** @param {PromiseState} state */
function startReaction(state) {
  const { site } = state;
  isInModuleLoader = addon.startReaction(state.slot, site, state.parent) === 1;
  if ((site & SITE_IS_JOIN) !== 0) drainNumber[0]++; // under another timing, it is in another
  if ((site & SITE_IS_AWAIT) === 0) resolvingSite = site;
  unsubscribe(state);
}

/** @param {object} promise */
function onBefore(promise) {
  const state = getState(promise);
  if (state === undefined || (state.site === NO_SITE && state.slot === NO_SLOT)) {
    unscheduledState = state;
    addon.startReaction(NO_SLOT, UNKNOWN_SITE, undefined);
    return;
  }
  if (state.site === NO_SITE) addon.startCall(state.slot);
  else startReaction(state);
  state.slot = NO_SLOT;
}

/** @param {object} promise */
function onAfter(promise) {
  const state = resolvingSite === NO_SITE ? undefined : getState(promise);
  if (state?.isSettled === false) state.slot = addon.scheduleThenableJob(resolvingSite);
  resolvingSite = NO_SITE;
  unscheduledState = undefined;
  isInModuleLoader = false;
  addon.endCall();
}

/** Shows the addon a `then` with known arguments. Its promise never settles, so nothing runs. */
function verifyFrameLayout() {
  const first = () => {};
  const second = () => {};
  const probe = () => void pending.then(first, second);
  const pending = new Promise(first);
  const removeHook = promiseHooks.onInit((/** @type {any} */ promise, /** @type {any} */ parent) =>
    addon.verifyFrames(promise, parent, probe, first, second),
  );
  probe();
  removeHook();
}

/** @param {Addon} loadedAddon */
function recordReactions(loadedAddon) {
  if (!("startReaction" in loadedAddon)) return;
  addon = { ...loadedAddon }; // the original is a dictionary, in which each lookup is slow
  drainNumber = addon.drainNumber;
  verifyFrameLayout();
  promiseHooks.createHook({ init: onInit, settled: onSettled, before: onBefore, after: onAfter });
}

module.exports = { recordReactions };
