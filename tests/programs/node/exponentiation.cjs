// The interpreter calls C for this operator, without saving its bytecode offset.
function raise() {
  let sum = 0;
  for (let i = 0.5; i < 300; i++) sum += i ** 1.37; // raises
  return sum;
}

setTimeout(() => {
  for (const until = Date.now() + 200; Date.now() < until; ) raise();
}, 30);
