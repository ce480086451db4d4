"""Debian's Redis and nginx, alternately traced and untraced, each pinned to one core."""
from functools import partial

from harness import compute_paired_medians, pin_to_core, run_interleaved
from servers import (
    attach_recorder,
    find_free_port,
    measure_while_attached,
    run_redis_benchmark,
    run_wrk,
    start_server,
)
from table import Row, require_ratio_at_least
from watch_process import measure_while_watched

TITLE = "Redis under redis-benchmark, and nginx under wrk, attached"
ROUNDS = 7
NGINX = """daemon off; pid nginx.pid; error_log log; events {{}} http {{ access_log off;
client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp;
scgi_temp_path tmp; server {{ listen 127.0.0.1:{port}; return 200 hello; }} }}"""


def build_redis_command(port):
    return ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]


def measure_while_other_attached(harness, idle_server, generate_load):
    with attach_recorder(harness, idle_server.pid):
        return generate_load()


def compare_modes(harness, name, server, idle_server, generate_load):
    """The last row is the cost of the system-wide hooks alone: a lower bound for the first's."""
    rates = run_interleaved(
        ROUNDS,
        {
            "traced": partial(measure_while_attached, harness, server.pid, "epoll", generate_load),
            "watched": partial(measure_while_watched, harness, server.pid, generate_load),
            "beside": partial(measure_while_other_attached, harness, idle_server, generate_load),
            "untraced": generate_load,
        },
    )
    value, peer_value = compute_paired_medians(rates["traced"], rates["untraced"])
    yield Row(name, "k/s", value, "untraced", peer_value, require_ratio_at_least(0.95))
    value, peer_value = compute_paired_medians(rates["watched"], rates["untraced"])
    yield Row("  under watch", "k/s", value, "untraced", peer_value, require_ratio_at_least(0.95))
    value, peer_value = compute_paired_medians(rates["beside"], rates["untraced"])
    yield Row("  as a neighbour of one traced", "k/s", value, "untraced", peer_value)


def measure_rows(harness):
    idle_port = find_free_port()
    with start_server(harness, build_redis_command(idle_port), idle_port) as idle_server:
        port = find_free_port()
        with start_server(harness, pin_to_core(-1, build_redis_command(port)), port) as server:
            generate_load = partial(run_redis_benchmark, port, harness.scale_count(50_000))
            yield from compare_modes(harness, "Redis", server, idle_server, generate_load)
            yield from compare_modes(
                harness, "Redis, 16 to a pipeline", server, idle_server, partial(generate_load, 16)
            )

        port = find_free_port()
        (harness.scratch_directory / "nginx.conf").write_text(NGINX.format(port=port))
        nginx = [
            "/usr/sbin/nginx",
            "-e",
            "log",
            "-p",
            harness.scratch_directory,
            "-c",
            "nginx.conf",
        ]
        with start_server(harness, pin_to_core(-1, nginx), port) as server:
            yield from compare_modes(harness, "nginx", server, idle_server, partial(run_wrk, port))
