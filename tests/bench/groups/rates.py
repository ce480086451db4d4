"""The runtime against Node: the best of interleaved rounds.

Neither is pinned, because Node's collector and compiler have threads of their own.
"""
from functools import partial

from harness import run_interleaved
from table import Row, require_ratio_at_least
from workloads import NODE_CHAIN, run_chain

TITLE = "Calls a second, untraced"
ROUNDS = 5
CALLS = {"ticks": 5_000_000, "immediates": 300_000, "timers": 1_000_000}


def measure_rows(harness):
    commands = {"runtime": [harness.get_program_path("chain")], "Node": NODE_CHAIN}
    for queue, calls in CALLS.items():
        times = run_interleaved(
            ROUNDS,
            {
                name: partial(run_chain, command, queue, harness.scale_count(calls))
                for name, command in commands.items()
            },
        )
        yield Row(
            queue,
            "M/s",
            1e3 / min(times["runtime"]),
            "Node",
            1e3 / min(times["Node"]),
            require_ratio_at_least(2),
        )
