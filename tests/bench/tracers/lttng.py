"""LTTng-UST, on a chain with three tracepoints of its own, and with no context fields.

The session daemon is a child that runs as `nobody`, with its home in the scratch directory. As root
it would bind the system-wide socket, and every instrumented program would register with it.
"""
import contextlib
import os
import pwd
import re
import shutil
import time
from pathlib import Path

from harness import MeasurementError, expect_equal, run_command, spawn_command, wait_for_exit
from workloads import EVENTS_PER_CALL, Recording, run_chain

# Blocking only starts when the buffers are full, where the default is to drop events.
CHANNEL = ["--subbuf-size=1M", "--num-subbuf=16", "--blocking-timeout=inf"]


@contextlib.contextmanager
def create_private_home(harness):
    """Yields the home, and the options that run a command as its owner."""
    user = pwd.getpwnam("nobody")
    home = harness.scratch_directory / "lttng"
    home.mkdir(mode=0o700)
    os.chown(home, user.pw_uid, user.pw_gid)
    harness.scratch_directory.chmod(0o711)
    shared_before = list_shared_files(user)
    try:
        yield home, {
            "user": user.pw_uid,
            "group": user.pw_gid,
            "extra_groups": [],
            "cwd": home,
            "env": {
                "HOME": str(home),
                "LTTNG_HOME": str(home),
                "LTTNG_UST_ALLOW_BLOCKING": "1",
                "LTTNG_UST_REGISTER_TIMEOUT": "-1",
            },
        }
    finally:
        shutil.rmtree(home)
        for path in list_shared_files(user) - shared_before:
            path.unlink(missing_ok=True)


def list_shared_files(user):
    """Returns the files that LTTng-UST creates for `user` in /dev/shm."""
    paths = Path("/dev/shm").glob("lttng-ust-wait-*")
    return {path for path in paths if path.stat().st_uid == user.pw_uid}


@contextlib.contextmanager
def start_session_daemon(run_options):
    """Yields a function that runs an `lttng` command."""

    def run_lttng(*arguments):
        return run_command(["lttng", "--no-sessiond", *arguments], **run_options)

    with spawn_command(["lttng-sessiond", "--no-kernel", "--quiet"], **run_options) as process:
        for _ in range(200):
            if process.poll() is not None:
                raise MeasurementError(
                    f"lttng-sessiond exited at start-up {wait_for_exit(process)}"
                )
            with contextlib.suppress(MeasurementError):
                run_lttng("list")
                break
            time.sleep(0.05)
        yield run_lttng


def count_events(trace):
    counts = run_command(
        ["babeltrace2", trace, "--component=sink.utils.counter", "--params=step=+0"]
    )
    match = re.search(r"(\d+) Event message", counts)
    return int(match[1]) if match else 0


def record_chain(harness, queue, calls):
    with create_private_home(harness) as (home, run_options), start_session_daemon(
        run_options
    ) as run_lttng:
        trace = home / "trace"
        program = home / "chain"  # `nobody` may not have access to the build directory
        shutil.copyfile(harness.get_program_path("chain-lttng"), program)
        program.chmod(0o755)
        run_lttng("create", "bench", f"--output={trace}")
        run_lttng("enable-channel", "--userspace", *CHANNEL, "calls")
        run_lttng("enable-event", "--userspace", "--channel=calls", "chain:*")
        run_lttng("start")
        ns = run_chain([program], queue, calls, **run_options)
        run_lttng("destroy")
        expect_equal("events in LTTng's trace", count_events(trace), calls * EVENTS_PER_CALL)
        size = sum(path.stat().st_size for path in trace.rglob("calls_*") if path.suffix != ".idx")
    return Recording(ns, size / calls)
