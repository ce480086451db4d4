// Keyboard shortcuts. A button with the same action has the key in its `data-key`.

import { getElement, createElement } from "./dom.js";
import { getRelatives } from "./inspector.js";
import { moveStep, moveToCallback, openReplay, togglePlayback } from "./replay.js";
import { findFirstIndex, panView, zoomView } from "./view.js";

/** @param {PageStore} store @param {(view: TimeRange) => TimeRange} move */
function moveView(store, move) {
  store.update({ view: move(store.state.view) });
}

/**
 * Zooms about the selected call, if that is in view.
 * @param {PageStore} store @param {number} factor
 */
function zoomBy(store, factor) {
  const { view, call } = store.state;
  const anchor = call ? (call.start - view.start) / (view.end - view.start) : -1;
  store.update({ view: zoomView(view, factor, anchor >= 0 && anchor <= 1 ? anchor : 0.5) });
}

/**
 * If no call is selected, selects the first call in view.
 * @param {PageStore} store @param {number} direction
 */
function selectNeighbour(store, direction) {
  const { call, view } = store.state;
  const { calls } = store.track;
  store.select(
    calls[call ? call.index + direction : findFirstIndex(calls, ({ end }) => end >= view.start)],
  );
}

/** @param {PageStore} store */
function getSelectedRelatives({ track, state }) {
  return state.call && getRelatives(track, state.call);
}

/** @type {[keys: string[], help: string, action: (store: PageStore) => void][]} */
const KEYS = [
  [["+", "=", "w"], "Zoom in", (store) => zoomBy(store, 2)],
  [["-", "s"], "Zoom out", (store) => zoomBy(store, 0.5)],
  [["ArrowLeft", "a"], "Pan left", (store) => moveView(store, (view) => panView(view, -0.2))],
  [["ArrowRight", "d"], "Pan right", (store) => moveView(store, (view) => panView(view, 0.2))],
  [["0"], "Show the whole loop", (store) => moveView(store, () => store.track.fullRange)],
  [["/"], "Search; Enter goes to the next match", () => getElement("search").focus()],
  [["]"], "Select the next call", (store) => selectNeighbour(store, 1)],
  [["["], "Select the previous call", (store) => selectNeighbour(store, -1)],
  [["p"], "Select its parent", (store) => store.select(getSelectedRelatives(store)?.parent)],
  [
    ["c"],
    "Select its first child",
    (store) => store.select(getSelectedRelatives(store)?.children[0]),
  ],
  [["z"], "Zoom to it", (store) => store.state.call && store.zoomTo(store.state.call)],
  [
    ["Escape"],
    "Clear the selection and search",
    (store) => store.update({ call: null, query: "" }),
  ],
  [["f"], "Show the findings", (store) => store.update({ step: -1 })],
  [["r"], "Replay from the selected call", (store) => openReplay(store)],
  [["."], "Step forward", (store) => moveStep(store, 1)],
  [[","], "Step back", (store) => moveStep(store, -1)],
  [[">"], "Go to the next callback", (store) => moveToCallback(store, 1)],
  [["<"], "Go to the previous callback", (store) => moveToCallback(store, -1)],
  [["k"], "Play or pause", (store) => togglePlayback(store)],
  [
    ["?"],
    "Show these keys",
    () => /** @type {HTMLDialogElement} */ (getElement("help")).showModal(),
  ],
];

/** @param {string | undefined} key */
function findAction(key) {
  return KEYS.find(([keys]) => keys.includes(key ?? ""))?.[2];
}

/**
 * Returns true if the browser, a dialog or the focused control handles the key.
 * @param {KeyboardEvent} event
 */
function shouldIgnoreKey({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || getElement("help").hasAttribute("open")) return true;
  if (!(target instanceof HTMLElement) || key === "Escape") return false;
  const usesArrowKeys = target.matches("[type=range], .scroller") && key.startsWith("Arrow");
  return usesArrowKeys || target.matches("select, [type=search]");
}

function listKeys() {
  const formatKey = (/** @type {string} */ key) =>
    key.replace("ArrowLeft", "←").replace("ArrowRight", "→");
  for (const [keys, help] of KEYS) {
    const term = createElement(
      "dt",
      "",
      ...keys.map((key) => createElement("kbd", "", formatKey(key))),
    );
    getElement("keys").append(term, createElement("dd", "", help));
  }
}

/** @param {PageStore} store */
export function attachKeys(store) {
  listKeys();
  getElement("help-close").addEventListener("click", () =>
    getElement("help").closest("dialog")?.close(),
  );
  addEventListener("keydown", (event) => {
    const action = findAction(event.key);
    if (!action || shouldIgnoreKey(event)) return;
    event.preventDefault();
    action(store);
  });
  for (const control of document.querySelectorAll("button"))
    if (control.dataset.key)
      control.addEventListener("click", () => findAction(control.dataset.key)?.(store));
}
