// Times a report in Chromium, and prints one line of JSON. Usage: node page_times.mjs FILE.html

import { pathToFileURL } from "node:url";
import { launchBrowser, waitForFrames } from "../../browser/browser.js";

const FRAMES_PER_ZOOM = 30;
const ZOOMS = 12;

/** Appends the duration of each frame drawn while panning, with rasterization, to `frameTimes`. */
function timeFrames() {
  const request = requestAnimationFrame;
  globalThis.frameTimes = [];
  globalThis.requestAnimationFrame = (draw) =>
    request((now) => {
      const canvas = document.getElementById("canvas");
      const startMs = performance.now();
      draw(now);
      canvas.getContext("2d").getImageData(0, 0, 1, 1);
      if (globalThis.isPanning) globalThis.frameTimes.push(performance.now() - startMs);
    });
}

/** Drags left and right, with one frame for each mouse move. */
async function panTimeline(page, { x, y }) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.evaluate(() => (globalThis.isPanning = true));
  for (let move = 1; move <= FRAMES_PER_ZOOM; move++)
    await page.mouse.move(x + 60 * Math.sin(move / 3), y);
  await page.evaluate(() => (globalThis.isPanning = false));
  await page.mouse.up();
}

/** Zooms in on the left edge, where the report of a large trace keeps the most calls. */
async function panAtEveryZoom(page) {
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  for (let zoom = 0; zoom < ZOOMS; zoom++) {
    await panTimeline(page, { x: x + width / 2, y: y + height / 2 });
    await page.mouse.move(x + 1, y + height / 2);
    await page.mouse.wheel(0, -200);
    await waitForFrames(page);
  }
  return page.evaluate(() => globalThis.frameTimes);
}

const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  await page.addInitScript(timeFrames);
  await page.goto(pathToFileURL(process.argv[2]).href);
  await waitForFrames(page);
  const open_ms = await page.evaluate(() => performance.now());
  const range = await page.textContent("#range");
  console.log(JSON.stringify({ open_ms, range, frames_ms: await panAtEveryZoom(page) }));
} finally {
  await browser.close();
}
