"""loopscope record, with its default options."""
import json

from harness import expect_equal, run_command
from workloads import CALLBACKS, Recording, run_chain


def get_trace_path(harness):
    return harness.scratch_directory / "loopscope.trace"


def build_record_command(harness, trace):
    return [harness.build_directory / "loopscope", "record", "-o", trace, "--"]


def build_report_command(harness, trace):
    return [harness.build_directory / "loopscope", "report", trace, "--json"]


def verify_report(report, callback, calls):
    counted = sum(row["count"] for row in report["callbacks"] if row["name"] == callback)
    expect_equal("loopscope's source", report["capture"]["source"], "ebpf")
    expect_equal("events that loopscope lost", report["capture"]["lost"], 0)
    expect_equal("loopscope's trace is truncated", report["capture"]["truncated"], False)
    expect_equal(f"calls of {callback} in loopscope's trace", counted, calls)


def verify_trace(harness, trace, callback, calls):
    verify_report(json.loads(run_command(build_report_command(harness, trace))), callback, calls)


def verify_echo(harness, echoes):
    """Verifies that the trace has a read for each of `echoes`, and the arrivals of 90% of them."""
    report = json.loads(run_command(build_report_command(harness, get_trace_path(harness))))
    reads = next(row for row in report["callbacks"] if row.get("source") == "read")
    expect_equal("events that loopscope lost", report["capture"]["lost"], 0)
    expect_equal("every read is in the trace", reads["count"] >= echoes, True)
    expect_equal("arrivals were traced", reads["bounded_waits"] < echoes / 10, True)


def record_chain(harness, queue, calls, trace=None):
    trace = trace or get_trace_path(harness)
    trace.unlink(missing_ok=True)
    ns = run_chain(
        [*build_record_command(harness, trace), harness.get_program_path("chain")], queue, calls
    )
    verify_trace(harness, trace, CALLBACKS[queue], calls)
    return Recording(ns, trace.stat().st_size / calls)
