// Patches Node's functions and objects without a change that the program can observe.
"use strict";

/**
 * Replaces a function with one that has the same name, length and other properties.
 * @param {any} owner
 * @param {string | symbol} key
 * @param {(original: Callback) => Callback} wrap
 */
function patchFunction(owner, key, wrap) {
  const original = owner?.[key];
  if (typeof original !== "function") return;
  const wrapper = Object.defineProperties(wrap(original), getOwnProperties(original));
  Reflect.set(owner, key, wrapper);
  if (Reflect.get(globalThis, key) === original) Reflect.set(globalThis, key, wrapper);
}

/** @param {Callback} original */
function getOwnProperties(original) {
  const properties = Object.getOwnPropertyDescriptors(original);
  delete properties.prototype;
  return properties;
}

/**
 * Returns one of Node's native modules, and suppresses the deprecation warning.
 * @param {string} name
 * @returns {any}
 */
function getBinding(name) {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return process.binding(name);
  } catch {
    return {};
  } finally {
    process.emitWarning = emitWarning;
  }
}

const loadBuiltin = process.getBuiltinModule ?? require;

/** @type {Map<unknown, () => void>} by the module's entry in process.moduleLoadList */
const pendingPatches = new Map();

/** Node appends to that list after it has run a module, and before anything can import it. */
const moduleListPrototype = new Proxy(Array.prototype, {
  set(target, index, entry, list) {
    const isSet = Reflect.set(target, index, entry, list);
    pendingPatches.get(entry)?.();
    return isSet;
  },
});

/**
 * Patches a built-in module without loading it, which would take milliseconds for each.
 * @param {string} id
 * @param {(exports: any) => void} patch
 */
function patchWhenLoaded(id, patch) {
  const entry = `NativeModule ${id}`;
  const applyPatch = () => patch(loadBuiltin(`node:${id}`));
  if (process.moduleLoadList.includes(entry)) return applyPatch();
  pendingPatches.set(entry, applyPatch);
  Reflect.setPrototypeOf(process.moduleLoadList, moduleListPrototype);
}

/** `new Subclass(object)` adds the subclass's private fields to `object`. */
class PrivateFieldBase {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

module.exports = { getBinding, patchFunction, patchWhenLoaded, PrivateFieldBase };
