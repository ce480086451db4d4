"""The runtime against plain libuv: medians of interleaved rounds, with a core for each side.

The server's CPU time is shown too, since a slow client would make any two servers seem equal.
"""
from functools import partial
from statistics import median

from harness import pin_to_core, run_interleaved
from table import Row, require_ratio_at_least
from workloads import ECHO_CONNECTIONS, run_echo

TITLE = f"TCP echo, untraced ({ECHO_CONNECTIONS} connections, 64 bytes)"
ROUNDS = 21
MESSAGES_PER_CONNECTION = 3_000


def measure_server(harness, program):
    """Returns thousands of echoes a second, and the server's CPU time for each."""
    server = pin_to_core(-1, [harness.get_program_path(program)])
    server_result, client_result = run_echo(
        harness, server, harness.scale_count(MESSAGES_PER_CONNECTION)
    )
    return (
        client_result["echoes"] / client_result["elapsed_ns"] * 1e6,
        server_result["cpu_ns"] / client_result["echoes"],
    )


def measure_rows(harness):
    results = run_interleaved(
        ROUNDS,
        {name: partial(measure_server, harness, name) for name in ("echo_runtime", "echo_libuv")},
    )
    runtime_rate, runtime_cpu_ns = map(median, zip(*results["echo_runtime"]))
    libuv_rate, libuv_cpu_ns = map(median, zip(*results["echo_libuv"]))
    yield Row("echoes", "k/s", runtime_rate, "libuv", libuv_rate, require_ratio_at_least(0.9))
    yield Row("server's CPU time per echo", "ns", runtime_cpu_ns, "libuv", libuv_cpu_ns)
