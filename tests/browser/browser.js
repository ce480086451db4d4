// Opens pages in Chromium, and inspects what they drew.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const candidates = process.env.PATH.split(path.delimiter).map((directory) =>
    path.join(directory, "chromium"),
  );
  const executablePath = candidates.find((candidate) => fs.existsSync(candidate));
  assert.ok(executablePath, "chromium is not on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `use` on the page, and fails on any console message, error, dialog or request. */
export async function withPage(browser, html, use, { hash = "", ...options } = {}) {
  const url = pathToFileURL(html).href;
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 }, ...options });
  const errors = [];
  page.setDefaultTimeout(10_000);
  page.on("console", (message) => errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => (errors.push("dialog"), dialog.dismiss()));
  page.on("request", (request) => request.url() === url || errors.push(request.url()));
  try {
    await page.goto(url + hash);
    await waitForFrames(page);
    assert.deepEqual(errors, []);
    await use(page);
    assert.deepEqual(errors, []);
  } finally {
    await page.close();
  }
}

/** Waits for three animation frames, by which time any scheduled draw has run. */
export function waitForFrames(page) {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
}

export function getText(page, selector) {
  return page.locator(selector).first().textContent();
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ preload: false }));
  const errors = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(errors, []);
}

/** The longest horizontal line of one of the theme's colours on the canvas, in page pixels. */
export function findLongestLine(page, colour) {
  return page.locator("#canvas").evaluate((canvas, name) => {
    const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim().slice(1);
    const expected = parseInt(`${hex}ff`, 16);
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = new DataView(copy.getImageData(0, 0, width, height).data.buffer);
    const { left, top } = canvas.getBoundingClientRect();
    let best = { length: 0 };
    for (let y = 0; y < height; y++) {
      for (let x = 0, length = 0; x < width; x++) {
        length = pixels.getUint32(4 * (y * width + x)) === expected ? length + 1 : 0;
        if (length > best.length) best = { length, x: left + x - length / 2, y: top + y + 1 };
      }
    }
    return best;
  }, colour);
}
