"""The HTML report: its size, and its speed in headless Chromium, which draws without a GPU."""
from pathlib import Path
from statistics import quantiles

from harness import expect_equal, parse_result, run_and_measure, run_command
from table import Row, require_at_most
from tracers import loopscope

TITLE = "report --html"
SMALL_CALLS = 1000
LARGE_CALLS = 10_000_000
PAGE_TIMES_COMMAND = [
    "node",
    Path(__file__).resolve().parent.parent / "programs" / "page_times.mjs",
]


def write_page(harness, queue, calls):
    """Returns the page's path, and the ResourceUsage of writing it."""
    page = harness.scratch_directory / "report.html"
    loopscope.record_chain(harness, queue, calls)
    command = [
        harness.build_directory / "loopscope",
        "report",
        loopscope.get_trace_path(harness),
        "--html",
        page,
    ]
    return page, run_and_measure(harness, command)


def measure_large(harness, queue):
    calls = harness.scale_count(LARGE_CALLS)
    page, usage = write_page(harness, queue, calls)
    times = parse_result(run_command([*PAGE_TIMES_COMMAND, page]))
    expect_equal("the timeline was drawn", bool(times["range"]), True)
    expect_equal("panning drew frames", len(times["frames_ms"]) >= 100, True)
    label = f"{calls / 1e6:g}M {queue}"
    yield Row(f"{label}: write", "s", usage.seconds)
    yield Row(f"{label}: size", "MB", page.stat().st_size / 1e6, target=require_at_most(10, "MB"))
    yield Row(f"{label}: open", "s", times["open_ms"] / 1000, target=require_at_most(2, "s"))
    yield Row(
        f"{label}: p99 frame",
        "ms",
        quantiles(times["frames_ms"], n=100)[-1],
        target=require_at_most(16, "ms"),
    )


def measure_rows(harness):
    page, _ = write_page(harness, "immediates", SMALL_CALLS)
    yield Row(
        f"{SMALL_CALLS:,} calls: size",
        "KB",
        page.stat().st_size / 1e3,
        target=require_at_most(300, "KB"),
    )
    for queue in ("ticks", "immediates"):
        yield from measure_large(harness, queue)
