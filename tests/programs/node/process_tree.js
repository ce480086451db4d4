// Starts each kind of worker and child process. Each runs a timer and prints its NODE_OPTIONS.
const { execSync, fork } = require("node:child_process");
const cluster = require("node:cluster");
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");

function onDescendantTimer() {
  console.log(process.argv[2], process.env.NODE_OPTIONS);
  if (cluster.isWorker) cluster.worker.disconnect();
}

async function startDescendants() {
  await once(new Worker(__filename, { argv: ["worker"] }), "exit");
  await once(new Worker(__filename, { argv: ["own worker"], env: {}, execArgv: [] }), "exit");
  await once(fork(__filename, ["fork"]), "exit");
  cluster.setupPrimary({ args: ["cluster"] });
  await once(cluster.fork(), "exit");
  execSync(`"${process.execPath}" "${__filename}" shell`, { stdio: "inherit" });
}

if (process.argv[2]) setTimeout(onDescendantTimer, 1);
else startDescendants();
