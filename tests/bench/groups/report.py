"""The whole report command, on a cached trace of a tick chain: medians of interleaved rounds."""
import json
from functools import partial
from statistics import median

from harness import run_and_measure, run_interleaved
from table import Row, require_ratio_at_least, require_ratio_at_most
from tracers import loopscope, uftrace
from workloads import CALLBACKS, EVENTS_PER_CALL

TITLE = "report --json"
ROUNDS = 5
CALLS = 4_000_000
QUEUE = "ticks"


def measure_loopscope_report(harness, trace, calls):
    usage = run_and_measure(harness, loopscope.build_report_command(harness, trace))
    loopscope.verify_report(json.loads(usage.output), CALLBACKS[QUEUE], calls)
    return usage


def measure_uftrace_report(harness, calls):
    usage = run_and_measure(harness, uftrace.build_report_command(harness))
    uftrace.verify_report(usage.output, CALLBACKS[QUEUE], calls)
    return usage


def measure_rows(harness):
    calls = harness.scale_count(CALLS)
    uftrace_calls = round(calls * uftrace.TO_THREE_EVENTS)
    short_trace, long_trace = (
        harness.scratch_directory / "short.trace",
        harness.scratch_directory / "long.trace",
    )
    loopscope.record_chain(harness, QUEUE, calls, short_trace)
    loopscope.record_chain(harness, QUEUE, calls * 10, long_trace)
    uftrace.record_trace(harness, QUEUE, uftrace_calls)

    usages = run_interleaved(
        ROUNDS,
        {
            "loopscope": partial(measure_loopscope_report, harness, short_trace, calls),
            "uftrace": partial(measure_uftrace_report, harness, uftrace_calls),
        },
    )
    rates = {
        name: calls * EVENTS_PER_CALL / 1e6 / median(usage.seconds for usage in runs)
        for name, runs in usages.items()
    }
    yield Row(
        "events read",
        "M/s",
        rates["loopscope"],
        "uftrace",
        rates["uftrace"],
        require_ratio_at_least(3),
    )
    yield Row(
        "peak RSS at 10x the calls",
        "MB",
        measure_loopscope_report(harness, long_trace, calls * 10).peak_mb,
        "at 1x",
        median(usage.peak_mb for usage in usages["loopscope"]),
        require_ratio_at_most(1.1),
    )
