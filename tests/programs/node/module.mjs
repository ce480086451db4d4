import { setTimeout } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";

function inModule() {
  console.log("timer");
}
setTimeout(inModule, 1);
console.log(await sleep(20, "slept"), setTimeout === globalThis.setTimeout);
