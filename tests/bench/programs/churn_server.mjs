// churn_server.mjs PORT: an HTTP server that continually creates new stacks, files and processes.
import { execFileSync } from "node:child_process";
import http from "node:http";

const callPaths = [
  (depth) => JSON.stringify([recurseRandomly(depth)]).length,
  (depth) => [depth].map((rest) => recurseRandomly(rest))[0],
  (depth) => "a-b".replace(/-/, () => recurseRandomly(depth)).length,
];

function recurseRandomly(depth) {
  if (depth > 0) return callPaths[Math.floor(Math.random() * callPaths.length)](depth - 1);
  return Array.from({ length: 200 }, Math.random).sort().length;
}

function blockLoop(ms) {
  for (const end = performance.now() + ms; performance.now() < end; ) recurseRandomly(12);
}

setInterval(() => blockLoop(10), 100);
setInterval(() => blockLoop(50), 3000);
setInterval(() => execFileSync("sleep", ["0.03"]), 5000);
http.createServer((request, response) => response.end("hello")).listen(process.argv[2], "127.0.0.1");
