"""The size of a whole trace, against the peers' event streams without symbols and metadata."""
from table import Row, require_at_most
from tracers import loopscope, lttng, uftrace
from workloads import CALLBACKS, run_echo

TITLE = "Trace size per call"
CALLS = 1_000_000
ECHO_ROUNDS = 10_000
TARGET = require_at_most(8, "B")


def measure_echo_bytes_per_call(harness):
    trace = loopscope.get_trace_path(harness)
    server = [
        *loopscope.build_record_command(harness, trace),
        harness.get_program_path("echo_runtime"),
    ]
    server_result, _ = run_echo(harness, server, harness.scale_count(ECHO_ROUNDS))
    loopscope.verify_trace(harness, trace, "on_data", server_result["calls"])
    return trace.stat().st_size / server_result["calls"]


def measure_rows(harness):
    def measure_size(tracer, queue):
        return tracer.record_chain(harness, queue, harness.scale_count(CALLS)).bytes_per_call

    sizes = {queue: measure_size(loopscope, queue) for queue in CALLBACKS}
    yield Row("ticks", "B", sizes["ticks"], "uftrace", measure_size(uftrace, "ticks"), TARGET)
    yield Row("ticks", "B", sizes["ticks"], "LTTng-UST", measure_size(lttng, "ticks"), TARGET)
    yield Row("immediates", "B", sizes["immediates"], target=TARGET)
    yield Row("timers", "B", sizes["timers"], target=TARGET)
    yield Row("TCP echo", "B", measure_echo_bytes_per_call(harness), target=TARGET)
