// Decides whether to record this process. Any version of Node may load it, so it is ES5.
"use strict";

// There is no maximum: if a later Node lacks a symbol, the addon does not load.
var MIN_NODE_MAJOR = 20;

/**
 * @param {string} preloadPath the file that NODE_OPTIONS named
 * @param {boolean} recordsPromises
 */
exports.startAgent = function (preloadPath, recordsPromises) {
  var versions = process.versions;
  if (parseInt(versions.node, 10) < MIN_NODE_MAJOR || versions.bun || versions.deno) return;
  require("./loopscope-setup.cjs").installAgent(
    preloadPath,
    recordsPromises ? require("./loopscope-reactions.cjs").recordReactions : undefined
  );
};
