// Moves the replay from step to step.

import { getElement, getInput } from "./dom.js";
import { formatCount } from "./format.js";
import { showPanel } from "./replay_panel.js";
import { getSteps } from "./steps.js";
import { clamp, findFirstIndex, scrollToTime } from "./view.js";

const PLAYBACK_INTERVAL_MS = 1400;
let playbackTimer = 0;

/** @param {PageStore} store @param {number} index */
function goToStep(store, index) {
  const steps = getSteps(store.track);
  const step = Math.max(clamp(index, 0, steps.length - 1), 0);
  if (steps.length === 0) return store.update({ step });
  const { call, time } = steps[step];
  store.update({
    step,
    call: call.isNotRun ? null : call,
    view: scrollToTime(store.state.view, time),
  });
}

/**
 * Opens the replay at the selected call's start, or else at the start of the view.
 * @param {PageStore} store
 */
export function openReplay(store) {
  const { call, view } = store.state;
  const steps = getSteps(store.track);
  const start = steps.findIndex((step) => step.call === call && step.kind === "started");
  goToStep(store, start >= 0 ? start : findFirstIndex(steps, ({ time }) => time >= view.start));
}

/** @param {PageStore} store @param {number} direction */
export function moveStep(store, direction) {
  if (store.state.step < 0) openReplay(store);
  else goToStep(store, store.state.step + direction);
}

/** @param {PageStore} store @param {number} direction */
export function moveToCallback(store, direction) {
  const steps = getSteps(store.track);
  let step = store.state.step + direction;
  while (steps[step] && steps[step].kind !== "started") step += direction;
  moveStep(store, step - store.state.step);
}

function stopPlayback() {
  clearInterval(playbackTimer);
  playbackTimer = 0;
  getElement("play").textContent = "Play";
}

/** @param {PageStore} store */
export function togglePlayback(store) {
  if (playbackTimer) return stopPlayback();
  playbackTimer = setInterval(() => moveStep(store, 1), PLAYBACK_INTERVAL_MS);
  getElement("play").textContent = "Pause";
  if (store.state.step === getSteps(store.track).length - 1) goToStep(store, 0);
  else moveStep(store, 1);
}

/** @param {PageStore} store */
function showStep(store) {
  const { step } = store.state;
  const steps = getSteps(store.track);
  getElement("replay-panel").hidden = steps.length === 0;
  getElement("no-steps").hidden = steps.length > 0;
  if (step >= steps.length - 1) stopPlayback();
  if (steps.length === 0) return;
  Object.assign(getInput("scrubber"), { max: steps.length - 1, value: step });
  getElement("timestamp").textContent = `at ${(steps[step].time / 1e6).toFixed(3)} ms`;
  getElement("position").textContent = `${formatCount(step + 1)} of ${formatCount(steps.length)}`;
  showPanel(store, steps[step], steps[step - 1]);
}

/** @param {PageStore} store */
export function showReplay(store) {
  const scrubber = getInput("scrubber");
  scrubber.addEventListener("input", () => goToStep(store, scrubber.valueAsNumber));
  getElement("replay-tab").hidden = false;
  store.watch(["loop", "step"], () => {
    const isOpen = store.state.step >= 0;
    getElement("replay").hidden = !isOpen;
    getElement("findings").hidden = isOpen;
    getElement("replay-tab").ariaPressed = String(isOpen);
    getElement("findings-tab").ariaPressed = String(!isOpen);
    if (isOpen) showStep(store);
    else stopPlayback();
  });
}
