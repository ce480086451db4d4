// One callback in each queue, all behind a main script that blocks for 200 ms.
function onMicrotask() {}
function onTick() {
  queueMicrotask(onMicrotask);
}
function onImmediate() {}
function onTimer() {
  process.nextTick(onTick.bind(null));
}

setImmediate(onImmediate);
setTimeout(onTimer, 100);
for (const end = Date.now() + 200; Date.now() < end; );
