"""Spawns and measures the benchmarks' child processes, and terminates any that remain."""
import contextlib
import dataclasses
import json
import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path
from statistics import median

TIMEOUT_S = 300
CORES = sorted(os.sched_getaffinity(0))


class MeasurementError(Exception):
    """A measurement failed, or its result did not pass verification."""


def expect_equal(description, actual, expected):
    if actual != expected:
        raise MeasurementError(f"{description}: expected {expected}, found {actual}")


@dataclasses.dataclass
class Harness:
    build_directory: Path
    scratch_directory: Path
    scale: float

    def get_program_path(self, name):
        return self.build_directory / "bench" / name

    def scale_count(self, count):
        return max(1, round(count * self.scale))


def pin_to_core(core, command):
    """Returns `command` pinned to CORES[core]."""
    return ["taskset", "-c", CORES[core], *command]


def terminate_process_group(process):
    """Sends SIGTERM to the process group of `process`, and SIGKILL after 10 s."""
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, signal_number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)


@contextlib.contextmanager
def spawn_command(command, env=None, **options):
    """Yields a child that is terminated when the block exits. `env` adds to the environment."""
    # With SUDO_*, loopscope would switch to a user who cannot access the scratch directory.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SUDO_")}
    try:
        process = subprocess.Popen(
            [str(argument) for argument in command],
            env={**inherited, "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        )
    except OSError as error:
        raise MeasurementError(f"cannot run {command[0]}: {error.strerror}") from None
    with process:
        try:
            yield process
        finally:
            terminate_process_group(process)


def wait_for_exit(process, expected_statuses=(0,)):
    """Waits for `process`, checks its exit status, and returns its standard output."""
    command = shlex.join(process.args)
    try:
        output, errors = process.communicate(timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise MeasurementError(f"{command} timed out after {TIMEOUT_S} s") from None
    if process.returncode not in expected_statuses:
        raise MeasurementError(
            f"{command} exited with status {process.returncode}\n{errors.strip()}"
        )
    return output


def run_command(command, expected_statuses=(0,), **options):
    with spawn_command(command, **options) as process:
        return wait_for_exit(process, expected_statuses)


def parse_result(output):
    """Returns the workload's JSON line in `output`, which may also have a tracer's lines."""
    for line in output.splitlines():
        if line.startswith("{"):
            return json.loads(line)
    raise MeasurementError(f"the workload printed no result: {output!r}")


@dataclasses.dataclass
class ResourceUsage:
    output: str
    seconds: float
    peak_mb: float
    cpu_seconds: float


def wrap_with_time(harness, command):
    """Uses GNU time, because the peak RSS of a direct child is at least Python's."""
    usage_path = harness.scratch_directory / "usage"
    return ["time", "--quiet", "--format=%M", "--output", usage_path, *command]


def get_children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def wait_and_measure(harness, process, expected_statuses=(0,)):
    """Returns the elapsed time of this wait, and the total CPU time of `process`."""
    start_time, cpu_before = time.perf_counter(), get_children_cpu_seconds()
    output = wait_for_exit(process, expected_statuses)
    return ResourceUsage(
        output,
        time.perf_counter() - start_time,
        int((harness.scratch_directory / "usage").read_text()) * 1024 / 1e6,
        get_children_cpu_seconds() - cpu_before,
    )


def run_and_measure(harness, command, expected_statuses=(0,), **options):
    with spawn_command(wrap_with_time(harness, command), **options) as process:
        return wait_and_measure(harness, process, expected_statuses)


def run_interleaved(rounds, candidates):
    """Calls each of {name: function} once a round, and returns {name: results}.

    The order rotates each round, so that no candidate always runs first.
    """
    names = list(candidates)
    results = {name: [] for name in names}
    for round_index in range(rounds):
        first = round_index % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(candidates[name]())
    return results


def compute_paired_medians(values, peer_values):
    """Returns (value, peer median). The value uses the median ratio of a round, to cancel drift."""
    ratio = median(value / peer_value for value, peer_value in zip(values, peer_values))
    return median(peer_values) * ratio, median(peer_values)
