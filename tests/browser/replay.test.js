import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { launchBrowser, getText, withPage } from "./browser.js";
import { createHtmlReport, record, recordExample, recordScenario, temporaryDirectory } from "./pages.js";

/** Returns the narration, the rule, and the names in each call list that is not empty. */
function readPanel(page) {
  return page.evaluate(() => {
    const callLists = [...document.querySelectorAll("[data-list]:has(code)")].map((callList) => [
      callList.dataset.list,
      [...callList.querySelectorAll("code")].map((name) => name.textContent).join(" "),
    ]);
    const [narration, rule] = ["narration", "rule"].map(
      (id) => document.getElementById(id).textContent,
    );
    return { narration, rule, callLists: Object.fromEntries(callLists) };
  });
}

async function stepThrough(page) {
  await page.click("#replay-tab");
  const panels = [await readPanel(page)];
  const lastStep = Number(await page.getAttribute("#scrubber", "max"));
  for (let step = 1; step <= lastStep; step++) {
    await page.click("#step");
    panels.push(await readPanel(page));
  }
  return { panels, findStep: (pattern) => panels.find(({ narration }) => pattern.test(narration)) };
}

/** Returns the report of a Node program with the given lines. */
function createNodeReport(name, ...lines) {
  const file = path.join(temporaryDirectory, name);
  fs.writeFileSync(file, lines.join("\n"));
  return createHtmlReport(record(name, process.execPath, file));
}

describe("the replay", () => {
  let browser, twoQueues;
  before(async () => {
    twoQueues = createHtmlReport(recordExample("two-queues"));
    browser = await launchBrowser();
  });
  after(() => browser?.close());

  it("shows two queues fill behind the script, and empty in the order of the phases", () =>
    withPage(browser, twoQueues, async (page) => {
      const { panels, findStep } = await stepThrough(page);
      assert.deepEqual(panels[0].callLists, { "runs running": "script" });
      assert.equal(
        findStep(/hands work to the thread pool/).callLists["not-ready pool"],
        "use_file",
      );
      assert.deepEqual(findStep(/^script returns/).callLists, {
        "waits timers": "print_hello",
        "waits io": "use_file",
        "waits immediate": "last_in_line",
      });
      assert.match(findStep(/^script returns/).rule, /^Next: print_hello.*reaches timers/);
      assert.match(findStep(/^print_hello returns/).rule, /^Next: use_file.*poll phase/);
      assert.deepEqual(findStep(/takes use_file/).callLists, {
        "runs running": "use_file",
        "waits immediate": "last_in_line",
      });
      assert.match(findStep(/takes last_in_line/).rule, /^Why last_in_line.*check phase/);
      assert.deepEqual(panels.at(-1).callLists, {});

      for (const panel of panels.reverse().slice(1)) {
        await page.click("#step-back");
        assert.deepEqual(await readPanel(page), panel);
      }
    }));

  it("goes from callback to callback, and plays by itself", () =>
    withPage(browser, twoQueues, async (page) => {
      await page.keyboard.type("r>>");
      assert.match(await getText(page, "#narration"), /takes use_file/);
      assert.equal(await getText(page, "#cycle [aria-current]"), "poll");
      assert.match(await getText(page, "#selected-call"), /^use_file/);
      await page.click("#callback-back");
      assert.match(await getText(page, "#narration"), /takes print_hello/);
      await page.click("#play");
      await page.locator("#narration", { hasText: "takes use_file" }).waitFor();
    }));

  it("replays the microtask drain, intervals and cleared timers", () =>
    withPage(browser, createHtmlReport(recordScenario("order")), async (page) => {
      const { findStep } = await stepThrough(page);
      assert.deepEqual(findStep(/^order returns/).callLists, {
        "waits microtask": "first_microtask microtask",
        "not-ready timers": "on_interval cancelled",
      });
      assert.match(findStep(/takes microtask/).rule, /rule: microtask drain/);
      assert.equal(findStep(/takes microtask/).callLists["waits tick"], "late_tick");
      assert.match(findStep(/takes late_tick/).rule, /rule: queue priority/);
      assert.equal(
        findStep(/^Interval on_interval is set again/).callLists["not-ready timers"],
        "on_interval cancelled",
      );
      assert.equal(findStep(/^cancelled is cleared/).callLists["not-ready timers"], "on_interval");
    }));

  it("gives an ES module's reason, names by location, and says that reactions are missing", () => {
    const lines = ["process.nextTick(() => {});", "queueMicrotask(function onMicrotask() {});", "await 0;"];
    return withPage(browser, createNodeReport("order.mjs", ...lines), async (page) => {
      const { findStep } = await stepThrough(page);
      assert.match(findStep(/takes onMicrotask/).rule, /ES module is evaluated inside a microtask/);
      assert.match(findStep(/takes onMicrotask/).callLists["waits tick"], /^anonymous@\S+\/order.mjs:1$/);
      assert.match(findStep(/takes anonymous@\S+\/order.mjs:1/).rule, /microtask queue is empty now/);
      assert.match(await getText(page, "#omissions"), /reactions .* were not recorded/);
      assert.match(await getText(page, "#selected-relatives"), /Scheduled by\s*\(top level\)/);
    });
  });

  it("has no note for a loop that records every microtask", () =>
    withPage(browser, twoQueues, async (page) => {
      await page.click("#replay-tab");
      assert.equal(await page.textContent("#omissions"), "");
    }));
});
