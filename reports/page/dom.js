// DOM helpers. A string always becomes a text node, so no name is parsed as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function createElement(tag, className, ...children) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  setChildren(created, ...children);
  return created;
}

/** @param {string} id */
export function getElement(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
export function createButton(className, action, ...children) {
  const created = createElement("button", className, ...children);
  created.addEventListener("click", action);
  return created;
}

/** @param {HTMLElement} parent @param {Child[]} children */
export function setChildren(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== null));
}

/** @param {string} id */
export function getInput(id) {
  return /** @type {HTMLInputElement} */ (getElement(id));
}

/** @param {{location: string, path?: string}} entry */
export function renderLocation(entry) {
  return Object.assign(createElement("span", "location", entry.location), {
    title: entry.path ?? "",
  });
}

/** @param {NamedLocation | Site} entry */
export function renderNamedLocation(entry) {
  return createElement(
    "span",
    "named-location",
    createElement("code", "", entry.name),
    " ",
    renderLocation(entry),
  );
}

/** @param {TruncatedList<unknown>} list */
export function renderTruncationNote(list) {
  return list.note ? createElement("p", "note", list.note) : null;
}

/**
 * Returns a definition list of the `facts` that have a value.
 * @param {[string, ...Child[]][]} facts
 */
export function renderFacts(facts) {
  const entries = facts
    .filter(([, ...values]) => values.some(Boolean))
    .flatMap(([term, ...values]) => [
      createElement("dt", "", term),
      createElement("dd", "", ...values),
    ]);
  return createElement("dl", "", ...entries);
}
