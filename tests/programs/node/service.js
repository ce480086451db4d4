// Runs until its input ends. Each input line names a function to call.
const { pbkdf2 } = require("node:crypto");
const { open, openSync } = require("node:fs");

function compute() {
  let value = 1;
  for (let i = 0; i < 5e7; i++) value = (value * 31 + i) | 0; // computes
  return value;
}

function fillPool() {
  for (let i = 0; i < 4; i++) open("pipe", "r", () => {}); // holds a worker until there is a writer
  pbkdf2("a", "b", 1, 8, "sha1", () => console.log("done"));
}

function freePool() {
  openSync("pipe", "w");
}

setInterval(() => {}, 20).unref();
process.stdin.on("data", function onLine(line) {
  ({ compute, fillPool, freePool })[String(line).trim()]();
});
process.stdin.on("end", () => process.kill(process.pid));
setImmediate(() => console.log("%d", process.pid));
