// Starts the calls of the main script. The first starts with the preload. Node evaluates an ES
// module later, inside a microtask, so that gets a call of its own.
"use strict";

// The program may replace any of these.
const ErrorClass = /** @type {any} */ (Error);
const { captureStackTrace } = ErrorClass;
const { set } = Reflect;

const MAX_STACK_FRAMES = 64;
const MODULE_EVALUATION = /at ModuleJob(Sync)?\.run /;
const ENTRY_POINT_LOADER = /node:internal\/modules\/run_main:/;

/** @type {Addon} */
let addon;
let mainFile = "";
let hasStartedModule = false;

/** Each stack capture takes some microseconds, and most programs are not ES modules. */
let remainingModuleChecks = 32;

/** @returns {string} the current stack with its async frames, or "" if `Error` is frozen */
function captureStackText() {
  const { prepareStackTrace, stackTraceLimit } = ErrorClass;
  const holder = { stack: "" };
  if (!set(ErrorClass, "stackTraceLimit", MAX_STACK_FRAMES)) return "";
  set(ErrorClass, "prepareStackTrace", undefined);
  captureStackTrace(holder);
  const { stack } = holder;
  set(ErrorClass, "prepareStackTrace", prepareStackTrace);
  ErrorClass.stackTraceLimit = stackTraceLimit;
  return stack;
}

/** @param {boolean} acceptsDynamicImport */
function startCallIfInModule(acceptsDynamicImport) {
  const stack = captureStackText();
  if (!MODULE_EVALUATION.test(stack)) return;
  if (!acceptsDynamicImport && !ENTRY_POINT_LOADER.test(stack)) return;
  hasStartedModule = true;
  addon.startTopLevel(mainFile);
}

/**
 * Node has no hook for the start of a module, so its call starts when it first schedules a callback.
 * If Node read the module's files synchronously, the call of the preload is still running then.
 */
function detectModuleStart() {
  if (remainingModuleChecks === 0) return;
  const isInCall = addon.isInCall();
  if (isInCall && (hasStartedModule || process.mainModule)) return;
  remainingModuleChecks--;
  startCallIfInModule(!isInCall);
}

/**
 * @param {Addon} loadedAddon
 * @param {string} file the main script
 */
function startMainScript(loadedAddon, file) {
  addon = loadedAddon;
  mainFile = file;
  addon.startTopLevel(file);
}

module.exports = { detectModuleStart, startCallIfInModule, startMainScript };
