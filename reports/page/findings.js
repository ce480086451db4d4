// The ranked findings. At most one is expanded.

import {
  createButton,
  getElement,
  createElement,
  renderFacts,
  renderTruncationNote,
  renderNamedLocation,
} from "./dom.js";
import { formatCountWithNoun, formatDuration, formatPercent } from "./format.js";
import { copyText, formatFindingMarkdown } from "./markdown.js";
import { padRange } from "./view.js";

const MAX_EXPANDED_FRAMES = 3;

/** @param {Frame} frame */
function renderFrame(frame) {
  const source = frame.text && createElement("code", "source", frame.text);
  if (source) source.title = source.textContent ?? "";
  return createElement("div", `frame ${frame.role}`, renderNamedLocation(frame), source);
}

/** @param {Frame[]} frames */
function renderCollapsedFrames(frames) {
  const isRuntime = frames.every(({ role }) => role === "runtime");
  const count = formatCountWithNoun(frames.length, isRuntime ? "runtime frame" : "more frame");
  return createElement(
    "details",
    "",
    createElement("summary", "", count),
    ...frames.map(renderFrame),
  );
}

/**
 * Collapses runtime frames, and user frames beyond MAX_EXPANDED_FRAMES.
 * @param {Finding} finding
 */
function renderStack({ stack }) {
  /** @type {(Frame | Frame[])[]} */
  const parts = [];
  let expandedCount = 0;
  for (const frame of stack.items) {
    const last = parts.at(-1);
    if (frame.role === "cause" || (frame.role === "user" && ++expandedCount < MAX_EXPANDED_FRAMES))
      parts.push(frame);
    else if (Array.isArray(last)) last.push(frame);
    else parts.push([frame]);
  }
  const shown = parts.map((part) =>
    Array.isArray(part) ? renderCollapsedFrames(part) : renderFrame(part),
  );
  return parts.length ? createElement("div", "stack", ...shown, renderTruncationNote(stack)) : null;
}

/** @param {PageStore | null} store @param {Finding} finding */
function showWorstStall(store, { worst }) {
  if (!worst) return;
  store?.update({ loop: worst.loop, view: padRange(worst.range, 0.25) });
  getElement("canvas").scrollIntoView({ block: "nearest" });
}

/** @param {PageData} data @param {PageStore | null} store @param {Finding} finding */
function renderActions({ summary }, store, finding) {
  const copy = createButton("", copyFinding, "Copy as Markdown");
  async function copyFinding() {
    copy.textContent = (await copyText(formatFindingMarkdown(finding, summary)))
      ? "Copied"
      : "Not copied";
    setTimeout(() => (copy.textContent = "Copy as Markdown"), 1500);
  }
  const zoom = finding.worst
    ? createButton("", () => showWorstStall(store, finding), "Zoom to the stall")
    : createElement("span", "note", "Its stalls are not on this timeline.");
  return createElement("div", "buttons", zoom, copy);
}

/** @param {PageData} data @param {PageStore | null} store @param {Finding} finding */
function renderBody(data, store, finding) {
  const { delayed, advice, facts } = finding;
  const delayedRows = delayed.items.map((text) => createElement("div", "delayed", text));
  const list = renderFacts([
    ["Delayed", ...delayedRows, renderTruncationNote(delayed)],
    ["Try", advice],
    ...facts,
  ]);
  return createElement(
    "div",
    "body",
    renderStack(finding),
    list,
    renderActions(data, store, finding),
  );
}

/** @param {Finding} finding @param {number} index @param {() => void} onPress */
function renderHeading({ cause, duration, kind, description }, index, onPress) {
  const rank = createElement("span", "rank", String(index + 1));
  const title = createElement(
    "span",
    "title",
    createElement("code", "", cause),
    " ",
    createElement("b", "", duration),
  );
  const detail = createElement(
    "span",
    "description",
    createElement("span", "tag", kind),
    " ",
    description,
  );
  return createButton("toggle", onPress, rank, createElement("span", "", title, detail));
}

/** @param {PageData} data */
function renderEmptyState({ summary, timeline, tables }) {
  const formatLongest = (/** @type {"wait_ns" | "run_ns"} */ key) => {
    const ns = (/** @type {CallbackRow} */ row) => row[key]?.max ?? 0;
    const [row] = tables.callbacks.items.filter(ns).sort((a, b) => ns(b) - ns(a));
    const limit = key === "wait_ns" && row?.bounds.max ? "at most " : "";
    return row ? `${limit}${formatDuration(ns(row))}, ${row.name}` : null;
  };
  const fractions = timeline.loops.items.map((loop) => loop.utilisation);
  const facts = renderFacts([
    ["Longest run", formatLongest("run_ns")],
    ["Longest wait", formatLongest("wait_ns")],
    ["Busy", fractions.length ? `${formatPercent(Math.max(...fractions))} of the time` : null],
  ]);
  const threshold = formatDuration(summary.threshold_ns);
  const hint = createElement(
    "p",
    "note",
    `For stalls under ${threshold}, report with a lower --threshold.`,
  );
  return createElement(
    "div",
    "empty-state",
    createElement("strong", "", "No findings"),
    facts,
    hint,
  );
}

/** @param {PageData} data @param {PageStore | null} store which is null if there is no timeline */
export function showFindings(data, store) {
  const { findings } = data;
  const expandFinding = (/** @type {number} */ openIndex) =>
    entries.forEach(({ toggle, body }, index) => {
      toggle.ariaExpanded = String(index === openIndex);
      body.hidden = index !== openIndex;
    });
  const entries = findings.items.map((finding, index) => {
    const body = renderBody(data, store, finding);
    const toggle = renderHeading(finding, index, () => {
      const openIndex = body.hidden ? index : -1;
      if (body.hidden) showWorstStall(store, finding);
      if (store) store.update({ finding: openIndex });
      else expandFinding(openIndex);
    });
    return {
      toggle,
      body,
      listItem: createElement("li", "finding", createElement("h3", "", toggle), body),
    };
  });
  const list = entries.length
    ? createElement("ol", "", ...entries.map(({ listItem }) => listItem))
    : renderEmptyState(data);
  getElement("findings").append(list, renderTruncationNote(findings) ?? "");
  getElement("findings-tab").append(entries.length ? ` (${entries.length})` : "");
  expandFinding(0);
  store?.watch(["finding"], () => {
    expandFinding(store.state.finding);
    const { listItem } = entries[store.state.finding] ?? {};
    if (listItem && store.state.finding > 0) listItem.scrollIntoView({ block: "nearest" });
  });
}
