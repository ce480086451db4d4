"""The echo server under loopscope against itself untraced, in interleaved pairs of rounds.

Server and client have a core each, so the recorder's CPU time also reduces their throughput.
"""
from functools import partial

from harness import compute_paired_medians, pin_to_core, run_interleaved
from table import Row, require_ratio_at_least
from tracers import loopscope
from workloads import measure_echo_rate

TITLE = "TCP echo with stacks, absences and arrivals traced"
ROUNDS = 15
MESSAGES = {16: 6_000, 1: 20_000}  # connection count: messages per connection


def measure_rows(harness):
    server = pin_to_core(-1, [harness.get_program_path("echo_runtime")])
    traced = [*loopscope.build_record_command(harness, loopscope.get_trace_path(harness)), *server]
    for connections, messages in MESSAGES.items():
        serve = partial(
            measure_echo_rate,
            harness,
            rounds=harness.scale_count(messages),
            connections=connections,
        )
        rates = run_interleaved(
            ROUNDS, {"traced": partial(serve, traced), "untraced": partial(serve, server)}
        )
        loopscope.verify_echo(harness, connections * harness.scale_count(messages))
        value, peer_value = compute_paired_medians(rates["traced"], rates["untraced"])
        yield Row(
            f"{connections} connection{'s' * (connections > 1)}",
            "k/s",
            value,
            "untraced",
            peer_value,
            require_ratio_at_least(0.95),
        )
