"""A minified bundle with a 20 MB source map, mapped by loopscope and by trace-mapping."""
import json
import re
from functools import partial
from pathlib import Path

from harness import compute_paired_medians, expect_equal, parse_result, run_command, run_interleaved
from table import Row, require_at_most, require_fraction_at_most
from tracers import loopscope

TITLE = "Source maps: a stack of 20 frames through a 20 MB map"
PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
ESBUILD = PROGRAMS.parents[2] / "node_modules/.bin/esbuild"
ROUNDS = 7
FRAME_COUNT = 20
MIN_MAP_BYTES = 20_000_000
MODULE_COUNT = 1000
FUNCTIONS_PER_MODULE = 40
IMMEDIATE_COUNT = 1_000_000

FUNCTION = """\
// Sums the orders of customer {index} that are above the minimum, after the discount.
export function sumOrders{index}(orders: Order[], minimum: number): number {{
  let total = 0;
  for (const order of orders) {{
    if (order.customer === {index} && order.price > minimum) {{
      total += Math.round(order.price * order.quantity * (1 - order.discount));
    }}
  }}
  return total;
}}
"""

# The stall comes first, so the map is loaded while the immediates are recorded.
MAIN = f"""\
let remainingCount = {IMMEDIATE_COUNT};
function runImmediate(): void {{
  if (--remainingCount > 0) setImmediate(runImmediate);
}}
function blockLoop(): void {{
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
  for (let i = 0; i < 1000; i++) setImmediate(runImmediate);
}}
setTimeout(blockLoop, 1);
globalThis.handlers = [runImmediate, blockLoop];
"""
BLOCKING_LINE = 6


def write_sources(directory):
    imports = ""
    for module in range(MODULE_COUNT):
        first = module * FUNCTIONS_PER_MODULE
        (directory / f"module{module}.ts").write_text(
            "".join(FUNCTION.format(index=first + i) for i in range(FUNCTIONS_PER_MODULE))
        )
        imports += f'export * from "./module{module}.ts";\n'
    (directory / "main.ts").write_text(MAIN + imports)


def build_bundle(directory, name, map_kind):
    bundle = directory / name
    options = ["--bundle", "--minify", "--format=esm", f"--sourcemap={map_kind}"]
    run_command([ESBUILD, directory / "main.ts", *options, f"--outfile={bundle}"])
    return bundle


def select_offsets(bundle):
    """Returns the offsets of FRAME_COUNT calls, spread over the bundle."""
    offsets = [match.start() for match in re.finditer(r"round\(", bundle.read_text())]
    return offsets[:: len(offsets) // FRAME_COUNT][:FRAME_COUNT]


def run_mapper(command):
    return parse_result(run_command(command))


def measure_lookup(harness, bundle):
    arguments = [bundle, *select_offsets(bundle)]
    results = run_interleaved(
        ROUNDS,
        {
            "own": partial(run_mapper, [harness.get_program_path("map_stack"), *arguments]),
            "peer": partial(run_mapper, ["node", PROGRAMS / "map_stack.mjs", *arguments]),
        },
    )
    expect_equal("the positions", results["own"][0]["positions"], results["peer"][0]["positions"])
    own_ms, peer_ms = compute_paired_medians(
        *([result["elapsed_ns"] / 1e6 for result in results[name]] for name in ("own", "peer"))
    )
    return Row("load and map", "ms", own_ms, "trace-mapping", peer_ms, require_fraction_at_most(2))


def measure_lost_events(harness, bundle, map_kind):
    trace = loopscope.get_trace_path(harness)
    run_command([*loopscope.build_record_command(harness, trace), "node", bundle])
    report = json.loads(run_command(loopscope.build_report_command(harness, trace)))
    culprits = [finding["culprit"] or {} for finding in report["findings"]]
    lines = [culprit["line"] for culprit in culprits if culprit.get("function") == "blockLoop"]
    expect_equal("the stall's line in main.ts", BLOCKING_LINE in lines, True)
    calls = sum(row["count"] for row in report["callbacks"] if row["name"] == "runImmediate")
    lost = report["capture"]["lost"]
    expect_equal("every call is in the trace", lost > 0 or calls >= IMMEDIATE_COUNT, True)
    return Row(f"events lost, {map_kind} map", "", lost, target=require_at_most(0))


def measure_rows(harness):
    directory = harness.scratch_directory
    write_sources(directory)
    linked = build_bundle(directory, "linked.mjs", "linked")
    map_bytes = (directory / "linked.mjs.map").stat().st_size
    expect_equal(f"the map of {map_bytes} bytes has 20 MB", map_bytes >= MIN_MAP_BYTES, True)
    yield Row("size of the map", "MB", map_bytes / 1e6)
    yield measure_lookup(harness, linked)
    yield measure_lost_events(harness, linked, "linked")
    yield measure_lost_events(harness, build_bundle(directory, "inline.mjs", "inline"), "inline")
