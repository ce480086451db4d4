"""The overhead on an untraced process while loopscope records an idle loop, in paired rounds.

Each workload exercises one of the system-wide hooks.
"""
import contextlib
import os
import signal
from functools import partial

from harness import (
    compute_paired_medians,
    parse_result,
    pin_to_core,
    run_command,
    run_interleaved,
    spawn_command,
    wait_for_exit,
)
from table import Row, require_ratio_at_least
from tracers import loopscope
from workloads import measure_echo_rate

TITLE = "An untraced neighbour, while another process is recorded"
ROUNDS = 15


@contextlib.contextmanager
def record_idle_loop(harness):
    command = loopscope.build_record_command(harness, loopscope.get_trace_path(harness))
    with spawn_command([*command, harness.get_program_path("echo_runtime"), 1]) as recorder:
        recorder.stdout.readline()  # its port: the loop is running, and traced
        yield
        os.kill(recorder.pid, signal.SIGINT)
        wait_for_exit(recorder, [128 + signal.SIGINT])


def run_during_recording(harness, workload):
    with record_idle_loop(harness):
        return workload()


def measure_workload_rate(harness, kind, count):
    result = parse_result(
        run_command(
            pin_to_core(
                0, [harness.get_program_path("untraced_process"), kind, harness.scale_count(count)]
            )
        )
    )
    return result["count"] / result["elapsed_ns"] * 1e6


def measure_rows(harness):
    server = pin_to_core(-1, [harness.get_program_path("echo_runtime")])
    workloads = {
        "computing": partial(measure_workload_rate, harness, "compute", 150_000),
        "system calls": partial(measure_workload_rate, harness, "syscalls", 2_000_000),
        "context switches, by pipe": partial(measure_workload_rate, harness, "switches", 60_000),
        "TCP echo on the same binary": partial(
            measure_echo_rate, harness, server, harness.scale_count(3_000)
        ),
    }
    for name, workload in workloads.items():
        rates = run_interleaved(
            ROUNDS, {"beside": partial(run_during_recording, harness, workload), "alone": workload}
        )
        value, peer_value = compute_paired_medians(rates["beside"], rates["alone"])
        yield Row(name, "k/s", value, "alone", peer_value, require_ratio_at_least(0.97))
