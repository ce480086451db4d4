// The flame graph of stalled time. It grows downwards, from the state to the innermost frame.

import {
  createButton,
  getElement,
  createElement,
  renderFacts,
  setChildren,
  renderTruncationNote,
  renderNamedLocation,
} from "./dom.js";
import { formatDuration, formatPercent } from "./format.js";
import { hideHover, showTooltip } from "./hover.js";

const MIN_NODE_FRACTION = 0.002;
const MIN_BUTTON_FRACTION = 0.025;
const FLAME_ROW_HEIGHT = 25;

/** @param {PageData["flame_graph"]} flameGraph */
function buildTree({ frames, stacks }) {
  const frame = { name: "all stalled time", file: "", is_user_code: false };
  /** @type {FlameNode} */
  const root = { frame, state: "", ns: 0, parent: null, children: new Map() };
  for (const { path, state, ns } of stacks.items) {
    let parent = root;
    root.ns += ns;
    for (const index of path) {
      const node = parent.children.get(index) ?? {
        frame: frames[index],
        state,
        ns: 0,
        parent,
        children: new Map(),
      };
      parent.children.set(index, node);
      node.ns += ns;
      parent = node;
    }
  }
  return root;
}

/** @param {FlameNode} node @param {FlameNode} root */
function renderNodeDetails({ frame, ns }, root) {
  const time = `${formatDuration(ns)}, ${formatPercent(ns / root.ns)} of all stalled time`;
  return [
    renderNamedLocation({ name: frame.name, location: frame.file, path: "" }),
    renderFacts([["Took", time]]),
  ];
}

/**
 * @param {FlameNode} node @param {FlameNode} root
 * @param {Box} box whose left and width are fractions of the graph's width
 */
function renderNode(node, root, { left, width, top }) {
  const { frame, state, ns } = node;
  const zoom = () => drawFlameGraph(root, node)?.focus({ preventScroll: true });
  const label = [frame.name, " ", createElement("small", "", formatDuration(ns))];
  const className = `flame ${state} ${frame.is_user_code ? "user" : ""}`;
  // A node that is too narrow to click is reached by zooming to its parent.
  const nodeElement =
    width >= MIN_BUTTON_FRACTION ? createButton(className, zoom, ...label) : createElement("span", className);
  nodeElement.addEventListener("pointermove", (event) =>
    showTooltip(event, ...renderNodeDetails(node, root)),
  );
  nodeElement.addEventListener("pointerleave", hideHover);
  Object.assign(nodeElement.style, {
    left: `${100 * left}%`,
    width: `${100 * width}%`,
    top: `${top}px`,
  });
  return nodeElement;
}

/**
 * Draws `focus` and its ancestors at full width. Returns the element of `focus`.
 * @param {FlameNode} root @param {FlameNode} focus
 */
function drawFlameGraph(root, focus) {
  const ancestors = new Set();
  for (let node = focus; node.parent; node = node.parent) ancestors.add(node);
  /** @type {Map<FlameNode, HTMLElement>} */
  const elements = new Map();
  let bottom = 0;
  /** @type {(node: FlameNode, left: number, top: number) => void} */
  const layOutNode = (node, left, top) => {
    const width = Math.min(node.ns / focus.ns, 1);
    if (width < MIN_NODE_FRACTION) return;
    elements.set(node, renderNode(node, root, { left, width, top, height: FLAME_ROW_HEIGHT }));
    bottom = Math.max(bottom, top + FLAME_ROW_HEIGHT);
    const children = [...node.children.values()].sort((a, b) => b.ns - a.ns);
    const onPath = children.filter((child) => ancestors.has(child));
    for (const child of onPath.length ? onPath : children) {
      layOutNode(child, left, top + FLAME_ROW_HEIGHT);
      left += child.ns / focus.ns;
    }
  };
  layOutNode(root, 0, 0);
  hideHover();
  setChildren(getElement("flames"), ...elements.values());
  getElement("flames").style.height = `${bottom}px`;
  return elements.get(focus);
}

/** @param {PageData} data */
export function showFlameGraph({ flame_graph: flameGraph }) {
  if (flameGraph.stacks.items.length === 0) return;
  const root = buildTree(flameGraph);
  getElement("flame-graph").hidden = false;
  getElement("flame-graph").append(renderTruncationNote(flameGraph.stacks) ?? "");
  drawFlameGraph(root, root);
}
