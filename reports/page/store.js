// The UI state and its change listeners.

import { buildTrack } from "./track.js";
import { clampRange, getDuration, padRange, scrollToTime } from "./view.js";

/**
 * If the worst stall is below this fraction of the loop's range, the page opens zoomed in on it.
 */
const MIN_STALL_FRACTION = 0.04;

export class Store {
  /** @type {{keys: (keyof State)[], listener: () => void}[]} */
  #watchers = [];
  /** @type {Track[]} */
  #tracks = [];

  /** @param {PageData} data which holds at least one loop */
  constructor(data) {
    this.data = data;
    /** @type {State} */
    this.state = this.getInitialState();
  }

  get track() {
    return this.getTrack(this.state.loop);
  }

  /** @param {number} loop */
  getTrack(loop) {
    return (this.#tracks[loop] ??= buildTrack(this.data, this.data.timeline.loops.items[loop]));
  }

  /** @returns {State} */
  getInitialState() {
    const { fullRange } = this.getTrack(0);
    const stall = this.data.findings.items[0]?.worst?.range ?? fullRange;
    const isNarrow = getDuration(stall) < MIN_STALL_FRACTION * getDuration(fullRange);
    const view = isNarrow ? clampRange(padRange(stall, 1), fullRange) : fullRange;
    return { loop: 0, view, call: null, finding: 0, query: "", step: -1 };
  }

  /**
   * Calls `listener` now, and whenever one of `keys` changes.
   * @param {(keyof State)[]} keys @param {() => void} listener
   */
  watch(keys, listener) {
    this.#watchers.push({ keys, listener });
    listener();
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    const old = this.state;
    const loop = changes.loop ?? old.loop;
    const { fullRange } = this.getTrack(loop);
    const defaults =
      loop === old.loop ? {} : { view: fullRange, call: null, step: Math.min(old.step, 0) };
    const state = (this.state = { ...old, ...defaults, ...changes });
    if (state.view !== old.view) state.view = clampRange(state.view, fullRange);
    for (const { keys, listener } of this.#watchers)
      if (keys.some((key) => state[key] !== old[key])) listener();
  }

  /** Selects a call, and brings it into view. @param {Call | null | undefined} call */
  select(call) {
    if (call) this.update({ call, view: scrollToTime(this.state.view, call.start) });
  }

  /** @param {TimeRange | Bar} range with its wait, if it has one */
  zoomTo(range) {
    const start = "enqueued" in range ? range.enqueued : range.start;
    this.update({ view: padRange({ start, end: range.end }, 0.15) });
  }
}
