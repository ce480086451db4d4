// Finds calls by their function's name or location.

import { getElement, getInput } from "./dom.js";
import { formatCount, formatCountWithNoun } from "./format.js";
import { memoize } from "./memoize.js";
import { findFirstIndex } from "./view.js";

/** @param {Track} track @param {string} query */
function findMatches({ calls }, query) {
  const needle = query.trim().toLowerCase();
  const sites = [...new Set(calls.map((call) => call.site))];
  const found = new Set(
    sites.filter(({ name, location }) => `${name} ${location}`.toLowerCase().includes(needle)),
  );
  return calls.filter((call) => found.has(call.site));
}

/** @param {Track} track @param {string} query */
export function getMatches(track, query) {
  return memoize(findMatches, track, query);
}

/** @param {PageStore} store @param {boolean} isBackward */
function selectNextMatch(store, isBackward) {
  const { call, query, view } = store.state;
  const matches = getMatches(store.track, query);
  const next = findFirstIndex(matches, ({ index, end }) =>
    call ? index + Number(isBackward) > call.index : end >= view.start,
  );
  store.select(matches.at((next - Number(isBackward)) % matches.length));
}

/** @param {PageStore} store */
function formatMatchCount({ track, state }) {
  const matches = getMatches(track, state.query);
  const index = state.call ? matches.indexOf(state.call) : -1;
  const count = formatCountWithNoun(matches.length, "call");
  return index < 0 ? count : `${formatCount(index + 1)} of ${count}`;
}

/** @param {PageStore} store */
export function attachSearch(store) {
  const field = getInput("search");
  field.addEventListener("input", () => store.update({ query: field.value }));
  field.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key === "Enter" && field.value) selectNextMatch(store, shiftKey);
    if (key === "Escape") getElement("canvas").focus();
  });
  store.watch(["loop", "query", "call"], () => {
    if (field.value !== store.state.query) field.value = store.state.query;
    getElement("match-count").textContent = store.state.query ? formatMatchCount(store) : "";
  });
}
