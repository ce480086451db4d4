"""Whether the recorder sustains the event rate of a loop that runs only empty callbacks."""
import json

from harness import MeasurementError, parse_result, run_and_measure, run_command
from table import Row, require_at_most
from tracers import loopscope
from workloads import CALLBACKS, EVENTS_PER_CALL

TITLE = "Recording at full speed for 10 s"
DURATION_MS = 10_000
CALLS_BETWEEN_CLOCK_READINGS = 100_000
SUCCESS_OR_LOSS_STATUSES = (0, 3)


def verify_report(report, queue, calls):
    """A reported loss is a missed target. An unreported loss raises MeasurementError."""
    capture = report["capture"]
    if not capture["lost"]:
        loopscope.verify_report(report, CALLBACKS[queue], calls)
    elif capture["events"] + capture["lost"] < calls * EVENTS_PER_CALL:
        raise MeasurementError(f"{calls} {queue} ran, but the trace accounts only for {capture}")


def measure_rows(harness):
    trace = loopscope.get_trace_path(harness)
    for queue in ("ticks", "immediates"):
        chain = [
            harness.get_program_path("chain"),
            queue,
            CALLS_BETWEEN_CLOCK_READINGS,
            harness.scale_count(DURATION_MS),
        ]
        usage = run_and_measure(
            harness,
            [*loopscope.build_record_command(harness, trace), *chain],
            SUCCESS_OR_LOSS_STATUSES,
        )
        calls = parse_result(usage.output)["calls"]
        report = json.loads(
            run_command(loopscope.build_report_command(harness, trace), SUCCESS_OR_LOSS_STATUSES)
        )
        trace.unlink()
        verify_report(report, queue, calls)
        yield Row(f"{queue}: calls", "M", calls / 1e6)
        yield Row(f"{queue}: events lost", "", report["capture"]["lost"], target=require_at_most(0))
        yield Row(
            f"{queue}: recorder's RSS", "MB", usage.peak_mb, target=require_at_most(100, "MB")
        )
