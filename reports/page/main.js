// The entry point of the page.

import { syncUrlState } from "./url_state.js";
import { attachControls } from "./controls.js";
import { getElement } from "./dom.js";
import { showFindings } from "./findings.js";
import { showFlameGraph } from "./flame_graph.js";
import { showHistograms } from "./histograms.js";
import { showInspector } from "./inspector.js";
import { attachKeys } from "./keys.js";
import { showReplay } from "./replay.js";
import { attachSearch } from "./search.js";
import { Store } from "./store.js";
import { syncTheme, showContents, showSummary } from "./summary.js";
import { showTables } from "./tables.js";
import { Timeline } from "./timeline.js";

/** @param {PageStore} store */
function showTimeline(store) {
  syncUrlState(store);
  showInspector(store);
  showReplay(store);
  attachSearch(store);
  attachKeys(store);
  const timeline = new Timeline(store);
  attachControls(timeline);
  return timeline;
}

/** @param {PageData} data */
function showPage(data) {
  syncTheme(() => timeline?.scheduleDraw());
  const store = data.timeline.loops.items.length ? new Store(data) : null;
  showSummary(data);
  showFindings(data, store);
  showFlameGraph(data);
  showHistograms(data);
  showTables(data, store);
  showContents();
  const timeline = store && showTimeline(store);
}

showPage(JSON.parse(getElement("data").textContent ?? ""));
