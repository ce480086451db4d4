"""bpftrace, on the runtime's own probes, writing a line for each event to a file.

Attaching to any probe also enables batching, so this figure includes most of loopscope's cost.
"""
import collections
import shutil

from harness import expect_equal, run_command
from workloads import Recording, parse_chain_ns

SCRIPT = r"""
usdt:./chain:loopscope:enqueue { printf("enqueue %lu %lu %lx %lx\n", nsecs, arg0, arg1, arg2); }
usdt:./chain:loopscope:dequeue { printf("dequeue %lu %lu\n", nsecs, arg0); }
usdt:./chain:loopscope:complete { printf("complete %lu %lu\n", nsecs, arg0); }
"""
BUFFER_PAGES_PER_CALL = 3 * 64 / 4096


def compute_buffer_pages(calls):
    """Returns a power of two that fits all events of `calls`, even if the reader lags."""
    return 1 << int(calls * BUFFER_PAGES_PER_CALL + 64).bit_length()


def record_chain(harness, queue, calls):
    trace = harness.scratch_directory / "bpftrace.txt"
    shutil.copy(
        harness.get_program_path("chain"), harness.scratch_directory
    )  # so that no other process has these probes
    command = [
        "bpftrace",
        "-B",
        "full",
        "-o",
        trace,
        "-e",
        SCRIPT,
        "-c",
        f"./chain {queue} {calls}",
    ]
    output = run_command(
        command,
        cwd=harness.scratch_directory,
        env={"BPFTRACE_PERF_RB_PAGES": str(compute_buffer_pages(calls))},
    )
    text = trace.read_text()
    trace.unlink()
    counts = collections.Counter(line.partition(" ")[0] for line in text.splitlines())
    for event in ("enqueue", "dequeue", "complete"):
        # The main script is one more call.
        expect_equal(f"{event} events in bpftrace's output", counts[event], calls + 1)
    return Recording(parse_chain_ns(output, calls), len(text) / calls)
