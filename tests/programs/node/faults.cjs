// node faults.cjs PORT
// A server that runs the action that each request names. It prints its pid, and each action's name
// before running it.
const { execFileSync } = require("node:child_process");
const { pbkdf2 } = require("node:crypto");
const { writeSync } = require("node:fs");
const net = require("node:net");

const STALL_MS = 150;

function spin(ms) {
  const until = performance.now() + ms;
  while (performance.now() < until); // spins
}

function matchName(done) {
  const until = Date.now() + STALL_MS;
  while (Date.now() < until) /^(a+)+$/.test("a".repeat(18) + "!"); // backtracks
  done();
}

function printInvoice(done) {
  execFileSync("sleep", [String(STALL_MS / 1000)]); // runs a child
  done();
}

function drainTicks(done, until = Date.now() + STALL_MS) {
  if (Date.now() < until) process.nextTick(drainTicks, done, until); // queues a tick
  else done();
}

async function drainPromises(done) {
  const until = Date.now() + STALL_MS;
  while (Date.now() < until) await null;
  done();
}

function drainSlowTicks(done, remaining = STALL_MS / 3) {
  spin(3);
  if (remaining > 1) process.nextTick(drainSlowTicks, done, remaining - 1);
  else done();
}

function runLongTick(done) {
  process.nextTick(function allocate(remaining) {
    const until = Date.now() + STALL_MS;
    while (Date.now() < until) remaining = { count: remaining.count + 1, text: `${remaining.count}` };
    done();
  }, { count: 0 });
}

function setManyTimers(done) {
  for (let i = 0; i < STALL_MS; i++) setTimeout(() => spin(1), 1);
  setTimeout(done, 1);
}

let retained;
function fillHeap(done, rounds = 1500) {
  for (let i = 0; i < 2000; i++) retained = { earlier: retained, i };
  setImmediate(() => (rounds ? fillHeap(done, rounds - 1) : done()));
}

function collect(done) {
  globalThis.gc();
  done();
}

function hashPasswords(done) {
  let remaining = 12;
  for (let i = 0; i < 12; i++) pbkdf2("a", "b", 200000, 32, "sha256", () => --remaining || done()); // hashes
}

function renderPage(done) {
  require(`${process.cwd()}/node_modules/templates`).render(STALL_MS); // calls a package
  done();
}

function blockInTwoAnonymous(done) {
  setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50), 1); // first of two
  setTimeout(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50), 9); // second of two
  setTimeout(done, 20);
}

const actions = { blockInTwoAnonymous, matchName, printInvoice, drainTicks, drainPromises, drainSlowTicks, runLongTick,
  setManyTimers, fillHeap, collect, hashPasswords, renderPage, ping: (done) => done() };

writeSync(1, `${process.pid}\n`);
net.createServer((socket) => {
  socket.on("data", function onLine(line) {
    const action = String(line).trim();
    if (action !== "ping") writeSync(1, line);
    actions[action](() => socket.write("done\n"));
  });
}).listen(Number(process.argv[2]), "127.0.0.1");
