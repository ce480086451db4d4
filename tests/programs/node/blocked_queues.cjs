// A timer, a file system request and an immediate, which all wait for the main script.
const fs = require("node:fs");

setTimeout(function onTimeout() { console.log("onTimeout"); }, 0);
fs.stat(__filename, function onStat() { console.log("onStat"); });
for (const endMs = Date.now() + 200; Date.now() < endMs; );
setImmediate(function onImmediate() { console.log("onImmediate"); });
