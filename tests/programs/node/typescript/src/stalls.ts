// Three ways to block the loop. Types, comments and non-ASCII text shift the generated positions.

export interface Options {
  durationMs: number;
  label?: "é" | "😀";
}

type Blocker = (options: Options) => string;

const cell = new Int32Array(new SharedArrayBuffer(4));

export function computeTotal({ durationMs }: Options): number {
  let total = "😀".length;
  const iterationCount: number = durationMs * 3e5;
  for (let i = 0; i < iterationCount; i++) total = (total * 31 + i) | 0; // computing
  return total;
}

export const waitForLock: Blocker = (options: Options): string => {
  const label = options.label ?? "é";

  return label + Atomics.wait(cell as Int32Array, 0, 0, options.durationMs); // waiting
};

export class Ledger<Entry> {
  private readonly entries: Entry[] = [];

  async settle(options: Options): Promise<number> {
    await Promise.resolve();
    Atomics.wait(cell, 0, 0, options.durationMs); // settling
    return this.entries.length;
  }
}
