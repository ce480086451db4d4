// io_callbacks.cjs CASE. In `waits`, each callback becomes ready in the middle of a blocking call.
"use strict";

const { exec, execFileSync, fork, spawn } = require("node:child_process");
const crypto = require("node:crypto");
const dgram = require("node:dgram");
const dns = require("node:dns");
const { EventEmitter, once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const timers = require("node:timers/promises");
const { MessageChannel, Worker } = require("node:worker_threads");
const zlib = require("node:zlib");

const HALF_BLOCK_MS = 40;

function sleep(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

function spin(ms) {
  for (const endMs = performance.now() + ms; performance.now() < endMs; );
}

/** Runs `start` in an immediate, and after a poll `trigger`, halfway through a blocking call. */
function runCase(start, trigger) {
  return new Promise((resolve) => {
    setImmediate(function startCase() {
      const subject = start(resolve);
      setTimeout(function blockLoop() {
        sleep(HALF_BLOCK_MS);
        trigger(subject);
        sleep(HALF_BLOCK_MS);
      }, 20);
    });
  });
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function connectPair() {
  const server = net.createServer();
  const client = net.connect(await listen(server), "127.0.0.1");
  const [[accepted]] = await Promise.all([once(server, "connection"), once(client, "connect")]);
  server.close();
  return [client, accepted];
}

async function measureWaits() {
  fs.rmSync("fifo", { force: true });
  execFileSync("mkfifo", ["fifo"]);
  await runCase(
    (done) => fs.open("fifo", "r", function onOpen() { done(); }),
    () => fs.openSync("fifo", "w"),
  );
  const [client, accepted] = await connectPair();
  await runCase((done) => accepted.once("data", function onData() { done(); }), () => client.write("x"));
  await runCase((done) => client.on("close", function onClose() { done(); }), () => client.destroy());
  const path = `\0loopscope-test-${process.pid}`;
  await runCase(
    (done) => net.createServer(function onConnection() { done(); }).listen(path),
    () => net.connect(path),
  );
  const receiver = dgram.createSocket("udp4").bind(0, "127.0.0.1");
  await once(receiver, "listening");
  const sender = dgram.createSocket("udp4");
  sender.connect(receiver.address().port, "127.0.0.1");
  await runCase((done) => receiver.on("message", function onDatagram() { done(); }), () => sender.send("x"));
  await runCase(
    (done) => spawn("sleep", ["60"], { stdio: "ignore" }).on("exit", function onExit() { done(); }),
    (child) => child.kill(),
  );
  const { port1, port2 } = new MessageChannel();
  await runCase(
    (done) => (port1.onmessage = function onPortMessage() { done(); }),
    () => port2.postMessage(1),
  );
  const worker = new Worker(
    "const { parentPort } = require('node:worker_threads'); parentPort.postMessage(0);" +
      "parentPort.on('message', () => parentPort.postMessage(1));",
    { eval: true },
  );
  await once(worker, "message");
  await runCase((done) => worker.on("message", function onWorkerMessage() { done(); }), () => worker.postMessage(1));
  const child = fork(__filename, ["echo"]);
  await once(child, "message");
  await runCase((done) => child.on("message", function onChildMessage() { done(); }), () => child.send(1));
  process.exit();
}

function echo() {
  process.on("message", () => process.send(1)).send(0);
}

function startOperations() {
  fs.readFile(__filename, function onRead() {});
  fs.stat("/nonexistent", function onStat() {});
  fs.realpath.native(__filename, function onRealpath() {});
  dns.lookup("localhost", function onLookup() {});
  dns.lookup("127.0.0.1", function onAddress() {});
  crypto.pbkdf2("a", "b", 1, 8, "sha256", function onKey() {});
  crypto.randomBytes(8, function onRandom() {});
  zlib.gzip("text", function onGzip() {});
  exec("true", function onExec() {});
  fs.promises.access(__filename).then(() => new EventEmitter().on("x", function onOwnEvent() {}).emit("x"));
  sleep(2 * HALF_BLOCK_MS);
}

async function pipelineRequests() {
  const server = http.createServer(function onRequest(request, response) {
    request.resume().on("end", function onBodyEnd() { response.end(); });
  });
  const request = "GET / HTTP/1.1\r\nHost: a\r\n";
  net.connect(await listen(server), "127.0.0.1", function onConnect() {
    this.write(`${request}\r\n${request}Connection: close\r\n\r\n`);
    this.resume().on("close", () => server.close());
  });
}

function overloadPhase() {
  setImmediate(() => {
    for (let i = 0; i < 300; i++) fs.stat(__filename, function onShortStat() { spin(0.5); });
  });
}

async function blockAfterAwait() {
  await fs.promises.access(__filename);
  sleep(100);
  fs.createWriteStream("/dev/null").on("finish", function onFinish() {}).end();
}

async function expireTimers() {
  const [client, accepted] = await connectPair();
  const { signal } = new AbortController();
  const cancelled = new AbortController();
  setImmediate(function startCase() {
    client.setTimeout(HALF_BLOCK_MS, function onSocketTimeout() { client.destroy(); });
    accepted.resume().setTimeout(HALF_BLOCK_MS);
    globalThis.retainedSignal = AbortSignal.timeout(HALF_BLOCK_MS);
    timers.setTimeout(HALF_BLOCK_MS, 0, { signal });
    timers.setImmediate(0, { signal });
    timers.scheduler.wait(HALF_BLOCK_MS);
    timers.setTimeout(1, 0, { signal: cancelled.signal }).catch(() => {});
    cancelled.abort();
    const iterator = timers.setInterval(HALF_BLOCK_MS);
    iterator.next().then(() => iterator.return());
    sleep(2 * HALF_BLOCK_MS);
  });
}

/** The reply is written at once, and the timeout expires while the loop is blocked. */
async function overtakeReply(sendRequest) {
  const server = http.createServer((request, response) => {
    setImmediate(function renderReport() {
      response.end("ok");
      request.socket.uncork();
      sleep(600);
    });
  });
  await sendRequest(`http://127.0.0.1:${await listen(server)}/`).catch((error) => console.log(error.name));
  process.exit();
}

function loadSlowly() {
  fs.promises.access(__filename);
  const { port1, port2 } = new MessageChannel();
  once(port1, "message").then(() => port1.close());
  port2.postMessage(1);
  sleep(2 * HALF_BLOCK_MS);
}

const cases = {
  startup: loadSlowly,
  echo,
  waits: measureWaits,
  operations: startOperations,
  pipeline: pipelineRequests,
  overload: overloadPhase,
  await: blockAfterAwait,
  timers: expireTimers,
  abort: () => overtakeReply((url) => once(http.get(url, { signal: AbortSignal.timeout(400) }), "response")),
  fetch: () => overtakeReply((url) => fetch(url, { signal: AbortSignal.timeout(500) })),
  timeout: () =>
    overtakeReply((url) =>
      once(http.get(url, { timeout: 400 }).on("timeout", function onTimeout() { this.destroy(); }), "response"),
    ),
};
cases[process.argv[2]]();
