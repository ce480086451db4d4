"""Prints the hardware and the tool versions that the figures depend on."""
import os
import platform
import re
from pathlib import Path

from harness import CORES, MeasurementError, run_command

VERSION_COMMANDS = {
    "cc": ["cc", "-dumpfullversion", "-dumpversion"],
    "libuv": ["pkg-config", "--modversion", "libuv"],
    "uftrace": ["uftrace", "--version"],
    "LTTng-UST": ["pkg-config", "--modversion", "lttng-ust"],
    "bpftrace": ["bpftrace", "--version"],
    "Node": ["node", "--version"],
}
CLOCK_SOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")


def get_version(command):
    try:
        match = re.search(r"\d+(\.\d+)+", run_command(command))
    except MeasurementError:
        return "(missing)"
    return match[0] if match else "(unknown)"


def get_processor_name():
    match = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else platform.machine()


def print_description(build_directory, scale):
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    commands = {"loopscope": [build_directory / "loopscope", "--version"], **VERSION_COMMANDS}
    print(f"Machine: {get_processor_name()}, {len(CORES)} cores, {memory_gib:.0f} GiB")
    print(
        f"System:  Linux {platform.release()}, clock {CLOCK_SOURCE.read_text().strip()}, "
        f"load {os.getloadavg()[0]:.2f}"
    )
    print("Tools:  ", ", ".join(f"{name} {get_version(argv)}" for name, argv in commands.items()))
    if scale != 1:
        print(f"Scale:   {scale:g}, so these are not the standard figures")
