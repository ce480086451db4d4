"""uftrace, on a chain whose callback is built with -pg. The runtime is not instrumented.

It records two events a call, entry and exit, so its size and the time that it adds are multiplied
by 3/2. It records no arguments, which would take it off its fast path.
"""
import re
import shutil

from harness import expect_equal, run_command
from workloads import CALLBACKS, EVENTS_PER_CALL, Recording, run_chain

TO_THREE_EVENTS = EVENTS_PER_CALL / 2
BUFFER = "1M"  # the default of 128K is 50% slower, and a larger one is no faster


def get_trace_path(harness):
    return harness.scratch_directory / "uftrace.data"


def build_report_command(harness):
    return ["uftrace", "report", "--no-pager", "--color=no", "-d", get_trace_path(harness)]


def verify_report(report, callback, calls):
    match = re.search(rf"(\d+)\s+{callback}$", report, re.MULTILINE)
    expect_equal(f"calls of {callback} in uftrace's trace", int(match[1]) if match else 0, calls)


def record_trace(harness, queue, calls):
    """Returns the nanoseconds per call of two events, and keeps the trace."""
    shutil.rmtree(get_trace_path(harness), ignore_errors=True)
    command = [
        "uftrace",
        "record",
        "--no-libcall",
        "--no-event",
        "-b",
        BUFFER,
        "-d",
        get_trace_path(harness),
        harness.get_program_path("chain-uftrace"),
    ]
    ns = run_chain(command, queue, calls, cwd=harness.scratch_directory)
    verify_report(run_command(build_report_command(harness)), CALLBACKS[queue], calls)
    return ns


def record_chain(harness, queue, calls):
    ns = record_trace(harness, queue, calls)
    size = sum(path.stat().st_size for path in get_trace_path(harness).glob("*.dat"))
    shutil.rmtree(get_trace_path(harness))  # or its writeback slows the next candidate
    untraced_ns = run_chain([harness.get_program_path("chain")], queue, calls)
    return Recording(
        untraced_ns + (ns - untraced_ns) * TO_THREE_EVENTS, size / calls * TO_THREE_EVENTS
    )
