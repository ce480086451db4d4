// A reaction that is ready when a timer settles its promise, and waits 50 ms for that to end.
new Promise((resolve) => {
  setTimeout(function settle() {
    resolve();
    for (const end = Date.now() + 51; Date.now() < end; );
  }, 100);
}).then(function onFulfilled() {
  setImmediate(function afterReaction() {});
});
