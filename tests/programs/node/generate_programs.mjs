// Usage: node generate_programs.mjs SEED COUNT
// Writes random programs as NNN.cjs and NNN.mjs. Each callback and each `await` has a line of its own,
// and prints NAME:LINE as it runs. A program's argument seeds its timing, but changes nothing else.
import { writeFileSync } from "node:fs";

const MAX_DEPTH = 3;
const MAX_CALLBACKS = 24;

const PRELUDE = `
const fs = process.getBuiltinModule("node:fs");
let timingState = Number(process.argv[2]);
let order = "";
function drawBelow(limit) {
  timingState = (Math.imul(timingState, 1103515245) + 12345) >>> 0;
  return (timingState >>> 16) % limit;
}
function logCall(label) {
  order += label + ",";
  if (drawBelow(4) === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, drawBelow(5));
}
async function* generateValues(value) { yield value; }
async function returnPromise(promise) { return promise; }
const sleep = (delayMs) => new Promise((resolve) => setTimeout(resolve, delayMs));
const waitForCheck = () => new Promise((resolve) => setImmediate(resolve));
const shared = [sleep(2), waitForCheck(), Promise.resolve(), fs.promises.access(".")];
process.on("exit", () => fs.writeSync(1, order + "\\n"));`;

let randomState = 0;
let callbackCount = 0;

/** @param {number} limit */
function drawBelow(limit) {
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
  return (randomState >>> 12) % limit;
}

/** @template T @param {T[]} choices */
function choose(choices) {
  return choices[drawBelow(choices.length)];
}

/** Returns an expression for a promise that is fulfilled. @param {number} depth @returns {string} */
function generatePromise(depth = 0) {
  const simple = [
    () => "Promise.resolve()",
    () => "Promise.resolve()",
    () => `sleep(${drawBelow(4)})`,
    () => "waitForCheck()",
    () => `shared[${drawBelow(4)}]`,
    () => "Promise.resolve({ then(resolve) { resolve(); } })",
  ];
  const compound = [
    () => `returnPromise(${generatePromise(1)})`,
    () => {
      const combinator = choose(["all", "allSettled", "any", "race"]);
      return `Promise.${combinator}([${generatePromise(1)}, ${generatePromise(1)}])`;
    },
  ];
  return choose(depth === 0 ? [...simple, ...compound] : simple)();
}

/** `@LINE` is replaced when the program is complete. @param {string} name */
function generateLog(name) {
  return `logCall("${name}:@LINE");`;
}

/** @param {number} depth @param {string} ending */
function generateCallback(depth, ending = "") {
  const name = `f${callbackCount++}`;
  return `\nfunction ${name}() { ${generateLog(name)}${generateBody(depth + 1)}${ending}}`;
}

/** @param {string} name @param {number} depth */
function generateAwait(name, depth) {
  const log = generateLog(name);
  callbackCount++;
  const statement = choose([
    () => `await 0; ${log}`,
    () => `await ${generatePromise()}; ${log}`,
    () => `await ${generatePromise()}; ${log}`,
    () => `await { then(resolve) { resolve(); } }; ${log}`,
    () => `try { await Promise.reject(); } catch { ${log} }`,
    () => `for await (const _ of generateValues(${generatePromise()})) { ${log} } ${log}`,
    () => `for await (const _ of [${generatePromise()}]) { ${log} } ${log}`,
  ])();
  return `\n${statement}${generateBody(depth + 1)}`;
}

/** @param {number} depth */
function generateAsyncCall(depth) {
  const name = `f${callbackCount++}`;
  const awaits = Array.from({ length: 1 + drawBelow(2) }, () => generateAwait(name, depth));
  return `(async function ${name}() {${awaits.join("")}})()`;
}

/** @type {((depth: number) => string)[]} */
const STEPS = [
  (depth) => `setTimeout(${generateCallback(depth)}, ${drawBelow(4)})`,
  (depth) => `setImmediate(${generateCallback(depth)})`,
  (depth) => `fs.${choose(["stat", "readFile"])}(process.argv[1], ${generateCallback(depth)})`,
  (depth) => `process.nextTick(${generateCallback(depth)})`,
  (depth) => `queueMicrotask(${generateCallback(depth)})`,
  (depth) => `${generatePromise()}.then(${generateCallback(depth)})`,
  (depth) => `${generatePromise()}.finally(${generateCallback(depth)})`,
  (depth) =>
    `${generatePromise()}.then(${generateCallback(depth, `return ${generatePromise()};`)})` +
    `.catch(function f() {}).then(${generateCallback(depth)})`,
  (depth) =>
    `${generatePromise()}.then(() => { throw 0; }).then(function f() {}, ${generateCallback(depth)})`,
  generateAsyncCall,
  generateAsyncCall,
];

/** @param {number} depth @returns {string} */
function generateBody(depth) {
  let body = "";
  for (let count = depth === 0 ? 3 + drawBelow(3) : drawBelow(4); count > 0; count--)
    if (depth === 0 || (depth < MAX_DEPTH && callbackCount < MAX_CALLBACKS))
      body += `\n${choose(STEPS)(depth)};`;
  return body;
}

/** @param {string} path @param {string} source */
function writeProgram(path, source) {
  const lines = source.split("\n").map((line, index) => line.replaceAll("@LINE", `${index + 1}`));
  writeFileSync(path, lines.join("\n"));
}

for (let index = 0; index < Number(process.argv[3]); index++) {
  randomState = Math.imul(Number(process.argv[2]), 0x9e3779b1) + Math.imul(index, 0x85ebca6b);
  callbackCount = 0;
  const source = `${PRELUDE}${generateBody(0)}\nif (drawBelow(2)) for (const endMs = Date.now() + 2; Date.now() < endMs;);`;
  const name = `${index}`.padStart(3, "0");
  writeProgram(`${name}.cjs`, source);
  callbackCount = MAX_CALLBACKS - 4;
  writeProgram(`${name}.mjs`, source + generateAwait("(top level)", 0));
}
