"""The installed Node, traced in each mode, and by two other tools that record each callback."""
import contextlib
import signal
from functools import partial
from pathlib import Path

from harness import (
    compute_paired_medians,
    parse_result,
    pin_to_core,
    run_command,
    run_interleaved,
    wait_for_exit,
)
from servers import expect_reads, find_free_port, measure_while_attached, run_wrk, start_server
from table import Row, require_ratio_at_least
from tracers import loopscope
from watch_process import measure_while_watched

TITLE = "Node: a hello-world HTTP server under wrk, and loops of file reads and awaits"
PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
ROUNDS = 7
PEER_ROUNDS = 3
WITHOUT_EBPF = ["setpriv", "--bounding-set", "-bpf,-perfmon,-sys_admin"]


def prepare_peer_options(harness):
    """Returns {peer name: Node options}."""
    preload = harness.scratch_directory / "blocked-at.cjs"
    preload.write_text(
        f"require({str(harness.get_program_path('node_modules/blocked-at'))!r})(() => {{}});"
    )
    return {
        "blocked-at": ["--require", preload],
        "trace events": ["--trace-event-categories", "node.async_hooks"],
    }


def build_node_command(*arguments):
    return pin_to_core(-1, ["node", *arguments])


def wrap_with_recorder(harness, command, *options):
    record = loopscope.build_record_command(harness, loopscope.get_trace_path(harness))
    return [*record[:-1], *options, "--", *command]


@contextlib.contextmanager
def start_warm_server(harness, command):
    """Yields the server, and a function that applies load to it."""
    port = find_free_port()
    with start_server(harness, [*command, PROGRAMS / "hello.mjs", port], port) as server:
        run_wrk(port)
        yield server, partial(run_wrk, port)


def measure_http_rate(harness, command):
    with start_warm_server(harness, command) as (_, generate_load):
        return generate_load()


def measure_launched_http_rate(harness):
    command = wrap_with_recorder(harness, build_node_command())
    with start_warm_server(harness, command) as (recorder, generate_load):
        rate = generate_load()
        recorder.send_signal(signal.SIGINT)
        wait_for_exit(recorder, [128 + signal.SIGINT])
    expect_reads(harness, "node")
    return rate


def measure_http(harness):
    with start_warm_server(harness, build_node_command()) as (server, generate_load):
        rates = run_interleaved(
            ROUNDS,
            {
                "traced": partial(
                    measure_while_attached, harness, server.pid, "node", generate_load
                ),
                "watched": partial(measure_while_watched, harness, server.pid, generate_load),
                "untraced": generate_load,
            },
        )
    value, peer_value = compute_paired_medians(rates["traced"], rates["untraced"])
    yield Row("HTTP, attached", "k/s", value, "untraced", peer_value, require_ratio_at_least(0.95))
    value, peer_value = compute_paired_medians(rates["watched"], rates["untraced"])
    yield Row("  under watch", "k/s", value, "untraced", peer_value, require_ratio_at_least(0.95))

    rates = run_interleaved(
        ROUNDS,
        {
            "traced": partial(measure_launched_http_rate, harness),
            "untraced": partial(measure_http_rate, harness, build_node_command()),
        },
    )
    value, peer_value = compute_paired_medians(rates["traced"], rates["untraced"])
    yield Row("HTTP, launched", "k/s", value, "untraced", peer_value, require_ratio_at_least(0.85))
    for name, options in prepare_peer_options(harness).items():
        best = max(
            measure_http_rate(harness, build_node_command(*options)) for _ in range(PEER_ROUNDS)
        )
        yield Row("HTTP, launched", "k/s", value, name, best, require_ratio_at_least(4))


def measure_loop_rate(program, harness, command, count):
    """Returns millions of iterations per second."""
    result = parse_result(
        run_command(
            [*command, PROGRAMS / program, harness.scale_count(count)],
            cwd=harness.scratch_directory,
        )
    )
    return result["count"] / result["elapsed_ns"] * 1e3


measure_await_rate = partial(measure_loop_rate, "awaits.mjs")


def measure_file_reads(harness):
    def measure_rate(command):
        return measure_loop_rate("reads.mjs", harness, command, 10_000) * 1e3

    traced = wrap_with_recorder(harness, ["node"])
    rates = run_interleaved(
        ROUNDS,
        {
            "traced": partial(measure_rate, traced),
            "in-process": partial(measure_rate, [*WITHOUT_EBPF, *traced]),
            "untraced": partial(measure_rate, ["node"]),
        },
    )
    for name, mode in (("file reads", "traced"), ("  without eBPF", "in-process")):
        value, peer_value = compute_paired_medians(rates[mode], rates["untraced"])
        yield Row(name, "k/s", value, "untraced", peer_value, require_ratio_at_least(0.85))


def measure_awaits(harness):
    untraced = build_node_command()
    traced = wrap_with_recorder(harness, untraced)
    with_promises = wrap_with_recorder(harness, untraced, "--promises")
    rates = run_interleaved(
        ROUNDS,
        {
            "traced": partial(measure_await_rate, harness, traced, 5_000_000),
            "untraced": partial(measure_await_rate, harness, untraced, 5_000_000),
            "promises": partial(measure_await_rate, harness, with_promises, 500_000),
        },
    )
    value, peer_value = compute_paired_medians(rates["traced"], rates["untraced"])
    yield Row("awaits", "M/s", value, "untraced", peer_value, require_ratio_at_least(0.9))
    value, _ = compute_paired_medians(rates["promises"], rates["untraced"])
    for name, options in prepare_peer_options(harness).items():
        best = max(
            measure_await_rate(harness, build_node_command(*options), 30_000)
            for _ in range(PEER_ROUNDS)
        )
        yield Row("awaits, --promises", "M/s", value, name, best, require_ratio_at_least(20))


def measure_rows(harness):
    yield from measure_http(harness)
    yield from measure_file_reads(harness)
    yield from measure_awaits(harness)
