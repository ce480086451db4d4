"""Each command on an input that is large in one dimension, against an input a tenth of the size.

Time is CPU time. That of a recording includes the program's own, and its memory is the larger of
the two. Every trace must contain all calls that its program counted, and all injected stalls.
"""
import dataclasses
import json
import shutil
from functools import partial
from pathlib import Path
from typing import Callable, Sequence

from check_support import MODES, stage_programs
from harness import (
    expect_equal,
    parse_result,
    run_and_measure,
    run_command,
    spawn_command,
    wait_and_measure,
    wrap_with_time,
)
from table import Row, require_ratio_at_most

TITLE = "Ten times the size"
PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
ECHO_ROUNDS = 10
TIME_TARGET = require_ratio_at_most(20)  # allows for cache misses; quadratic time gives 100
MEMORY_TARGET = require_ratio_at_most(10)
ANALYSES = {
    "report": ["report", "{trace}", "{threshold}"],
    "--json": ["report", "{trace}", "{threshold}", "--json"],
    "--html": ["report", "{trace}", "{threshold}", "--html", "{out}"],
    "--folded": ["report", "{trace}", "{threshold}", "--folded", "{out}"],
    "--perfetto": ["report", "{trace}", "{threshold}", "--perfetto", "{out}"],
    "--calls": ["report", "{trace}", "--calls"],
    "explain": ["explain", "{trace}", "{callback}", "#2"],
    "check": ["check", "{trace}", "{threshold}", "--max-wait=1000s"],
    "diff": ["diff", "{trace}", "{trace}", "{threshold}"],
}
SOURCE_CALLBACK = """void c{number}(ls_loop *loop, void *arg)
{{ {work} ls_set_immediate(loop, c{before}, 0); }}
"""


def build_record_command(harness, trace, mode):
    return [*MODES[mode], harness.scratch_directory / "loopscope", "record", "-o", trace, "--"]


def record_program(command, harness, trace, size, mode="eBPF"):
    return run_and_measure(
        harness,
        [*build_record_command(harness, trace, mode), *command, size],
        cwd=harness.scratch_directory,
    )


def record_echo_server(program, harness, trace, size):
    command = wrap_with_time(
        harness,
        [*build_record_command(harness, trace, "eBPF"), harness.get_program_path(program), size],
    )
    with spawn_command(command) as server:
        port = server.stdout.readline().strip()
        run_command([harness.get_program_path("echo_client"), port, size, ECHO_ROUNDS])
        return wait_and_measure(harness, server)


def create_c_recorder(scenario, mode="eBPF"):
    return partial(record_program, ["./scale_workload", scenario], mode=mode)


def create_node_recorder(scenario, mode="eBPF"):
    return partial(record_program, ["./nodejs", "scale_workload.js", scenario], mode=mode)


@dataclasses.dataclass
class Case:
    name: str
    size: int
    record: Callable
    analyses: Sequence[str] = ("--json",)
    callback: str = "counted"  # the name prefix of the counted callbacks
    has_stalls: bool = False  # `size` stalls, of over 1 ms each


CASES = [
    Case("callbacks", 100_000, create_c_recorder("callbacks"), ANALYSES),
    Case("timers", 1_000_000, create_c_recorder("timers"), ANALYSES),
    Case("sockets", 10_000, partial(record_echo_server, "echo_runtime"), ANALYSES, "on_data"),
    Case("loops", 320, create_c_recorder("loops"), ANALYSES),
    Case("deep stacks", 2_000, create_c_recorder("stacks"), ANALYSES, has_stalls=True),
    Case("stalls", 3_000, create_c_recorder("stalls"), ANALYSES, has_stalls=True),
    Case(
        "calls",
        100_000_000,
        partial(record_program, ["./chain", "ticks"]),
        ("--json", "--html", "check", "diff"),
        "on_tick",
    ),
    Case("callbacks in Node", 100_000, create_node_recorder("callbacks"), ()),
    Case("timers in Node", 1_000_000, create_node_recorder("timers")),
    Case("deep stacks in Node", 2_000, create_node_recorder("stacks"), has_stalls=True),
    Case("sockets in libuv", 10_000, partial(record_echo_server, "echo_libuv"), callback="read on"),
    Case("timers, in-process", 1_000_000, create_c_recorder("timers", "in-process")),
    Case("loops, in-process", 320, create_c_recorder("loops", "in-process")),
    Case("timers in Node, in-process", 1_000_000, create_node_recorder("timers", "in-process")),
]


