// Anonymous callbacks: the timer on line 5 blocks the loop, and delays the one on line 6.
const blockLoop = () => { for (const endMs = Date.now() + 150; Date.now() < endMs; ); };

setImmediate(function setTimers() {
  setTimeout(() => { blockLoop(); }, 1);
  setTimeout(() => {}, 1);
});
