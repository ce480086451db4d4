// Removes the preload's --require from the NODE_OPTIONS that the program sees, and restores it for
// the processes and workers that the program starts.
"use strict";

const { getBinding, patchFunction } = require("./loopscope-patch.cjs");

const OPTIONS_PREFIX = "NODE_OPTIONS=";

/** Without eBPF, this variable gives a child process the tracer's socket address. */
const SOCKET_PREFIX = "LOOPSCOPE_INBOX=";
const socketName = process.env.LOOPSCOPE_INBOX;

/**
 * @param {string} preloadPath
 * @returns {string} the option, quoted as the tracer quotes it in NODE_OPTIONS
 */
function hideOption(preloadPath) {
  const quotedPath = `"${preloadPath.replace(/["\\]/g, "\\$&")}"`;
  const option = `--require ${/[ "\\]/.test(preloadPath) ? quotedPath : preloadPath}`;
  const options = process.env.NODE_OPTIONS;
  if (options === option) delete process.env.NODE_OPTIONS;
  else if (options?.includes(option))
    process.env.NODE_OPTIONS = options.replace(`${option} `, "").replace(option, "");
  return option;
}

/**
 * @param {string} option
 * @param {string | undefined} otherOptions
 */
function prependOption(option, otherOptions) {
  return otherOptions === undefined ? option : `${option} ${otherOptions}`;
}

/**
 * Node exits if it has no permission to read a preload. An environment without PATH was built
 * deliberately, so it gets the option only if the child is Node, which removes it again.
 * @param {SpawnOptions} spawn
 * @param {string} otherOptions
 */
function canPassOption({ file, args = [], envPairs = [], uid }, otherOptions) {
  return (
    (uid ?? undefined) === undefined &&
    ![otherOptions, ...args].some((arg) => /--(experimental-)?permission/.test(arg)) &&
    (file === process.execPath || envPairs.some((pair) => pair.startsWith("PATH=")))
  );
}

/**
 * @param {string} option
 * @returns {(original: Callback) => Callback}
 */
function createSpawnWrapper(option) {
  const { geteuid } = process;
  const initialUid = geteuid();
  return (original) =>
    function (/** @type {SpawnOptions} */ spawn) {
      const pairs = spawn?.envPairs;
      if (Array.isArray(pairs) && geteuid() === initialUid) {
        const index = pairs.findIndex((pair) => pair.startsWith(OPTIONS_PREFIX));
        const otherOptions = pairs[index]?.slice(OPTIONS_PREFIX.length);
        if (canPassOption(spawn, otherOptions ?? "")) {
          pairs[index < 0 ? pairs.length : index] =
            OPTIONS_PREFIX + prependOption(option, otherOptions);
          if (socketName && !pairs.some((pair) => pair.startsWith(SOCKET_PREFIX)))
            pairs.push(SOCKET_PREFIX + socketName);
        }
      }
      return Reflect.apply(original, this, arguments);
    };
}

/**
 * A worker inherits its parent's preloads, unless it is given an environment or options.
 * @param {string} option
 * @param {any} workerOptions
 */
function addOptionToWorker(option, workerOptions) {
  const env = workerOptions?.env ?? (workerOptions?.execArgv ? process.env : undefined);
  if (typeof env !== "object") return workerOptions;
  const NODE_OPTIONS = prependOption(option, env.NODE_OPTIONS);
  return { __proto__: workerOptions, env: { ...env, NODE_OPTIONS } };
}

/** @param {string} option */
function propagateOption(option) {
  const wrapSpawn = createSpawnWrapper(option);
  patchFunction(require("node:child_process").ChildProcess.prototype, "spawn", wrapSpawn);
  patchFunction(getBinding("spawn_sync"), "spawn", wrapSpawn);
  const threads = require("node:worker_threads");
  threads.Worker = threads.Worker.prototype.constructor = new Proxy(threads.Worker, {
    construct: (Worker, [file, workerOptions], target) =>
      Reflect.construct(Worker, [file, addOptionToWorker(option, workerOptions)], target),
  });
}

module.exports = { hideOption, propagateOption };
