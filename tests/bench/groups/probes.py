"""The runtime against a build with no probes, both aligned alike and pinned to one core.

The difference is a fraction of a nanosecond and noise only adds, so this takes the minimum of many
short rounds.
"""
from functools import partial

from harness import pin_to_core, run_interleaved
from table import Row, require_ratio_at_most
from workloads import run_chain

TITLE = "Time of a call with probes that nothing is attached to"
ROUNDS = 60
CALLS = {"ticks": 5_000_000, "immediates": 100_000, "timers": 500_000}


def measure_rows(harness):
    for queue, calls in CALLS.items():
        times = run_interleaved(
            ROUNDS,
            {
                name: partial(
                    run_chain,
                    pin_to_core(-1, [harness.get_program_path(name)]),
                    queue,
                    harness.scale_count(calls),
                )
                for name in ("chain-probes", "chain-no-probes")
            },
        )
        yield Row(
            queue,
            "ns",
            min(times["chain-probes"]),
            "no probes",
            min(times["chain-no-probes"]),
            require_ratio_at_most(1.02),
        )
