"""The traced time of a call minus the untraced time, each the median of interleaved rounds.

Nothing is pinned, and each tracer's reader is writing its file meanwhile. A slower tracer gets
fewer calls, but enough to make its start-up negligible.
"""
from functools import partial
from statistics import median

from harness import MeasurementError, run_interleaved
from table import Row, require_fraction_at_most
from tracers import bpftrace, loopscope, lttng, uftrace
from workloads import CALLBACKS, run_chain

TITLE = "Time that tracing adds to a callback (three events)"
ROUNDS = 5
LOOPSCOPE_CALLS = {"ticks": 10_000_000, "immediates": 2_000_000, "timers": 3_000_000}
PEERS = {
    "uftrace": (uftrace, 2_000_000, require_fraction_at_most(4)),
    "LTTng-UST": (lttng, 1_000_000, require_fraction_at_most(6)),
    "bpftrace": (bpftrace, 20_000, require_fraction_at_most(50)),
}


def measure_traced_ns(harness, tracer, queue, calls):
    return tracer.record_chain(harness, queue, harness.scale_count(calls)).ns_per_call


def measure_added_ns(harness, queue):
    calls = LOOPSCOPE_CALLS[queue]
    candidates = {
        "untraced": partial(
            run_chain, [harness.get_program_path("chain")], queue, harness.scale_count(calls)
        ),
        "loopscope": partial(measure_traced_ns, harness, loopscope, queue, calls),
    }
    for name, (tracer, peer_calls, _) in PEERS.items():
        candidates[name] = partial(measure_traced_ns, harness, tracer, queue, peer_calls)
    times = run_interleaved(ROUNDS, candidates)
    untraced = median(times.pop("untraced"))
    return {name: median(traced) - untraced for name, traced in times.items()}


def measure_rows(harness):
    for queue in CALLBACKS:
        added = measure_added_ns(harness, queue)
        if min(added.values()) <= 0:
            raise MeasurementError(
                f"{queue} ran faster traced than untraced: the machine is too noisy"
            )
        for name, (_, _, target) in PEERS.items():
            yield Row(queue, "ns", added["loopscope"], name, added[name], target)
