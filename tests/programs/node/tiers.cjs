// Computes, in whichever of V8's tiers its flags allow, and exits as soon as it has done so.
function mix(seed) {
  let value = seed;
  for (let i = 0; i < 300; i++) value = (value * 31 + i) % 1000003; // mixes
  return value;
}

function compute(rounds) {
  let sum = 0;
  for (let round = 0; round < rounds; round++) {
    sum ^= mix(round); // calls mix
  }
  return sum;
}

setTimeout(function crunch() {
  const until = Date.now() + 200;
  while (Date.now() < until) compute(200); // calls compute
  process.exit(0);
}, 30);
