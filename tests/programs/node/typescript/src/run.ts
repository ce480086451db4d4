import { computeTotal, Ledger, waitForLock } from "./stalls.ts";
import type { Options } from "./stalls.ts";

const options: Options = { durationMs: 80 };
export const results: unknown[] = [];

/** Runs each stall in a timer of its own. */
export function runStalls(onEnd: () => void): void {
  function onFirstTimer(): void {
    results.push(computeTotal(options));
    setTimeout(() => { // second timer
      results.push(waitForLock(options));
      setTimeout(() => new Ledger<string>().settle(options).then(onEnd), 5); // third timer
    }, 5);
  }
  setTimeout(onFirstTimer, 5);
}