def count_by_prefix(rows, key, prefix):
    return sum(row["count"] for row in rows if (row[key] or "").startswith(prefix))


def run_analysis(harness, analysis, **placeholders):
    """Redirects standard output, which may be hundreds of megabytes, to the file `printed`."""
    arguments = [
        argument.format(out=harness.scratch_directory / "export", **placeholders)
        for argument in ANALYSES[analysis]
    ]
    command = ["sh", "-c", 'exec "$@" >printed', "sh", "./loopscope", *arguments]
    return run_and_measure(harness, command, (0, 1), cwd=harness.scratch_directory)


def verify_report(harness, case, size, calls):
    """Verifies the JSON in the file `printed`. Returns the name of one counted callback."""
    report = json.loads((harness.scratch_directory / "printed").read_text())
    expect_equal(f"events lost of {case.name}", report["capture"]["lost"], 0)
    expect_equal(
        f"calls of {case.name}", count_by_prefix(report["callbacks"], "name", case.callback), calls
    )
    if case.has_stalls:
        expect_equal(
            f"all {case.name} are found",
            count_by_prefix(report["findings"], "callback", case.callback) >= size,
            True,
        )
    return next(
        row["name"]
        for row in reversed(report["callbacks"])
        if row["name"].startswith(case.callback)
    )


def measure_trace_commands(harness, case, size):
    trace = harness.scratch_directory / "traces" / "scale.trace"
    trace.unlink(missing_ok=True)
    placeholders = {"trace": trace, "threshold": f"--threshold={1 if case.has_stalls else 20}ms"}
    usages = {
        "record": case.record(harness, trace, size),
        "--json": run_analysis(harness, "--json", **placeholders),
    }
    callback = verify_report(harness, case, size, parse_result(usages["record"].output)["calls"])
    return {
        name: usages.get(name) or run_analysis(harness, name, callback=callback, **placeholders)
        for name in ("record", *case.analyses)
    }


def measure_static_command(command, harness, size):
    """Runs `command` on the source of `size` chained immediates, of which 1% sleep."""
    source = harness.scratch_directory / "chain.c"
    callbacks = (
        SOURCE_CALLBACK.format(
            number=number, before=number - 1, work="sleep(1);" if number % 100 == 1 else ""
        )
        for number in range(1, size + 1)
    )
    source.write_text(
        "#include <loopscope/loop.h>\n#include <unistd.h>\n"
        f"void c0(ls_loop *loop, void *arg) {{}}\n{''.join(callbacks)}"
        f"int main(void) {{ return ls_main(c{size}, 0); }}\n"
    )
    usage = run_and_measure(
        harness, [harness.build_directory / "loopscope", command, "--json", source], (0, 1)
    )
    key, count = ("findings", len(range(1, size, 100))) if command == "lint" else ("order", size)
    expect_equal(f"{command}'s {key}", len(json.loads(usage.output)[key]), count)
    return {command: usage}


def compare_sizes(name, size, measure_at_size):
    small, large = measure_at_size(max(1, size // 10)), measure_at_size(size)
    for index, (command, usage) in enumerate(large.items()):
        label = f"  {command}" if index else f"{size:,} {name}: {command}"
        yield Row(label, "s", usage.cpu_seconds, "a tenth", small[command].cpu_seconds, TIME_TARGET)
        yield Row("", "MB", usage.peak_mb, "a tenth", small[command].peak_mb, MEMORY_TARGET)


def measure_rows(harness):
    stage_programs(harness)
    for path in (harness.get_program_path("scale_workload"), PROGRAMS / "scale_workload.js"):
        shutil.copy(path, harness.scratch_directory)
    (harness.scratch_directory / "traces").mkdir()
    (harness.scratch_directory / "traces").chmod(0o777)
    for case in CASES:
        size = min(case.size, harness.scale_count(case.size))
        yield from compare_sizes(case.name, size, partial(measure_trace_commands, harness, case))
    for command, size in (("lint", 100_000), ("order", 5_000)):
        yield from compare_sizes(
            "in source",
            min(size, harness.scale_count(size)),
            partial(measure_static_command, command, harness),
        )
    doctor = run_and_measure(
        harness,
        [harness.build_directory / "loopscope", "doctor", harness.scratch_directory / "nodejs"],
    )
    yield Row("doctor, on Node's binary", "s", doctor.cpu_seconds)
