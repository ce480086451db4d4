// Stores the UI state in the URL fragment, so that a view can be linked.

import { getSteps } from "./steps.js";
import { findCallById } from "./track.js";
import { padRange } from "./view.js";

/** Browsers rate-limit history.replaceState(). */
const URL_UPDATE_DELAY_MS = 150;

/** @param {State} state */
function formatFragment({ loop, view, call, finding, query, step }) {
  const [from, to] = [Math.round(view.start), Math.round(view.end)];
  const fields = { loop: loop + 1, from, to, finding: finding + 1 };
  const extras = Object.entries({ call: call?.id, search: query, step: step + 1 });
  const pairs = [...Object.entries(fields), ...extras.filter(([, value]) => value)];
  return `#${new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * A missing or invalid parameter takes its initial value.
 * @param {PageStore} store @returns {State}
 */
function parseFragment(store) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const readInteger = (/** @type {string} */ name) => parseInt(fields.get(name) ?? "", 10);
  const initial = store.getInitialState();
  const loop = store.data.timeline.loops.items[readInteger("loop") - 1]
    ? readInteger("loop") - 1
    : 0;
  const track = store.getTrack(loop);
  const view = { start: readInteger("from"), end: readInteger("to") };
  const hasView = view.start < view.end && Number.isFinite(view.start + view.end);
  return {
    loop,
    view: hasView ? padRange(view, 0) : loop === 0 ? initial.view : track.fullRange,
    call: findCallById(track, readInteger("call")),
    finding: readInteger("finding") >= 0 ? readInteger("finding") - 1 : initial.finding,
    query: fields.get("search") ?? "",
    step:
      readInteger("step") > 0
        ? Math.min(readInteger("step"), Math.max(getSteps(track).length, 1)) - 1
        : -1,
  };
}

/** @param {PageStore} store */
export function syncUrlState(store) {
  const load = () => store.update(parseFragment(store));
  const save = () => history.replaceState(null, "", formatFragment(store.state));
  load();
  addEventListener("hashchange", load);
  const initialState = store.state;
  let timer = 0;
  store.watch(["loop", "view", "call", "finding", "query", "step"], () => {
    clearTimeout(timer);
    if (store.state !== initialState) timer = setTimeout(save, URL_UPDATE_DELAY_MS);
  });
}
