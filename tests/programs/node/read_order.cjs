// Schedules timers and immediates from a file system callback, directly and through promises.
const fs = require("node:fs");
const timers = require("node:timers/promises");

async function awaitTimer() {
  await timers.setTimeout(0);
}

async function awaitImmediate() {
  await timers.setImmediate();
}

fs.readFile(__filename, function onRead() {
  setTimeout(function onTimeout() {}, 0);
  setImmediate(function onImmediate() {});
  awaitTimer();
  awaitImmediate();
});
