"""Measures loopscope and other tracers, and prints one table. Run it as `make bench`.

A missed target is printed, and does not affect the exit status. An invalid measurement does.
"""
import argparse
import os
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

import machine
import table
from groups import GROUPS
from harness import Harness, MeasurementError


def parse_options():
    parser = argparse.ArgumentParser(prog="tests/bench", description=__doc__)
    parser.add_argument("--build", type=Path, default="build", help="make's BUILD directory")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the length of each run")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    options = parser.parse_args()
    for name in options.groups:
        if name not in GROUPS:
            parser.error(f"unknown group '{name}'; the groups are {', '.join(GROUPS)}")
    if not 0.01 <= options.scale <= 10:
        parser.error(f"--scale must be from 0.01 to 10, not {options.scale}")
    if os.geteuid() != 0:
        parser.error("tracing needs root")
    return options


def run_group(group, options):
    """Prints each row of `group` when it is measured, and returns the rows."""
    rows = []
    table.print_title(group.TITLE)
    with tempfile.TemporaryDirectory(prefix="loopscope-bench-") as scratch_directory:
        for row in group.measure_rows(
            Harness(options.build.resolve(), Path(scratch_directory), options.scale)
        ):
            table.print_row(row)
            rows.append(row)
    return rows


def main():
    options = parse_options()
    _, max_open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (max_open_files, max_open_files)
    )  # for 10,000 sockets
    for signal_number in (signal.SIGINT, signal.SIGTERM):  # a background job ignores SIGINT
        signal.signal(signal_number, signal.default_int_handler)
    start_time = time.monotonic()
    machine.print_description(options.build, options.scale)
    table.print_heading()
    rows, failed = [], []
    for name in options.groups or GROUPS:
        try:
            rows += run_group(GROUPS[name], options)
        except MeasurementError as error:
            print(f"ERROR in {name}: {error}", file=sys.stderr)
            failed.append(name)
    table.print_summary(rows, time.monotonic() - start_time)
    return f"ERROR: could not measure {', '.join(failed)}" if failed else 0


try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit(130)
