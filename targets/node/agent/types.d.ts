/** A callback's index in the addon's table, from its scheduling to its start. 0 is none. */
type Slot = number;
type Callback = (this: any, ...args: any[]) => any;
/** A string is a synthetic name, which only a timer may have. */
type TracedFunction = Callback | string;
/** One of the constants of loopscope-context.cjs; the addon reads it as "is in a tick". */
type ExecutionContext = number;

/** What addon.c exports. A record gets the name and location of `tracedFunction`. */
interface Addon {
  /** An input, which the addon reads as it loads. */
  recordsReactions: boolean;
  /** Returns 0 for an internal function of Node. */
  scheduleTick(tracedFunction: Callback): Slot;
  scheduleMicrotask(tracedFunction: Callback): Slot;
  scheduleImmediate(tracedFunction: Callback): Slot;
  /** A timer that repeats keeps its slot until it is cancelled. */
  scheduleTimer(tracedFunction: TracedFunction, delayMs: number, repeats: 0 | 1): Slot;
  /** The interval that started last is due again `delayMs` after that start. */
  repeatTimer(slot: Slot, delayMs: number): void;
  cancelCall(slot: Slot): void;
  startCall(slot: Slot): void;
  startTopLevel(file: string): void;
  isInCall(): 0 | 1;
  endCall(): void;
  recordExit(): void;
  pauseSampling(): void;
  resumeSampling(): void;

  // From io_bindings.c
  /** `dispatch.is_unnamed`. A V8 with a sandbox cannot share it. */
  unnamedFlag?: ArrayBuffer;
  /** Returns 0 for an internal function of Node. */
  scheduleIo(callback: Callback): Slot;
  /** Releases `slot`. After a result of 1, call endCall(). */
  startIo(slot: Slot, context: ExecutionContext): 0 | 1;
  /** Returns an `enum function_owner`. */
  findOwner(callback: Callback): number;
  /** After a result of 1, call endCall(). */
  startListener(listener: Callback, context: ExecutionContext): 0 | 1;
  /** If a promise reaction queues this tick, its listeners do not name the running call. */
  observeTick(): void;
  /** Returns the address of the handle whose message is being delivered, or 0. */
  findRunningPort(transferredPortCount: number): number;
  /** After a result of 1 from these two, call endDispatch(). */
  startMessage(portAddress: number): 0 | 1;
  startSocketTimeout(elapsedMs: number, delayMs: number): 0 | 1;
  endDispatch(): void;
  /** A handle has just begun to watch its descriptor, or been spawned or closed. */
  hookWatcher(): void;
  hookProcess(): void;
  hookClose(): void;
}

/** The index of the functions that one reaction may run, with flags in its low bits. */
type ReactionSite = number;

/** What reactions.c adds to the exports. Only an `init` hook may call those that take its arguments. */
interface Addon {
  /** Its one element changes with each callback that is not a tick or a microtask. */
  drainNumber: Int32Array;
  /** Checks V8's frame layout against `probe`, which has just called `parent.then(first, second)`. */
  verifyFrames(promise: object, parent: object, probe: Callback, first: Callback, second: Callback): void;
  findReactionSite(promise: object, parent: object | undefined): ReactionSite;
  /** Returns the receiver of the `then` call whose species constructor created `promise`. */
  findThenReceiver(promise: object, parent: undefined): object | undefined;
  /** Whether `promise` stands for the evaluation of a module graph, which is about to begin. */
  isModuleEvaluation(promise: object, parent: undefined): 0 | 1;
  scheduleReaction(site: ReactionSite): Slot;
  /** Schedules the job that calls `then` on a value that `site` has awaited or returned. */
  scheduleThenableJob(site: ReactionSite): Slot;
  /** The state of `parent` selects the handler. Returns whether the handler is Node's module loader. */
  startReaction(slot: Slot, site: ReactionSite, parent: object | undefined): 0 | 1;
}

/** The options of a spawn, as node:child_process has normalized them. */
interface SpawnOptions {
  file: string;
  args?: string[];
  envPairs?: string[];
  uid?: number;
}

// The preload uses internals of Node that no published types describe.
declare module "node:*";
declare const process: any;
declare const __dirname: string;
declare const __filename: string;
declare const require: { (id: string): any; cache: Record<string, unknown>; resolve: Callback };
declare const module: { exports: any };
