// With an argument, it prints a line and starts at its first input, so that a tracer can attach.
import { results, runStalls } from "./run.ts";

if (process.argv[2]) {
  process.stdin.once("data", () => runStalls(() => console.log(results.length)));
  console.log("ready");
} else {
  runStalls(() => process.exit(results.length - 2));
}
