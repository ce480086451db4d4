// Vitest 5 keeps each module's source map beside its code, and inlines it only for a debugger. This
// adds the same comment, so that the map is part of the script, where the tracer looks for it.
"use strict";

const { Buffer } = require("node:buffer");
const vm = require("node:vm");
const { patchFunction } = require("./loopscope-patch.cjs");

const { apply, construct } = Reflect;

const WORKER_STATE = "__vitest_worker__";

/** @type {WeakRef<any>[]} the contexts that were created since the last one that ran tests */
let contexts = [];

/** Each test file of a `vm` pool gets a new context, and a test can create more. */
function findWorkerState() {
  for (let index = contexts.length - 1; index >= 0; index--) {
    const state = contexts[index].deref()?.[WORKER_STATE];
    if (!state) continue;
    contexts = [contexts[index]];
    return state;
  }
  return Reflect.get(globalThis, WORKER_STATE);
}

/**
 * @param {any[]} args the code and the options of a script
 * @returns {any[]} the same, with an inline map if the code is that of one of Vitest's modules
 */
function appendInlineMap(args) {
  const [code, options, ...rest] = args;
  if (typeof code !== "string" || typeof options?.filename !== "string") return args;
  const meta = findWorkerState()?.evaluatedModules?.getModuleById?.(options.filename)?.meta;
  if (typeof meta?.sourceMap !== "string" || !code.includes(meta.code)) return args;
  const url = `data:application/json;base64,${Buffer.from(meta.sourceMap).toString("base64")}`;
  return [`${code}\n//# sourceMappingURL=${url}`, options, ...rest];
}

/** Vitest starts the workers of its `vm` pools with an option that they need. */
function patchContextScripts() {
  if (!process.execArgv.includes("--experimental-vm-modules")) return;
  patchFunction(vm, "createContext", (original) => {
    return function (...args) {
      const context = apply(original, this, args);
      contexts.push(new WeakRef(context));
      return context;
    };
  });
  vm.Script = new Proxy(vm.Script, {
    construct: (target, args, newTarget) => construct(target, appendInlineMap(args), newTarget),
  });
}

function inlineVitestMaps() {
  patchFunction(vm, "runInThisContext", (original) => {
    return function (...args) {
      return apply(original, this, appendInlineMap(args));
    };
  });
  patchContextScripts();
}

module.exports = { inlineVitestMaps };
