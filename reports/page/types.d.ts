// The JSON that reports/html/ embeds. Times are in nanoseconds, relative to the trace's start.

interface PageData {
  summary: Summary;
  findings: TruncatedList<Finding>;
  timeline: TimelineData;
  tables: { phases: RunTimes[]; queues: Queue[]; callbacks: TruncatedList<CallbackRow> };
  flame_graph: { frames: FlameFrame[]; stacks: TruncatedList<FlameStack> };
}

/** `note` counts the omitted items. It is null if the list is complete. */
interface TruncatedList<T> {
  items: T[];
  note: string | null;
}

/** A table of integers, as reports/html/packed_table.h describes. */
type PackedTable = string;

interface TimeRange {
  start: number;
  end: number;
}

interface Summary {
  command: string;
  verdict: [subject: string, predicate: string];
  headline: string;
  caveats: string[];
  calls: number;
  events: number;
  lost: number;
  threshold_ns: number;
}

interface NamedLocation {
  name: string;
  location: string;
  /** The location with its directory. */
  path: string;
}

interface Frame extends NamedLocation {
  role: "cause" | "user" | "runtime";
  /** The source line. */
  text: string | null;
}

interface Finding {
  kind: string;
  cause: string;
  duration: string;
  description: string;
  /** Innermost first. */
  stack: TruncatedList<Frame>;
  facts: [label: string, text: string][];
  delayed: TruncatedList<string>;
  advice: string;
  /** Null if it has no stall in the window. */
  worst: { loop: number; range: TimeRange } | null;
}

interface TimelineData {
  /** The first loop has the worst stall of the first finding. */
  loops: TruncatedList<Loop>;
  sites: Site[];
  dispatch_reasons: DispatchReason[];
  queues_by_priority: string[];
  notes: string[];
}

interface Site {
  name: string;
  location: string;
  /** "timer", "new connection" */
  noun: string;
  /** The line that scheduled it. */
  from: string | null;
}

/** Why the loop ran a call next. */
interface DispatchReason {
  rule: string;
  text: string;
}

interface Loop {
  process: string;
  pid: number;
  tid: number;
  observed_ns: number;
  utilisation: number;
  stall_count: number;
  stalled_ns: number;
  range: TimeRange;
  /**
   * Ranges in which the page has every call that ran. An incomplete one omits some pending calls.
   */
  details: (TimeRange & { omits_pending_calls: boolean })[];
  calls: PackedTable;
  /** Calls that were cancelled at `start` or, if unfinished, were not yet due at the end. */
  calls_not_run: PackedTable;
  jobs: PackedTable;
  iterations: PackedTable;
  depths: PackedTable;
  stalls: Stall[];
  gaps: TimeRange[];
  /** Null when the page holds every call. */
  load: Load | null;
  /** Null if every microtask has a record. */
  omitted_microtasks_note: string | null;
}

interface Stall extends TimeRange {
  /** The index of its finding. */
  finding: number;
  name: string;
  /** The thread pool was saturated, and the loop was not blocked. */
  is_pool_stall: boolean;
}

/** One row per time bucket. `lags` holds maxima, and the other tables hold means in thousandths. */
interface Load {
  bucket_ns: number;
  running: PackedTable[];
  waiting: PackedTable[];
  busy: PackedTable;
  jobs_waiting: PackedTable;
  jobs_working: PackedTable;
  lags: PackedTable;
}

type Percentile = "p50" | "p99" | "max";
type Percentiles = Record<Percentile, number>;

interface RunTimes {
  name: string;
  count: number;
  total_ns: number;
  run_ns: Percentiles | null;
}

interface CallTimes extends RunTimes {
  wait_ns: Percentiles | null;
  /** Which percentiles of `wait_ns` may be upper bounds. */
  bounds: Record<Percentile, boolean>;
}

/** Bucket i counts the durations from 2^i up to 2^(i+1). */
interface Queue extends CallTimes {
  wait_buckets: number[];
  run_buckets: number[];
}

interface CallbackRow extends CallTimes, NamedLocation {
  queue: string;
  origins: TruncatedList<NamedLocation>;
}

interface FlameFrame {
  name: string;
  file: string;
  is_user_code: boolean;
}

