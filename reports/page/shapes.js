// Boxes and text on the canvas.

import { clamp, timeToX } from "./view.js";

const LABEL_MARGIN = 6;

/**
 * Clears the canvas, and scales its backing store by devicePixelRatio.
 * @param {Surface} surface
 */
export function resetCanvas({ context, palette, width, height }) {
  const { canvas } = context;
  const [pixelWidth, pixelHeight] = [width, height].map((size) =>
    Math.round(size * devicePixelRatio),
  );
  if (canvas.width !== pixelWidth || canvas.height !== pixelHeight)
    Object.assign(canvas, { width: pixelWidth, height: pixelHeight });
  canvas.style.height = `${height}px`;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = `12px ${palette.font}`;
  context.textBaseline = "middle";
}

/** @param {Surface} surface @param {Band} band @returns {Box} */
export function getPlotBox({ left, right }, band) {
  return { ...band, left, width: right - left };
}

/**
 * Returns the box of a time range, clipped to the plot and at least `minWidth` wide.
 * @param {Surface} surface
 * @param {TimeRange} range
 * @param {Band} band
 * @returns {Box}
 */
export function getBox(surface, { start, end }, { top, height }, minWidth = 2) {
  const left = clamp(timeToX(surface, start), surface.left, surface.right - minWidth);
  const right = clamp(timeToX(surface, end), left + minWidth, surface.right);
  return { left, width: right - left, top, height };
}

/** @param {Surface} surface @param {Box} box @param {string | CanvasPattern} fillStyle */
export function fillBox({ context }, box, fillStyle) {
  context.fillStyle = fillStyle;
  context.fillRect(box.left, box.top, box.width, box.height);
}

/**
 * Narrows `box` by one pixel, to separate it from the next box.
 * @param {Box} box
 * @returns {Box}
 */
export function addSeparator(box) {
  return box.width > 4 ? { ...box, width: box.width - 1 } : box;
}

/**
 * @param {Surface} surface
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {string} colour
 */
export function drawText({ context }, text, x, y, colour) {
  context.fillStyle = colour;
  context.fillText(text, x, y);
}

/** @param {Surface} surface @param {string} text @param {number} x @param {number} y */
export function drawSmallText(surface, text, x, y, weight = 400) {
  surface.context.save();
  surface.context.font = `${weight} 10px ${surface.palette.font}`;
  Object.assign(surface.context, {
    strokeStyle: surface.palette.overlay,
    lineWidth: 3,
    lineJoin: "round",
  });
  surface.context.strokeText(text, x, y);
  drawText(surface, text, x, y, surface.palette.muted);
  surface.context.restore();
}

/**
 * Draws the first of `texts` that fits in `box`, or else a prefix of the last.
 * @param {Surface} surface
 * @param {Box} box
 * @param {string[]} texts
 * @param {string} colour
 */
export function drawBoxLabel(surface, box, texts, colour) {
  const availableWidth = box.width - 2 * LABEL_MARGIN;
  if (availableWidth < 24 || box.height < 12) return;
  const fits = (/** @type {string} */ text) =>
    surface.context.measureText(text).width <= availableWidth;
  let label = texts.find(fits);
  const last = texts[texts.length - 1];
  for (
    let prefixLength = Math.min(last.length, Math.floor(availableWidth / 5));
    !label && prefixLength >= 4;
    prefixLength--
  )
    label = [`${last.slice(0, prefixLength)}…`].find(fits);
  if (label)
    drawText(surface, label, box.left + LABEL_MARGIN, box.top + box.height / 2 + 1, colour);
}
