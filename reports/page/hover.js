// Hit testing and tooltips.

import { getElement, createElement, renderFacts, renderNamedLocation } from "./dom.js";
import { formatDuration, formatTimestamp, formatWait } from "./format.js";
import { clamp, getDuration } from "./view.js";

const HIT_RADIUS = 4;

/** @param {HitRegion} region @param {number} x */
function getLevelAt({ box, item }, x) {
  return item.kind === "level" ? item.columns[Math.floor(x - box.left)] : undefined;
}

/**
 * Returns the nearest region within HIT_RADIUS, and the topmost in a tie.
 * @param {RenderContext} renderContext @param {MouseEvent} pointer
 */
export function findHitRegion({ hitRegions }, { offsetX: x, offsetY: y }) {
  let nearest = null;
  let minDistance = HIT_RADIUS;
  for (const region of hitRegions) {
    const { left, width, top, height } = region.box;
    const { kind } = region.item;
    const offset = Math.max(0, left - x, x - left - width, top - y, y - top - height);
    // Background regions have a lower priority than any other region within HIT_RADIUS.
    const distance = kind === "level" || kind === "gap" ? HIT_RADIUS - 1 + offset : offset;
    if (distance <= minDistance && (kind !== "level" || getLevelAt(region, x)))
      [nearest, minDistance] = [region, distance];
  }
  return nearest;
}

/** @param {Call} call @returns {[string, string][]} */
export function getCallFacts(call) {
  const ran = `${formatDuration(getDuration(call))}${call.isUnfinished ? " so far" : ""}`;
  return [
    ["Waited", `${call.isWaitKnown ? formatWait(call) : "an unknown time"}, ${call.queue} queue`],
    ["Ran", call.phase ? `${ran}, ${call.phase} phase` : "not before the recording ended"],
  ];
}

/** @param {HitRegion} region @param {TimeRange} view @param {number} x @returns {Node[]} */
function renderDetails(region, view, x) {
  const { item } = region;
  if (item.kind === "level")
    return [createElement("span", "", item.describe(getLevelAt(region, x) ?? 0))];
  const length = formatDuration(getDuration(item.span));
  const start = formatTimestamp(item.span.start, view, getDuration(view) / 1000);
  /** @type {(title: string, ...facts: [string, string][]) => Node[]} */
  const renderWithTitle = (title, ...facts) => [
    createElement("strong", "", title),
    renderFacts([...facts, ["Length", length], ["From", start]]),
  ];
  switch (item.kind) {
    case "stall":
      return renderWithTitle(`Stall of finding ${item.span.finding + 1}`, [
        "Culprit",
        item.span.name,
      ]);
    case "gap":
      return renderWithTitle("Events were lost here");
    case "iteration":
      return renderWithTitle("Busy between two polls");
    case "job":
      return renderWithTitle(`Pool job ${item.span.site.name}`, ["Queued", formatWait(item.span)]);
    case "call":
      return [
        renderNamedLocation(item.span.site),
        renderFacts([...getCallFacts(item.span), ["Started", item.span.phase ? start : null]]),
      ];
  }
}

export function hideHover() {
  getElement("tooltip").hidden = getElement("outline").hidden = true;
}

/** @param {MouseEvent} pointer @param {Node[]} content */
export function showTooltip({ clientX, clientY }, ...content) {
  const tooltip = getElement("tooltip");
  tooltip.hidden = false;
  tooltip.replaceChildren(...content);
  const { offsetWidth, offsetHeight } = tooltip;
  const rightmost = document.documentElement.clientWidth - offsetWidth - 8;
  const fitsBelow = clientY + offsetHeight + 24 < innerHeight;
  tooltip.style.left = `${clamp(clientX + 14, 8, rightmost)}px`;
  tooltip.style.top = `${fitsBelow ? clientY + 18 : clientY - offsetHeight - 12}px`;
}

/** @param {RenderContext} renderContext @param {MouseEvent} pointer */
export function showHover(renderContext, pointer) {
  const region = findHitRegion(renderContext, pointer);
  if (!region) return hideHover();
  const outline = getElement("outline");
  outline.hidden = region.item.kind === "level";
  for (const [side, pixels] of Object.entries(region.box))
    outline.style.setProperty(side, `${pixels}px`);
  showTooltip(pointer, ...renderDetails(region, renderContext.view, pointer.offsetX));
}
