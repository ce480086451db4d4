"""The wall-clock time that `check` adds to a short command: medians of interleaved rounds."""
import time
from functools import partial
from statistics import median

from check_support import MODES, build_check_command, stage_programs
from harness import run_command, run_interleaved
from table import Row, require_at_most

TITLE = "check, added to a short command"
ROUNDS = 15


def measure_elapsed_ms(harness, command):
    start_time = time.perf_counter()
    run_command(command, cwd=harness.scratch_directory)
    return (time.perf_counter() - start_time) * 1000


def measure_rows(harness):
    node = stage_programs(harness)["Node"][0]
    commands = {
        "C": [harness.scratch_directory / "chain", "ticks", 100],
        "Node": [node, "-e", "setImmediate(() => {})"],
    }
    for language, command in commands.items():
        candidates = {
            mode: partial(
                measure_elapsed_ms, harness, build_check_command(harness, mode, [], command)
            )
            for mode in MODES
        }
        times = run_interleaved(
            max(3, harness.scale_count(ROUNDS)),
            {**candidates, "alone": partial(measure_elapsed_ms, harness, command)},
        )
        for mode in MODES:
            added = median(times[mode]) - median(times["alone"])
            yield Row(f"{language}, {mode}", "ms", added, target=require_at_most(150, "ms"))
