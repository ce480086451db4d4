"""The resource usage of watch on an idle server, and its growth on churn_server.mjs."""
import time
from statistics import median

from groups.node import PROGRAMS, build_node_command
from harness import expect_equal
from servers import find_free_port, run_wrk, start_server
from table import Row, require_at_most, require_ratio_at_most
from watch_process import start_watch

TITLE = "watch on Node: idle, then for 10 minutes under wrk with stalls and ever new stacks"
SOAK_S = 600
IDLE_S = 10
BUDGET_MB = 20


def measure_idle(harness):
    port = find_free_port()
    with start_server(harness, build_node_command(PROGRAMS / "hello.mjs", port), port) as server:
        with start_watch(harness, server.pid) as watch:
            start_time, start_cpu_seconds = time.monotonic(), watch.get_cpu_seconds()
            time.sleep(IDLE_S * harness.scale)
            cpu_seconds = watch.get_cpu_seconds() - start_cpu_seconds
            cpu_fraction = cpu_seconds / (time.monotonic() - start_time)
    yield Row("idle: share of a core", "%", 100 * cpu_fraction, target=require_at_most(1, "%"))


def sample_under_load(harness, watch, port):
    """Yields (RSS in MB, descriptor count, map entry count) for each second of load."""
    end = time.monotonic() + SOAK_S * harness.scale
    while time.monotonic() < end:
        run_wrk(port)
        watch.get_metric("loops")
        yield watch.get_memory_mb("VmRSS"), watch.count_descriptors(), watch.count_map_entries()


def measure_soak(harness):
    port = find_free_port()
    command = build_node_command(PROGRAMS / "churn_server.mjs", port)
    with start_server(harness, command, port) as server:
        with start_watch(harness, server.pid, "--disk-budget", f"{BUDGET_MB}MB") as watch:
            series = list(zip(*sample_under_load(harness, watch, port)))
            expect_equal(
                "stalls seen", watch.get_metric('stalls_total{kind="blocking-cpu"}') > 0, True
            )
            expect_equal("traces failed", watch.get_metric('traces_total{outcome="failed"}'), 0)
            yield Row("events analysed", "M", watch.get_metric("events_total") / 1e6)
            lost = int(watch.get_metric("lost_events_total"))
            yield Row("events lost", "", lost, target=require_at_most(0))
            yield Row(
                "peak RSS", "MB", watch.get_memory_mb("VmHWM"), target=require_at_most(64, "MB")
            )
    quarter = len(series[0]) // 4
    second_quarter = slice(quarter, 2 * quarter)
    for name, unit, values, max_ratio in zip(
        ("RSS", "descriptors", "eBPF map entries"), ("MB", "", ""), series, (1.05, 1, 1)
    ):
        yield Row(
            f"{name}, last quarter",
            unit,
            median(values[-quarter:]),
            "the second",
            median(values[second_quarter]),
            require_ratio_at_most(max_ratio),
        )
    size = sum(path.stat().st_size for path in harness.scratch_directory.glob("loopscope-traces/*"))
    yield Row("traces on disk", "MB", size / 1e6, target=require_at_most(BUDGET_MB, "MB"))


def measure_rows(harness):
    yield from measure_idle(harness)
    yield from measure_soak(harness)
