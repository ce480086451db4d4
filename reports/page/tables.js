// The tables of callbacks, loops and phases. A click on a heading sorts by that column.

import {
  createButton,
  getElement,
  createElement,
  setChildren,
  renderLocation,
  renderTruncationNote,
  renderNamedLocation,
} from "./dom.js";
import { formatCount, formatDuration, formatPercent } from "./format.js";

/** @param {string | number} a @param {string | number} b */
function compareKeys(a, b) {
  return typeof a === "number" ? a - Number(b) : a.localeCompare(String(b));
}

/**
 * Sorts numbers descending and strings ascending. A second click on `heading` reverses the order.
 * @template Row
 * @param {HTMLElement} heading @param {(row: Row) => string | number} key
 * @param {{row: Row, line: HTMLElement}[]} lines
 */
function sortLines(heading, key, lines) {
  const defaultOrder = typeof key(lines[0].row) === "number" ? "descending" : "ascending";
  const isAscending = heading.ariaSort
    ? heading.ariaSort === "descending"
    : defaultOrder === "ascending";
  for (const other of heading.parentElement?.children ?? []) other.ariaSort = null;
  heading.ariaSort = isAscending ? "ascending" : "descending";
  lines.sort((a, b) => compareKeys(key(a.row), key(b.row)) * (isAscending ? 1 : -1));
  lines[0].line.parentElement?.append(...lines.map(({ line }) => line));
}

/**
 * @template Row
 * @param {string} id @param {TruncatedList<Row>} rows @param {Column<Row>[]} columns
 */
function showTable(id, rows, columns) {
  if (rows.items.length === 0) return;
  const classes = columns.map(({ key, startsGroup }) =>
    [typeof key?.(rows.items[0]) === "number" ? "number" : "", startsGroup ? "group" : ""].join(
      " ",
    ),
  );
  const lines = rows.items.map((row) => {
    const cells = columns.map(({ cell }, i) =>
      createElement("td", classes[i], ...[cell(row)].flat()),
    );
    return { row, line: createElement("tr", "", ...cells) };
  });
  const headings = columns.map(({ title, key }, i) => {
    const heading = createElement("th", classes[i], title);
    if (key)
      setChildren(
        heading,
        createButton("sorter", () => sortLines(heading, key, lines), title),
      );
    return heading;
  });
  const head = createElement("thead", "", createElement("tr", "", ...headings));
  const table = createElement(
    "table",
    "",
    head,
    createElement("tbody", "", ...lines.map(({ line }) => line)),
  );
  getElement(id).append(createElement("div", "scroller", table), renderTruncationNote(rows) ?? "");
  getElement(id).hidden = false;
}

/**
 * @template Row
 * @param {string} title @param {(row: Row) => number} key @param {(value: number) => string} format
 * @returns {Column<Row>}
 */
function createNumberColumn(title, key, format) {
  return { title, key, cell: (row) => format(key(row)) };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Percentiles | null} getPercentiles
 * @param {(row: Row, percentile: Percentile) => boolean} isBound
 * @returns {Column<Row>[]}
 */
function createPercentileColumns(title, getPercentiles, isBound = () => false) {
  return /** @type {const} */ (["p50", "p99", "max"]).map((percentile, i) => ({
    title: `${title} ${percentile}`,
    key: (row) => getPercentiles(row)?.[percentile] ?? -1,
    startsGroup: i === 0,
    cell(row) {
      const percentiles = getPercentiles(row);
      const limit = isBound(row, percentile) ? "≤ " : "";
      return percentiles ? `${limit}${formatDuration(percentiles[percentile])}` : "–";
    },
  }));
}

/** @param {string} countTitle @returns {Column<RunTimes>[]} */
function createRunColumns(countTitle) {
  return [
    createNumberColumn(countTitle, (row) => row.count, formatCount),
    createNumberColumn("Total", (row) => row.total_ns, formatDuration),
    ...createPercentileColumns("Run", (/** @type {RunTimes} */ row) => row.run_ns),
  ];
}

/** @param {PageStore | null} store @param {string} text @param {Partial<State>} changes */
function renderTimelineLink(store, text, changes) {
  const show = () => (store?.update(changes), scrollTo(0, 0));
  return store ? createButton("link", show, text) : createElement("code", "", text);
}

/** @param {PageStore | null} store @returns {Column<CallbackRow>[]} */
function createCallbackColumns(store) {
  const getWaits = (/** @type {CallbackRow} */ row) => row.wait_ns;
  return [
    {
      title: "Callback",
      key: (row) => row.name,
      cell: (row) =>
        renderTimelineLink(store, row.name, { query: `${row.name} ${row.location}`.trim() }),
    },
    { title: "Location", key: (row) => row.location, cell: renderLocation },
    { title: "Queue", key: (row) => row.queue, cell: (row) => row.queue },
    ...createRunColumns("Calls"),
    ...createPercentileColumns("Wait", getWaits, (row, percentile) => row.bounds[percentile]),
  ];
}

/** Returns one column, or none if no row has an origin. @param {CallbackRow[]} rows */
function createOriginColumns(rows) {
  /** @type {Column<CallbackRow>} */
  const column = {
    title: "Scheduled by",
    cell: ({ origins }) => [
      ...origins.items.map(renderNamedLocation),
      renderTruncationNote(origins),
    ],
    startsGroup: true,
  };
  return rows.some(({ origins }) => origins.items.length) ? [column] : [];
}

/** @param {PageStore | null} store @param {Loop[]} loops @returns {Column<Loop>[]} */
function createLoopColumns(store, loops) {
  return [
    {
      title: "Process",
      key: (loop) => loop.process,
      cell: (loop) => renderTimelineLink(store, loop.process || "?", { loop: loops.indexOf(loop) }),
    },
    createNumberColumn("pid", (loop) => loop.pid, String),
    createNumberColumn("tid", (loop) => loop.tid, String),
    createNumberColumn("Observed", (loop) => loop.observed_ns, formatDuration),
    createNumberColumn("Busy", (loop) => loop.utilisation, formatPercent),
    createNumberColumn("Stalls", (loop) => loop.stall_count, formatCount),
    createNumberColumn("Stalled", (loop) => loop.stalled_ns, formatDuration),
  ];
}

/** @param {PageData} data @param {PageStore | null} store */
export function showTables({ tables, timeline }, store) {
  const { callbacks } = tables;
  showTable("callbacks", callbacks, [
    ...createCallbackColumns(store),
    ...createOriginColumns(callbacks.items),
  ]);
  showTable("loops", timeline.loops, createLoopColumns(store, timeline.loops.items));
  showTable("phases", { items: tables.phases.filter((row) => row.count > 0), note: null }, [
    { title: "Phase", key: (row) => row.name, cell: (row) => row.name },
    ...createRunColumns("Turns"),
  ]);
}
