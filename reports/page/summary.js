// The header: the verdict, the caveats, and the navigation.

import { createButton, getElement, createElement } from "./dom.js";
import { formatCount, formatCountWithNoun, formatDuration } from "./format.js";

/** @param {string} text which is truncated if it is too long */
function renderClipped(text) {
  return Object.assign(createElement("span", "clipped", text), { title: text });
}

/** @param {PageData} data */
export function showSummary({ summary, findings }) {
  const { command, verdict, headline } = summary;
  const events = formatCountWithNoun(summary.events + summary.lost, "event");
  const totals = [
    formatCountWithNoun(summary.calls, "call"),
    `${formatCount(summary.lost)} of ${events} lost`,
    `threshold ${formatDuration(summary.threshold_ns)}`,
  ];
  document.title = `${command} · loopscope`;
  getElement("verdict").append(renderClipped(verdict[0]), verdict[1]);
  getElement("verdict").classList.toggle("is-bad", findings.items.length > 0);
  getElement("headline").append(renderClipped(command), headline.slice(command.length));
  getElement("totals").textContent = totals.join(" · ");
  getElement("caveats").append(...summary.caveats.map((caveat) => createElement("p", "", caveat)));
}

/** Uses buttons instead of links, because the URL fragment stores the UI state. */
export function showContents() {
  for (const section of document.querySelectorAll("section")) {
    const { contents } = section.dataset;
    if (contents && !section.hidden)
      getElement("contents").append(createButton("link", () => section.scrollIntoView(), contents));
  }
}

/** Follows the system's theme, until the user selects one. @param {() => void} onChange */
export function syncTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const apply = (/** @type {boolean} */ isDark) => {
    dataset.theme = isDark ? "dark" : "light";
    getElement("theme").textContent = isDark ? "Light theme" : "Dark theme";
  };
  apply(system.matches);
  system.addEventListener("change", () => (apply(system.matches), onChange()));
  getElement("theme").addEventListener(
    "click",
    () => (apply(dataset.theme !== "dark"), onChange()),
  );
}
