// map_stack.mjs SCRIPT OFFSET...
// The job of map_stack.c with @jridgewell/trace-mapping. Only reading and searching the map is timed.
import { readFileSync } from "node:fs";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";

const [script, ...offsets] = process.argv.slice(2);
const code = readFileSync(script, "latin1");
const generatedPositions = offsets.map((offset) => {
  const lines = code.slice(0, Number(offset)).split("\n");
  return { line: lines.length, column: lines.at(-1).length };
});

const startNs = process.hrtime.bigint();
const map = new TraceMap(readFileSync(`${script}.map`, "utf8"), script);
const originals = generatedPositions.map((position) => originalPositionFor(map, position));
const elapsedNs = Number(process.hrtime.bigint() - startNs);

const positions = originals.map(({ source, line, column }) => [source, line, column + 1]);
console.log(JSON.stringify({ elapsed_ns: elapsedNs, positions }));
