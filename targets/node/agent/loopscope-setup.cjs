// Runs before the program, in each of its threads, with as few observable effects as possible.
"use strict";

const { hideOption, propagateOption } = require("./loopscope-options.cjs");

/**
 * @param {boolean} recordsReactions
 * @returns {Addon | undefined} undefined if it cannot be loaded, or no tracer is listening
 */
function loadAddon(recordsReactions) {
  const addon = { exports: /** @type {Addon} */ ({ recordsReactions }) };
  try {
    process.dlopen(addon, `${__dirname}/loopscope.node`);
  } catch {
    return undefined;
  }
  return "endCall" in addon.exports ? addon.exports : undefined;
}

/** @returns {string} the file that this thread runs, or "" if it has none */
function findMainFile() {
  try {
    const { isMainThread } = require("node:worker_threads");
    const isEval = isMainThread && process._eval !== undefined;
    return !isEval && process.argv[1]?.startsWith("/") ? require.resolve(process.argv[1]) : "";
  } catch {
    return "";
  }
}

function evictAgentModules() {
  for (const path of Object.keys(require.cache))
    if (path.startsWith(`${__dirname}/loopscope`)) delete require.cache[path];
}

/**
 * @param {string} preloadPath the file that NODE_OPTIONS named
 * @param {(addon: Addon) => void} [recordReactions]
 */
function installAgent(preloadPath, recordReactions) {
  const installedMarker = Symbol.for("loopscope");
  const option = hideOption(preloadPath);
  const addon = installedMarker in process.nextTick ? undefined : loadAddon(!!recordReactions);
  if (addon) {
    require("./loopscope-callbacks.cjs").recordCallbacks(addon);
    propagateOption(option);
    Object.defineProperty(process.nextTick, installedMarker, {});
    if (process.env.VITEST) require("./loopscope-vitest.cjs").inlineVitestMaps();
    recordReactions?.(addon);
    require("./loopscope-modules.cjs").startMainScript(addon, findMainFile());
  }
  evictAgentModules();
}

module.exports = { installAgent };
