// reads.mjs COUNT: times a loop of small file reads, after a warm-up of the same length.
import { readFile } from "node:fs";

const count = Number(process.argv[2]);

function readAll() {
  const startNs = process.hrtime.bigint();
  let remainingCount = count;
  return new Promise((resolve) => {
    function readNext(error) {
      if (error) throw error;
      if (remainingCount-- > 0) readFile(import.meta.filename, readNext);
      else resolve(Number(process.hrtime.bigint() - startNs));
    }
    readNext();
  });
}

await readAll();
console.log(JSON.stringify({ count, elapsed_ns: await readAll() }));
