import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import {
  assertAccessible,
  launchBrowser,
  findLongestLine,
  waitForFrames,
  getText,
  withPage,
} from "./browser.js";
import {
  MARKUP,
  record,
  recordMarkup,
  recordScenario,
  createHtmlReport,
  temporaryDirectory,
} from "./pages.js";

let browser, stallsTrace, stalls;
const openPage = (...args) => withPage(browser, ...args);
const NARROW = { viewport: { width: 380, height: 700 } };

before(async () => {
  stallsTrace = recordScenario("stalls");
  stalls = createHtmlReport(stallsTrace);
  browser = await launchBrowser();
});
after(() => browser?.close());

async function getRangeAfter(page, action) {
  await action;
  await waitForFrames(page);
  return getText(page, "#range");
}

async function getHoverText(page, { x, y }) {
  await page.mouse.move(x, y);
  return page.locator("#tooltip:visible").textContent();
}

async function drag(page, { x, y }, pixels) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + pixels, y);
  return getRangeAfter(page, page.mouse.up());
}

async function clickOn(page, colour) {
  const { x, y } = await findLongestLine(page, colour);
  await page.mouse.click(x, y);
  await waitForFrames(page);
}

async function copyMarkdown(page) {
  await page.click("text=Copy as Markdown");
  await page.locator("button", { hasText: "Copied" }).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

const WITH_CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

describe("the first screen", () => {
  it("has the verdict, the timeline and the worst finding, open", () =>
    openPage(stalls, async (page) => {
      const verdict =
        /^block \(scenarios\.c:\d+\) blocked the loop for \d+ ms and delayed 1 timer\.$/;
      assert.match(await getText(page, "h1"), verdict);
      const finding = await page.locator(".finding").first().innerText();
      assert.match(
        finding,
        /block scenarios\.c:\d+\s+nanosleep\(.*long_block.*timer heartbeat.*Try/s,
      );
      for (const part of ["#canvas", ".finding .body"]) {
        const { y, height } = await page.locator(part).first().boundingBox();
        assert.ok(y + height <= 850, part);
      }
      assert.equal(await page.locator(".finding .body:visible").count(), 1);
      assert.match(await page.getAttribute("meta[http-equiv]", "content"), /default-src 'none'/);
      assert.ok(fs.statSync(stalls).size < 300_000);
    }));

  it("folds the runtime's frames until they are asked for", () =>
    openPage(stalls, async (page) => {
      const frame = page.locator(".frame", { hasText: "ls_main" }).first();
      assert.ok(await frame.isHidden());
      await page.locator(".finding:first-child summary").last().click();
      assert.ok(await frame.isVisible());
    }));

  for (const colorScheme of ["light", "dark"]) {
    it(`draws a wait under the stall that caused it, in ${colorScheme} colours`, () => {
      const check = async (page) => {
        const stall = await findLongestLine(page, "stall");
        const run = await findLongestLine(page, "run");
        const wait = await findLongestLine(page, "wait");
        assert.ok(stall.length > 100 && stall.y < run.y && run.y < wait.y);
        assert.ok(Math.abs(stall.x - wait.x) < stall.length / 4);
        assert.match(await getHoverText(page, stall), /Stall.*Culpritblock/);
        assert.match(await getHoverText(page, run), /long_block.*Ran\d+ ms, timers phase/);
        assert.match(await getHoverText(page, wait), /heartbeat.*Waited\d+ ms, timers queue/);
        assert.equal(await getHoverText(page, await findLongestLine(page, "depth")), "1 waiting");
        const { y, height } = await page.locator("#canvas").boundingBox();
        const lag = await getHoverText(page, { x: stall.x, y: y + height - 3 });
        assert.match(lag, /^\d+ ms since the last poll/);
      };
      return openPage(stalls, check, { colorScheme });
    });

    it(`passes axe-core in ${colorScheme} colours, with a call selected and in replay`, () => {
      const check = async (page) => {
        await assertAccessible(page);
        for (const key of "]r....") await page.keyboard.press(key);
        await assertAccessible(page);
      };
      return openPage(stalls, check, { colorScheme });
    });
  }

  it("changes theme on request, canvas and all", () =>
    openPage(stalls, async (page) => {
      await getRangeAfter(page, page.click("text=Dark theme"));
      assert.equal(await page.getAttribute("html", "data-theme"), "dark");
      assert.ok((await findLongestLine(page, "stall")).length > 100);
    }));

  it("fits a narrow window", () => {
    const check = async (page) => {
      await page.click("#replay-tab");
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      assert.ok((await findLongestLine(page, "stall")).length > 30);
      await assertAccessible(page);
    };
    return openPage(stalls, check, NARROW);
  });

  it("copies a finding as Markdown", () => {
    const check = async (page) => {
      const text = await copyMarkdown(page);
      assert.match(text, /^### block: \d+ ms, once\n/);
      assert.match(text, /\n```\nblock {2}scenarios\.c:\d+\n {4}nanosleep\(/);
      assert.match(text, /\n- \*\*Delayed:\*\* timer heartbeat/);
    };
    return openPage(stalls, check, WITH_CLIPBOARD);
  });

  it("leaves out source lines with --no-source", () => {
    const withoutSource = createHtmlReport(stallsTrace, "--no-source");
    assert.ok(fs.readFileSync(stalls, "utf8").includes("tv_nsec"));
    assert.ok(!fs.readFileSync(withoutSource, "utf8").includes("tv_nsec"));
    return openPage(withoutSource, async (page) =>
      assert.match(await getText(page, ".cause"), /scenarios\.c:\d+$/),
    );
  });

  it("reports a trace without stalls as healthy", () =>
    openPage(createHtmlReport(recordScenario("healthy"), "--threshold", "5s"), async (page) => {
      assert.match(await getText(page, "h1"), /^Healthy/);
      assert.match(await getText(page, "#findings"), /No findings/);
      assert.equal((await findLongestLine(page, "stall")).length, 0);
      assert.ok(await page.locator("#flame-graph").isHidden());
      await assertAccessible(page);
    }));

  it("warns of a truncated trace", () => {
    const truncated = path.join(temporaryDirectory, "cut.trace");
    fs.writeFileSync(truncated, fs.readFileSync(stallsTrace).subarray(0, -4));
    return openPage(createHtmlReport(truncated), async (page) => {
      assert.match(await getText(page, "#caveats"), /truncated/);
    });
  });

  it("distinguishes a bounded wait from a measured one", () =>
    openPage(createHtmlReport(recordScenario("bounded")), async (page) => {
      assert.ok(await page.locator("#key-bound").isVisible());
      assert.match(await getText(page, ".delayed"), /at most/);
      assert.match(await getText(page, "#histograms"), /≤/);
    }));

  it("names the JavaScript line in a Node program", () => {
    const script = path.join(temporaryDirectory, "app.js");
    const source = [
      "function delay() { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300); }",
      "setTimeout(function work() { setTimeout(function late() {}, 1); delay(); }, 50);",
    ];
    fs.writeFileSync(script, source.join("\n"));
    return openPage(createHtmlReport(record("node", process.execPath, script)), async (page) => {
      const finding = page.locator(".finding", { hasText: /delay \S+\/app.js:1/ });
      assert.match(await finding.textContent(), /Atomics\.wait\(new.*timer late/);
      assert.match(await getText(page, "#flames"), /asleep.*work.*delay/);
    });
  });

  it("keeps markup in a function, a path, a source line and a command as text", () => {
    const check = async (page) => {
      assert.ok((await getText(page, "h1")).startsWith(MARKUP.name));
      assert.ok((await getText(page, "#headline")).includes(MARKUP.command));
      assert.match(await getText(page, ".cause .location"), /<img src=x onerror=alert\(1\)>\.c/);
      assert.match(await getText(page, ".stack .user .source"), /<\/script><img src=w>/);
      assert.ok((await getText(page, "#flames")).includes(MARKUP.name));
      assert.ok((await getHoverText(page, await findLongestLine(page, "run"))).includes("outer"));
      assert.match(await copyMarkdown(page), /^### \\<\/script\\>\\<img src=y\\>/);
      await page.fill("#search", MARKUP.name);
      await page.press("#search", "Enter");
      await page.click("#replay-tab");
      assert.ok((await getText(page, "#narration")).includes(MARKUP.name));
      assert.equal(await page.locator("img").count(), 0);
      assert.equal(await page.locator("script").count(), 2);
    };
    return openPage(createHtmlReport(recordMarkup()), check, WITH_CLIPBOARD);
  });
});

describe("the timeline", () => {
  it("zooms by button, key and wheel, and pans by dragging", () =>
    openPage(stalls, async (page) => {
      const fullRange = await getText(page, "#range");
      const half = await getRangeAfter(page, page.click("#zoom-in"));
      assert.match(half, / of /);
      assert.equal(await getRangeAfter(page, page.keyboard.press("0")), fullRange);
      assert.equal(await getRangeAfter(page, page.keyboard.press("+")), half);

      const start = await findLongestLine(page, "stall");
      assert.equal(await drag(page, start, -200), half);
      assert.ok((await findLongestLine(page, "stall")).length > start.length + 100);

      await page.mouse.wheel(0, -10_000);
      await page.locator("#range", { hasText: /^100 ns of/ }).waitFor();
    }));

  it("zooms to a range drawn on the overview, and moves it", () =>
    openPage(stalls, async (page) => {
      const { x, y } = await page.locator("#strip").boundingBox();
      const range = await drag(page, { x: x + 300, y: y + 15 }, 100);
      const viewport = await page.locator("#viewport").boundingBox();
      assert.deepEqual([viewport.x - x, viewport.width].map(Math.round), [300, 100]);
      assert.equal(await drag(page, { x: x + 350, y: y + 15 }, 200), range);
      assert.equal(Math.round((await page.locator("#viewport").boundingBox()).x - x), 500);
    }));

  it("zooms to a finding's worst stall, and to one call", () =>
    openPage(stalls, async (page) => {
      await getRangeAfter(page, page.locator(".toggle", { hasText: "check phase" }).click());
      const run = await findLongestLine(page, "run");
      assert.ok(run.length > 400);
      assert.match(await getHoverText(page, run), /^short_block/);

      const fullRange = await getRangeAfter(page, page.click("#zoom-all"));
      const longest = await findLongestLine(page, "run");
      const zoomed = await getRangeAfter(page, page.mouse.dblclick(longest.x, longest.y));
      assert.notEqual(zoomed, fullRange);
      assert.ok((await findLongestLine(page, "run")).length > longest.length);
    }));

  it("selects a call, and leads to its parent and children", () =>
    openPage(stalls, async (page) => {
      const unmarked = await findLongestLine(page, "text");
      await clickOn(page, "run");
      assert.match(
        await getText(page, "#selected"),
        /^\s*long_block.*Scheduled byshort_block.*Childrenheartbeat/,
      );
      assert.ok((await findLongestLine(page, "text")).length > unmarked.length + 100);
      await page.click("#selected >> text=short_block");
      assert.match(await getText(page, "#selected-relatives"), /Childrenheartbeatlong_block/);
      await page.keyboard.press("p");
      assert.match(await getText(page, "#selected-call"), /^stalls/);
      await page.keyboard.press("Escape");
      assert.ok(await page.locator("#selected").isHidden());
    }));

  it("finds calls by name, and cycles through them", () =>
    openPage(stalls, async (page) => {
      await page.keyboard.press("/");
      await getRangeAfter(page, page.keyboard.type("HEARTbeat"));
      assert.equal(await getText(page, "#match-count"), "2 calls");
      assert.ok((await findLongestLine(page, "run")).length < 10, "the others are dimmed");
      for (const [key, position] of [
        ["Enter", 1],
        ["Enter", 2],
        ["Enter", 1],
        ["Shift+Enter", 2],
      ]) {
        await page.keyboard.press(key);
        assert.equal(await getText(page, "#match-count"), `${position} of 2 calls`);
      }
      await page.fill("#search", "nothing");
      await page.keyboard.press("Enter");
      assert.equal(await getText(page, "#match-count"), "0 calls");
    }));

  it("restores the view from the URL fragment", () =>
    openPage(stalls, async (page) => {
      const readState = (target) =>
        Promise.all(["#range", "#selected", "#narration"].map((id) => getText(target, id)));
      await clickOn(page, "run");
      await getRangeAfter(page, page.keyboard.type("zr."));
      await page.waitForURL(/step=/);
      const [expected, { hash }] = [await readState(page), new URL(page.url())];
      await openPage(stalls, async (again) => assert.deepEqual(await readState(again), expected), {
        hash,
      });
    }));

  it("ignores invalid URL fragment parameters", () => {
    const hash = "#loop=9&from=5&to=-1e999&call=x&step=-3&search=%";
    const check = async (page) => assert.match(await getText(page, "#range"), /^all /);
    return openPage(stalls, check, { hash });
  });

  it("draws the pool's jobs, queued and working", () =>
    openPage(createHtmlReport(recordScenario("pool")), async (page) => {
      assert.match(await getText(page, "h1"), /^slow_work .* filled the thread pool/);
      const wait = await findLongestLine(page, "wait");
      assert.match(await getHoverText(page, wait), /Pool job slow_workQueued\d+ ms/);
    }));

  it("summarises what it cannot hold, says so, and gives a window in full", async () => {
    const trace = recordScenario("chain");
    await openPage(createHtmlReport(trace), async (page) => {
      assert.match(await getText(page, ".notes"), /of 100,001 calls are drawn.*summarised.*--from/);
      assert.ok(await page.locator("#key-mean").isVisible());
    });
    await openPage(createHtmlReport(trace, "--from", "0"), async (page) => {
      assert.ok(await page.locator(".notes").isHidden());
      await page.fill("#search", "chain");
      assert.equal(await getText(page, "#match-count"), "100,001 calls");
    });
  });

  it("keeps the worst of many loops, and starts on the one with the worst stall", () =>
    openPage(createHtmlReport(recordScenario("threads")), async (page) => {
      assert.equal(await page.locator("#picker option").count(), 64);
      assert.match(await getText(page, "#loops .note"), /36 more loops/);
      assert.match(
        await getHoverText(page, await findLongestLine(page, "stall")),
        /Length4\d\d ms/,
      );
      await getRangeAfter(page, page.selectOption("#picker", { index: 63 }));
      assert.equal((await findLongestLine(page, "stall")).length, 0);
      await getRangeAfter(page, page.click("text=Zoom to the stall"));
      assert.ok((await findLongestLine(page, "stall")).length > 100);
    }));
});

describe("the rest of the page", () => {
  it("sorts the callbacks either way, and finds one on the timeline", () =>
    openPage(stalls, async (page) => {
      const getFirstRowSortedBy = async (title) => {
        await page.click(`#callbacks th >> text="${title}"`);
        return getText(page, "#callbacks td");
      };
      assert.equal(await getFirstRowSortedBy("Wait max"), "heartbeat");
      assert.equal(await getFirstRowSortedBy("Run max"), "long_block");
      assert.equal(await getFirstRowSortedBy("Callback"), "heartbeat");
      assert.equal(await getFirstRowSortedBy("Callback"), "stalls");
      await page.click("#callbacks td >> text=heartbeat");
      assert.equal(await getText(page, "#match-count"), "2 calls");
    }));

  it("has a flame graph that zooms", () =>
    openPage(stalls, async (page) => {
      const findNode = (name) => page.locator(".flame.asleep", { hasText: new RegExp(`^${name}`) });
      const getWidth = async (name) => (await findNode(name).boundingBox()).width;
      assert.ok((await getWidth("long_block")) > (await getWidth("short_block")));
      await findNode("short_block").click();
      assert.equal(await getWidth("short_block"), await getWidth("asleep"));
      assert.equal(await findNode("long_block").count(), 0);
    }));

  it("has each queue's latency", () =>
    openPage(stalls, async (page) => {
      const waits = page.locator(".queue:has-text('timers') + .histogram");
      await waits.locator(".bin:has(span:not([style='height: 0px;']))").last().hover();
      assert.match(await getText(page, "#tooltip"), /^1 call, \d+ ms to/);
      assert.match(await waits.textContent(), /max\d+ ms/);
    }));
});
