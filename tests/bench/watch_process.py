"""Runs loopscope watch, and reads its metrics and its own resource usage."""
import contextlib
import dataclasses
import http.client
import json
import re
import signal
import time
from pathlib import Path

from harness import expect_equal, run_command, spawn_command, wait_for_exit
from servers import find_free_port, is_listening, wait_until


@dataclasses.dataclass
class WatchProcess:
    pid: int
    port: int

    def get_metric(self, series):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/metrics")
            page = connection.getresponse().read().decode()
        return float(re.search(rf"^loopscope_{re.escape(series)} (.*)", page, re.M)[1])

    def get_memory_mb(self, field):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6

    def get_cpu_seconds(self):
        return (
            sum(
                int(path.read_text().split()[0])
                for path in Path(f"/proc/{self.pid}/task").glob("*/schedstat")
            )
            / 1e9
        )

    def count_descriptors(self):
        return len(list(Path(f"/proc/{self.pid}/fd").iterdir()))

    def count_map_entries(self):
        """Counts only hash maps; the other map types have a fixed size."""
        ids = run_command(
            ["sh", "-c", f"grep -hs ^map_id /proc/{self.pid}/fdinfo/* | cut -f2"]
        ).split()
        maps = [
            bpf_map
            for bpf_map in json.loads(run_command(["bpftool", "-j", "map"]))
            if str(bpf_map["id"]) in ids and "hash" in bpf_map["type"]
        ]
        expect_equal("the watcher has hash maps", bool(maps), True)
        return sum(
            len(json.loads(run_command(["bpftool", "-j", "map", "dump", "id", bpf_map["id"]])))
            for bpf_map in maps
        )


@contextlib.contextmanager
def start_watch(harness, pid, *options):
    port = find_free_port()
    command = [
        harness.build_directory / "loopscope",
        "watch",
        "-p",
        pid,
        "--listen",
        port,
        *options,
    ]
    with spawn_command(
        ["sh", "-c", 'exec "$@" >log', "-", *command], cwd=harness.scratch_directory
    ) as process:
        watch = WatchProcess(process.pid, port)
        wait_until("the watcher", lambda: is_listening(port) and watch.get_metric("loops") > 0)
        time.sleep(0.6)  # until it has detached the sys_exit hook
        yield watch
        process.send_signal(signal.SIGINT)
        wait_for_exit(process)


def measure_while_watched(harness, pid, generate_load):
    with start_watch(harness, pid) as watch:
        rate = generate_load()
        expect_equal("events that watch lost", watch.get_metric("lost_events_total"), 0)
        expect_equal(
            "reads were watched", watch.get_metric('wait_seconds_count{queue="io"}') > 100, True
        )
    return rate
