// node --allow-natives-syntax tier_lines.cjs TIER
// Blocks three calls deep in the given tier. Each call has statements before and after it, so a
// wrong code offset gives a wrong line. Prints "compiled 1" if the build has that tier.
const cell = new Int32Array(new SharedArrayBuffer(4));
let state = 0;

function leaf(timeoutMs) {
  state = (state * 3) % 7;
  if (timeoutMs) Atomics.wait(cell, 0, 0, timeoutMs); // blocks
  state = (state * 5) % 11;
  state = (state * 7) % 13;
}

function middle(timeoutMs) {
  state = (state + 1) % 17;
  state = (state + 2) % 19;
  leaf(timeoutMs); // calls leaf
  state = (state + 3) % 23;
  state = (state + 4) % 29;
  state = (state + 5) % 31;
}

function outer(timeoutMs) {
  state = (state + 6) % 37;
  middle(timeoutMs); // calls middle
  state = (state + 7) % 41;
  state = (state + 8) % 43;
}

const callIntrinsic = (name, target) => new Function("target", `return %${name}(target)`)(target);
const tier = process.argv[2];
const functions = [leaf, middle, outer];

for (const target of functions) callIntrinsic("PrepareFunctionForOptimization", target);
for (const timeoutMs of [0, 0.001, 0.001]) outer(timeoutMs);
if (tier === "Sparkplug") for (const target of functions) callIntrinsic("CompileBaseline", target);
if (tier === "Maglev") callIntrinsic("OptimizeMaglevOnNextCall", outer);
if (tier === "Turbofan") callIntrinsic("OptimizeFunctionOnNextCall", outer);
outer(0.001);

setTimeout(function onTimer() {
  outer(60); // calls outer
  console.log("compiled", Number(callIntrinsic(`ActiveTierIs${tier}`, outer)));
}, 10);
