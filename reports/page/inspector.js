// The line under the timeline that describes the selected call.

import {
  createButton,
  getElement,
  createElement,
  setChildren,
  renderNamedLocation,
} from "./dom.js";
import { formatCount } from "./format.js";
import { getCallFacts } from "./hover.js";
import { memoize } from "./memoize.js";
import { findCallById, findChildren } from "./track.js";

const MAX_NAMED_CHILDREN = 3;

/** @param {Track} track @param {Call} call */
function findRelatives(track, call) {
  return { call, parent: findCallById(track, call.parentId), children: findChildren(track, call) };
}

/** @param {Track} track @param {Call} call */
export function getRelatives(track, call) {
  return memoize(findRelatives, track, call);
}

/** @param {string} label @param {Child[]} values */
function renderFact(label, ...values) {
  return createElement("span", "fact", createElement("span", "label", label), ...values);
}

/** @param {PageStore} store @param {Call} call */
function renderRelatives(store, call) {
  const { parent, children } = getRelatives(store.track, call);
  const renderLink = (/** @type {Call} */ other) =>
    createButton("link", () => store.select(other), other.site.name);
  const omittedCount = children.length - MAX_NAMED_CHILDREN;
  const missingParent = call.parentId ? "not on this page" : "none recorded";
  const named = children.slice(0, MAX_NAMED_CHILDREN).map(renderLink);
  return [
    renderFact("Scheduled by", parent ? renderLink(parent) : missingParent),
    call.site.from && call.queue !== "main" ? renderFact("Scheduled at", call.site.from) : null,
    named.length
      ? renderFact("Children", ...named, omittedCount > 0 ? `+${formatCount(omittedCount)}` : null)
      : null,
  ];
}

/** @param {PageStore} store */
export function showInspector(store) {
  store.watch(["call"], () => {
    const { call } = store.state;
    getElement("hints").hidden = Boolean(call);
    getElement("selected").hidden = !call;
    if (!call) return;
    const facts = getCallFacts(call).map(([label, text]) => renderFact(label, text));
    const id = call.id ? renderFact("Call", `#${call.id}`) : null;
    setChildren(getElement("selected-call"), renderNamedLocation(call.site), ...facts);
    setChildren(getElement("selected-relatives"), id, ...renderRelatives(store, call));
  });
}
