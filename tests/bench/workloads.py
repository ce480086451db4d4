"""Runs the workloads in programs/, and verifies the results that they print."""
import dataclasses
from pathlib import Path

from harness import (
    MeasurementError,
    expect_equal,
    parse_result,
    pin_to_core,
    run_command,
    spawn_command,
    wait_for_exit,
)

CALLBACKS = {"ticks": "on_tick", "immediates": "on_immediate", "timers": "on_timer"}
EVENTS_PER_CALL = 3
NODE_CHAIN = ["node", Path(__file__).resolve().parent / "programs" / "chain.js"]
ECHO_CONNECTIONS = 16


@dataclasses.dataclass
class Recording:
    """A traced chain whose events have been counted. Figures are for three events a call."""

    ns_per_call: float
    bytes_per_call: float


def run_chain(command, queue, calls, **options):
    """Returns the nanoseconds per call, as timed inside the program."""
    return parse_chain_ns(run_command([*command, queue, calls], **options), calls)


def parse_chain_ns(output, calls):
    result = parse_result(output)
    expect_equal("calls that the chain made", result["calls"], calls)
    return result["busy_ns"] / calls


def run_echo(harness, server_command, rounds, connections=ECHO_CONNECTIONS):
    """Returns the server's result and the client's. The client runs on the first core."""
    with spawn_command([*server_command, connections]) as server:
        port = server.stdout.readline().strip()
        if not port.isdigit():
            raise MeasurementError(
                f"the echo server printed no port: {port}{wait_for_exit(server)}"
            )
        client = [harness.get_program_path("echo_client"), port, connections, rounds]
        client_result = parse_result(run_command(pin_to_core(0, client)))
        server_result = parse_result(wait_for_exit(server))
    expect_equal("bytes echoed", server_result["bytes"], client_result["bytes"])
    return server_result, client_result


def measure_echo_rate(harness, server_command, rounds, connections=ECHO_CONNECTIONS):
    """Returns thousands of echoes per second."""
    _, client_result = run_echo(harness, server_command, rounds, connections)
    return client_result["echoes"] / client_result["elapsed_ns"] * 1e6
