// Schedules, runs and clears callbacks by the hundred thousand, and fails if the heap keeps them.
async function measureHeapAfterRound() {
  for (let i = 0; i < 20000; i++) {
    clearTimeout(+setTimeout(() => {}, 1000));
    setInterval(() => {}, 1000).close();
    clearImmediate(setImmediate(() => {}));
    await new Promise((resolve) => process.nextTick(resolve));
    await i;
  }
  await new Promise((resolve) => setTimeout(resolve, 1));
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

async function main() {
  const before = await measureHeapAfterRound();
  await measureHeapAfterRound();
  process.exitCode = (await measureHeapAfterRound()) - before > 1e6 ? 1 : 0;
}
main();
