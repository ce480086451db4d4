// check_cases.js CASE: as check_cases.c, a healthy program with one injected fault.
const fs = require("node:fs");
const net = require("node:net");

const cell = new Int32Array(new SharedArrayBuffer(4));

function getCpuMs() {
  return Number(fs.readFileSync("/proc/thread-self/schedstat", "latin1").split(" ")[0]) / 1e6;
}

// process.cpuUsage() makes the kernel update schedstat.
function compute(ms) {
  const now = () => process.cpuUsage() && getCpuMs();
  for (const end = now() + ms; now() < end; ) for (let step = 0; step < 50000; step++);
}

function sleep(ms) {
  Atomics.wait(cell, 0, 0, ms); // waits on a futex
}

function serve(onData) {
  const server = net.createServer((socket) => socket.on("data", onData).on("close", () => server.close()));
  server.listen(0, "127.0.0.1", () => net.connect(server.address().port, "127.0.0.1").end("hello"));
}

const cases = {
  healthy() {},
  sleeps() {
    sleep(80);
  },
  computes() {
    compute(80);
  },
  reads() {
    fs.stat(__filename, function onStat() {
      sleep(80);
    });
  },
  serves() {
    serve(function onData() {
      compute(80); // serves
    });
  },
  async awaits() {
    await fs.promises.stat(__filename);
    sleep(80);
  },
  exits() {
    sleep(80);
    process.exit(0);
  },
  leaves() {
    process.exit(0);
  },
  spawns() {
    require("node:child_process").spawn(process.execPath, [__filename, "sleeps"], { env: {} });
  },
  works() {
    new (require("node:worker_threads").Worker)(__filename, { argv: ["sleeps"] });
  },
};

const heartbeat = setInterval(function heartbeat() {}, 10);
for (let i = 0; i < 30; i++)
  setTimeout(function runTask() {
    compute(1);
    process.nextTick(function followUp() {});
  }, 50 + 4 * i);
setTimeout(function runLongTask() {
  compute(10);
  sleep(1);
}, 20);
setTimeout(cases[process.argv[2]], 180);
setTimeout(function runLastTask() {
  clearInterval(heartbeat);
  fs.readFile(__filename, function onFile() {});
}, 200);