interface FlameStack {
  /** The thread state, as a CSS class. */
  state: string;
  /** Indexes of frames, outermost first. The first names the state. */
  path: number[];
  ns: number;
}

// The page's own data structures.

/** A wait, and then a run from `start` to `end`. */
interface Bar extends TimeRange {
  enqueued: number;
  site: Site;
  isBound: boolean;
  /** The row in its StackedLane. */
  row: number;
}

interface Call extends Bar {
  /** The id in `report --calls` and `explain`; 0 if it never ran. */
  id: number;
  /** The index in `Track.calls`. */
  index: number;
  parentId: number;
  scheduled: number | null;
  /** When it became pending. For a timer or a pool job, this precedes `enqueued`. */
  pending: number;
  queue: string;
  /** Empty if it never ran. */
  phase: string;
  dispatchReason: DispatchReason;
  isWaitKnown: boolean;
  isUnfinished: boolean;
  isRepeat: boolean;
  isNotRun: boolean;
}

interface Lane<Item extends TimeRange> {
  name: string;
  items: Item[];
  /** The mean item count of each time bucket; empty if `items` is complete. */
  means: number[];
}

interface StackedLane extends Lane<Bar> {
  rows: number;
  /** The number of rows used by waits that reach the stall threshold. */
  stalledRows: number;
}

/** One loop, ready to draw. */
interface Track {
  loop: Loop;
  fullRange: TimeRange;
  calls: Call[];
  callsNotRun: Call[];
  busy: Lane<TimeRange>;
  phases: Lane<Call>[];
  /** The queues, then the pool. */
  stackedLanes: StackedLane[];
  depths: { time: number; count: number }[];
  meanDepths: number[];
  peakLags: number[];
  /** Where time buckets replace the individual runs, and where they replace the waits. */
  summarisedRanges: TimeRange[];
  incompleteRanges: TimeRange[];
}

/** The UI state. All of it is stored in the URL fragment. */
interface State {
  loop: number;
  view: TimeRange;
  call: Call | null;
  /** The index of the expanded finding, or -1. */
  finding: number;
  query: string;
  /** The index of the replay step, or -1 while the replay is closed. */
  step: number;
}

interface ReplayStep {
  kind: "scheduled" | "ready" | "started" | "ended" | "cleared";
  time: number;
  call: Call;
  /** Orders steps that have the same `time`. */
  tieBreaker: number;
}

interface Band {
  top: number;
  height: number;
}

interface Box extends Band {
  left: number;
  width: number;
}

/** A canvas, on which x from `left` to `right` represents `view`. */
interface Surface {
  context: CanvasRenderingContext2D;
  palette: Palette;
  view: TimeRange;
  track: Track;
  width: number;
  height: number;
  left: number;
  right: number;
  /** Appended while drawing, so the topmost region is last. */
  hitRegions: HitRegion[];
}

interface Layout {
  height: number;
  stalls: Band;
  phases: Band[];
  stackedLanes: Band[];
  depth: Band;
  lag: Band;
}

/** The state of one rendered frame of the timeline. */
interface RenderContext extends Surface {
  layout: Layout;
  /**
   * For each StackedLane drawn, by name: returns the row of `bar`, or null if it is not in view.
   */
  rowBands: Map<string, (bar: Bar) => Band | null>;
}

type HitItem =
  | { kind: "call"; span: Call }
  | { kind: "job"; span: Bar }
  | { kind: "stall"; span: Stall }
  | { kind: "iteration"; span: TimeRange }
  | { kind: "gap"; span: TimeRange }
  | { kind: "level"; columns: Float64Array; describe: (value: number) => string };

/** A drawn rectangle, for hit testing. */
interface HitRegion {
  box: Box;
  item: HitItem;
}

type Palette = ReturnType<typeof import("./palette.js").readPalette>;
type PageStore = import("./store.js").Store;
type Child = Node | string | null;

interface FlameNode {
  frame: FlameFrame;
  state: string;
  ns: number;
  parent: FlameNode | null;
  children: Map<number, FlameNode>;
}

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** Returns the sort key. A column with numeric keys is right-aligned. */
  key?: (row: Row) => string | number;
  /** Adds a left border. */
  startsGroup?: boolean;
}
