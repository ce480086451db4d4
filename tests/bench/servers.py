"""Unmodified servers on loopback, and their load generators, which run on the first core."""
import contextlib
import json
import re
import signal
import socket
import time

from harness import (
    MeasurementError,
    expect_equal,
    pin_to_core,
    run_command,
    spawn_command,
    wait_for_exit,
)
from tracers import loopscope

TIMEOUT_S = 10


def find_free_port():
    with socket.socket() as connection:
        connection.bind(("127.0.0.1", 0))
        return connection.getsockname()[1]


def wait_until(description, is_ready):
    deadline = time.monotonic() + TIMEOUT_S
    while not is_ready():
        if time.monotonic() > deadline:
            raise MeasurementError(f"{description} did not start within {TIMEOUT_S} s")
        time.sleep(0.02)


def is_listening(port):
    with socket.socket() as connection:
        return connection.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def start_server(harness, command, port):
    with spawn_command(command, cwd=harness.scratch_directory) as server:
        wait_until(command, lambda: is_listening(port))
        yield server


def expect_reads(harness, kind):
    report = json.loads(
        run_command(loopscope.build_report_command(harness, loopscope.get_trace_path(harness)))
    )
    expect_equal("the kind of target", report["loops"][0]["kind"], kind)
    expect_equal("events that loopscope lost", report["capture"]["lost"], 0)
    expect_equal("reads were traced", report["queues"]["io"]["count"] > 100, True)


@contextlib.contextmanager
def attach_recorder(harness, pid):
    trace = loopscope.get_trace_path(harness)
    trace.unlink(missing_ok=True)
    with spawn_command(
        [harness.build_directory / "loopscope", "record", "-o", trace, "-p", pid]
    ) as recorder:
        wait_until("the recorder", trace.exists)
        time.sleep(0.6)  # until it has found the loops and detached the sys_exit hook
        yield
        recorder.send_signal(signal.SIGINT)
        wait_for_exit(recorder)


def measure_while_attached(harness, pid, kind, generate_load):
    with attach_recorder(harness, pid):
        rate = generate_load()
    expect_reads(harness, kind)
    return rate


def run_wrk(port):
    """Runs wrk for one second. Returns thousands of requests per second."""
    output = run_command(
        pin_to_core(0, ["wrk", "-t1", "-c32", "-d1s", f"http://127.0.0.1:{port}/"])
    )
    if "Non-2xx" in output or not (match := re.search(r"Requests/sec:\s*([\d.]+)", output)):
        raise MeasurementError(f"wrk failed:\n{output}")
    return float(match[1]) / 1000


def run_redis_benchmark(port, requests, pipeline=1):
    output = run_command(
        pin_to_core(
            0,
            [
                "redis-benchmark",
                "-h",
                "127.0.0.1",
                "-p",
                port,
                "-t",
                "get",
                "-n",
                requests * pipeline,
                "-P",
                pipeline,
                "--csv",
            ],
        )
    )
    return float(output.splitlines()[1].split(",")[1].strip('"')) / 1000
