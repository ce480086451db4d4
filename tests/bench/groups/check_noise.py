"""Whether the verdicts of `check` are stable while eight busy loops contend for two cores.

The runs alternate between C and Node, and several run concurrently, which adds contention. The
healthy cases must also meet --max-wait. A blocking case sleeps or computes for 80 ms.
"""
import contextlib
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

from check_support import MODES, build_check_command, stage_programs
from harness import CORES, spawn_command, wait_for_exit
from table import Row, require_at_most

TITLE = "check, with eight CPU hogs on two cores"
RUNS = 100
HOGS = 8
CONCURRENT_RUNS = 6
TWO_CORES = ["taskset", "-c", ",".join(map(str, CORES[:2]))]
HEALTHY_CASES = [("C", "healthy"), ("Node", "healthy"), ("C", "healthy"), ("Node", "leaves")]
BLOCKING_CASES = [
    ("C", "sleeps"),
    ("Node", "sleeps"),
    ("C", "computes"),
    ("Node", "computes"),
    ("C", "exits"),
    ("Node", "reads"),
    ("Node", "serves"),
]


def has_unexpected_status(harness, command, expected_status):
    with spawn_command([*TWO_CORES, *command], cwd=harness.scratch_directory) as process:
        output = wait_for_exit(process, expected_statuses=range(5))
    if process.returncode != expected_status:
        print(f"{command[-1]}: status {process.returncode}\n{output}", file=sys.stderr)
    return process.returncode != expected_status


def count_unexpected_statuses(harness, mode, programs, cases, options, expected_status):
    commands = [
        build_check_command(harness, mode, options, [*programs[language], case])
        for language, case in itertools.islice(itertools.cycle(cases), harness.scale_count(RUNS))
    ]
    with ThreadPoolExecutor(CONCURRENT_RUNS) as pool:
        return sum(
            pool.map(
                lambda command: has_unexpected_status(harness, command, expected_status), commands
            )
        )


def measure_rows(harness):
    programs = stage_programs(harness)
    runs = f"of {harness.scale_count(RUNS)}"
    with contextlib.ExitStack() as hogs:
        for _ in range(HOGS):
            hogs.enter_context(spawn_command([*TWO_CORES, "sh", "-c", "while :; do :; done"]))
        for mode in MODES:
            failures = count_unexpected_statuses(
                harness, mode, programs, HEALTHY_CASES, ["--max-wait", "50ms"], 0
            )
            yield Row(f"false failures, {mode}", runs, failures, target=require_at_most(0))
            misses = count_unexpected_statuses(harness, mode, programs, BLOCKING_CASES, [], 1)
            yield Row(f"missed blocks, {mode}", runs, misses, target=require_at_most(0))
