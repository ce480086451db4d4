// The exports, as read by two other projects: Chrome DevTools' trace engine, and speedscope.

import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { after, before, describe, it } from "node:test";
import * as Flows from "@paulirish/trace_engine/models/trace/handlers/FlowsHandler.js";
import { launchBrowser } from "./browser.js";
import { MARKUP, getCalls, exportTrace, recordExample, recordMarkup } from "./pages.js";

const SPEEDSCOPE = createRequire(import.meta.url).resolve("speedscope/dist/release/index.html");

async function getDevToolsFlows(file) {
  Flows.reset();
  JSON.parse(fs.readFileSync(file, "utf8")).traceEvents.forEach(Flows.handleEvent);
  await Flows.finalize();
  return Flows.data().flows;
}

/** Returns speedscope's total for each function name. Asserts that it logs no warning or error. */
async function getSpeedscopeTotals(browser, file) {
  const page = await browser.newPage({ offline: true });
  const errors = [];
  page.on("console", (message) => /warn|error/.test(message.type()) && errors.push(message.text()));
  await page.goto(pathToFileURL(SPEEDSCOPE).href);
  await page.setInputFiles("input[type=file]", file);
  await page.click("text=Sandwich");
  await page.locator("tr td").first().waitFor();
  const rows = await page
    .locator("tr:has(td)")
    .evaluateAll((lines) =>
      lines.map(({ cells }) => [cells[2].textContent, cells[0].textContent.split(" (")[0]]),
    );
  await page.close();
  assert.deepEqual(
    errors.filter((text) => !/WebGL|GL Driver/.test(text)),
    [],
  );
  return new Map(rows);
}

describe("the exports", () => {
  let browser, trace;
  before(async () => {
    trace = recordExample("two-queues");
    browser = await launchBrowser();
  });
  after(() => browser?.close());

  it("give DevTools an arrow from each call's scheduling to its start", async () => {
    const [script, ...children] = getCalls(trace);
    const flows = await getDevToolsFlows(exportTrace(trace, "--perfetto"));
    const actual = flows.map(([from, to]) => [
      to.name,
      to.args.parent,
      Math.round(1000 * (to.ts - from.ts)),
    ]);
    const expected = children.map((call) => [
      call.name,
      script.id,
      call.started_ns - call.scheduled_ns,
    ]);
    assert.deepEqual(actual.sort(), expected.sort());
    assert.equal(actual.length, 3);
  });

  it("give speedscope each call with its length", async () => {
    const totals = await getSpeedscopeTotals(browser, exportTrace(trace, "--perfetto"));
    for (const call of getCalls(trace)) {
      const name = [...totals.keys()].find((key) => key.startsWith(`${call.name} {`));
      assert.ok(name, call.name);
      if (call.queue !== "main") continue;
      const ms = parseFloat(totals.get(name));
      assert.ok(Math.abs(ms - (call.ended_ns - call.started_ns) / 1e6) < 0.1, totals.get(name));
    }
  });

  it("give speedscope folded stacks that add up to the stall", async () => {
    const totals = await getSpeedscopeTotals(browser, exportTrace(trace, "--folded"));
    const us = (name) => Number(totals.get(name)?.replaceAll(",", "") ?? 0);
    const [script] = getCalls(trace);
    const all = us("on CPU") + us("asleep") + us("waiting for a CPU");
    assert.ok(Math.abs(all - (script.ended_ns - script.started_ns) / 1000) < 100, String(all));
    assert.ok(us("block_for_500ms") > 0.8 * us("on CPU"));
  });

  it("keep markup in a name as text", async () => {
    const markup = recordMarkup();
    const flows = await getDevToolsFlows(exportTrace(markup, "--perfetto"));
    assert.ok(flows.some(([, to]) => to.name === MARKUP.name));
    assert.ok(
      (await getSpeedscopeTotals(browser, exportTrace(markup, "--folded"))).has(MARKUP.name),
    );
  });
});
