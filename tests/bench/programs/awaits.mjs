// awaits.mjs COUNT: times a loop of awaits, after a warm-up of the same length.
const count = Number(process.argv[2]);

async function awaitAll() {
  const startNs = process.hrtime.bigint();
  for (let i = 0; i < count; i++) await i;
  return Number(process.hrtime.bigint() - startNs);
}

await awaitAll();
console.log(JSON.stringify({ count, elapsed_ns: await awaitAll() }));
