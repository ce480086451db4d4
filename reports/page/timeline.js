// The timeline's panel: draws it whenever the state, its size or the theme changes.

import { getElement, createElement } from "./dom.js";
import { drawTimeline } from "./draw.js";
import { formatCountWithNoun, formatDuration } from "./format.js";
import { hideHover } from "./hover.js";
import { computeLayout } from "./layout.js";
import { memoize } from "./memoize.js";
import { drawOverview } from "./overview.js";
import { readPalette } from "./palette.js";
import { getDuration, findOverlapping } from "./view.js";

const NAMES_WIDTH = 100;
const RIGHT_MARGIN = 14;

/** @param {Loop} loop */
function renderLoopOption(loop) {
  const stalls = formatCountWithNoun(loop.stall_count, "stall");
  return createElement("option", "", `${loop.process} · tid ${loop.tid} · ${stalls}`);
}

/** @param {PageStore} store */
function showPicker(store) {
  const picker = /** @type {HTMLSelectElement} */ (getElement("picker"));
  picker.append(...store.data.timeline.loops.items.map(renderLoopOption));
  picker.hidden = picker.length < 2;
  picker.addEventListener("change", () => store.update({ loop: picker.selectedIndex }));
  store.watch(["loop"], () => (picker.selectedIndex = store.state.loop));
}

/** @param {Track} track */
function showLegend({ loop, calls, summarisedRanges }) {
  getElement("key-stall").hidden = loop.stalls.length === 0;
  getElement("key-gap").hidden = loop.gaps.length === 0;
  getElement("key-mean").hidden = summarisedRanges.length === 0;
  getElement("key-bound").hidden = !calls.some((call) => call.isBound);
}

/** Returns the `report` options that select exactly this time range. @param {TimeRange} view */
function formatWindowOptions({ start, end }) {
  const decimals = Math.min(Math.max(Math.ceil(8 - Math.log10(end - start)), 0), 6);
  const formatMs = (/** @type {number} */ ns, /** @type {(x: number) => number} */ round) =>
    `${(round(ns / 10 ** (6 - decimals)) / 10 ** decimals).toFixed(decimals)}ms`;
  return `--from ${formatMs(start, Math.floor)} --to ${formatMs(end, Math.ceil)}`;
}

/** @param {RenderContext} renderContext */
function describeView({ view, track }) {
  const [shown, fullRange] = [view, track.fullRange].map((range) =>
    formatDuration(getDuration(range)),
  );
  getElement("range").textContent =
    view === track.fullRange ? `all ${fullRange}` : `${shown} of ${fullRange}`;
  const isPartial =
    findOverlapping(track.incompleteRanges, view).length > 0 && view !== track.fullRange;
  getElement("window").textContent = isPartial
    ? formatWindowOptions(view)
    : "--from TIME --to TIME";
  getElement("more-detail").hidden = !track.loop.load;
}

export class Timeline {
  canvas = /** @type {HTMLCanvasElement} */ (getElement("canvas"));
  #pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  #isDrawPending = false;

  /** @param {PageStore} store */
  constructor(store) {
    this.store = store;
    getElement("notes").textContent = store.data.timeline.notes.join(" ");
    getElement("timeline").hidden = false;
    showPicker(store);
    this.renderContext = this.#draw();
    store.watch(["loop"], () => showLegend(store.track));
    store.watch(["loop", "view", "call", "finding", "query", "step"], () => this.scheduleDraw());
    new ResizeObserver(() => this.scheduleDraw()).observe(getElement("plot"));
  }

  scheduleDraw() {
    hideHover();
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      this.renderContext = this.#draw();
    });
  }

  #draw() {
    const { track, state } = this.store;
    const { clientWidth: width, clientHeight: availableHeight } = getElement("plot");
    const layout = computeLayout(track, availableHeight);
    /** @type {RenderContext} */
    const renderContext = {
      context: this.#pen,
      view: state.view,
      track,
      layout,
      width,
      height: layout.height,
      left: NAMES_WIDTH,
      right: Math.max(width - RIGHT_MARGIN, NAMES_WIDTH + 1),
      palette: memoize(readPalette, this.#pen, document.documentElement.dataset.theme),
      hitRegions: [],
      rowBands: new Map(),
    };
    drawTimeline(renderContext, this.store);
    drawOverview(renderContext);
    describeView(renderContext);
    return renderContext;
  }
}
