// Prints its pid, iterates every millisecond until its input ends, and prints "done".
let hasInputEnded = false;
let count = 0;

function iterate() {
  if (++count % 20 === 10) for (const end = Date.now() + 4; Date.now() < end; );
  if (count % 20 === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
  if (hasInputEnded) console.log("done");
  else setTimeout(iterate, 1);
}

console.log(String(process.pid));
process.stdin.on("end", () => (hasInputEnded = true)).resume();
iterate();
