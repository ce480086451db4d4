function onTimeout() {
  console.log("timeout");
}

function blockLoop() {
  setTimeout(onTimeout, 1);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
}

setImmediate(blockLoop);
module.exports = blockLoop;
