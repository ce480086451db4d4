"""loopscope lint against clang-tidy's static analyzer, each on every core."""
import json
import os
from functools import partial
from pathlib import Path
from statistics import median

from harness import expect_equal, run_and_measure, run_interleaved
from table import Row, require_ratio_at_most

TITLE = "lint"
ROUNDS = 3
FILES = 20
ROOT = Path(__file__).resolve().parents[3]
MODULE = """#include <unistd.h>
#include <uv.h>
struct store {{ void (*save)(int); }};
void step_{parent}(int fd);
static void save(int fd) {{ fsync(fd); }}
static const struct store store = {{save}};
void step_{number}(int fd) {{ if (fd > 2) step_{parent}(fd - 1); }}
static void on_timer(uv_timer_t *timer)
{{
    step_{number}(timer->flags);
    ((const struct store *)timer->data)->save(3);
}}
void start_{number}(void)
{{
    static uv_timer_t timer;
    timer.data = (void *)&store;
    uv_timer_start(&timer, on_timer, 1, 1);
}}
"""


def create_project(harness, name, files, flags=()):
    """Returns a directory with a compilation database and a NUL-separated list of `files`."""
    directory = harness.scratch_directory / name
    directory.mkdir()
    (directory / "files").write_text("\0".join(map(str, files)))
    (directory / "compile_commands.json").write_text(
        json.dumps(
            [
                {
                    "directory": str(directory),
                    "file": str(file),
                    "arguments": ["cc", "-D_GNU_SOURCE", *flags, str(file)],
                }
                for file in files
            ]
        )
    )
    return directory


def generate_project(harness, count):
    files = [harness.scratch_directory / f"module_{number}.c" for number in range(count)]
    for number, file in enumerate(files):
        file.write_text(MODULE.format(number=number, parent=number // 2))
    return create_project(harness, f"generated-{count}", files)


def time_lint(harness, directory, expected_findings):
    usage = run_and_measure(
        harness, [harness.build_directory / "loopscope", "lint", "--json", "-p", directory], (0, 1)
    )
    if expected_findings is not None:
        expect_equal("findings", len(json.loads(usage.output)["findings"]), expected_findings)
    return usage.seconds


def time_clang_tidy(harness, directory):
    """One process runs on each core."""
    return run_and_measure(
        harness,
        [
            "xargs",
            "-0",
            "-a",
            directory / "files",
            "-n1",
            f"-P{os.cpu_count()}",
            "clang-tidy-22",
            "--quiet",
            "--config={Checks: clang-analyzer-*}",
            "-p",
            directory,
        ],
    ).seconds


def measure_medians(rounds, *candidates):
    return [median(runs) for runs in run_interleaved(rounds, dict(enumerate(candidates))).values()]


def measure_rows(harness):
    files = sorted(ROOT.glob("runtime/**/*.c")) + sorted(ROOT.glob("examples/*.c"))
    runtime_project = create_project(
        harness, "own", files, ["-std=gnu23", f"-I{ROOT}", f"-I{ROOT}/runtime/include"]
    )
    value, peer_value = measure_medians(
        2,
        partial(time_lint, harness, runtime_project, None),
        partial(time_clang_tidy, harness, runtime_project),
    )
    yield Row(
        f"{len(files)} files of the runtime",
        "s",
        value,
        "clang-tidy",
        peer_value,
        require_ratio_at_most(0.5),
    )

    count = harness.scale_count(FILES)
    small_project, large_project = generate_project(harness, count), generate_project(
        harness, count * 10
    )
    value, peer_value, large_value = measure_medians(
        ROUNDS,
        partial(time_lint, harness, small_project, count),
        partial(time_clang_tidy, harness, small_project),
        partial(time_lint, harness, large_project, count * 10),
    )
    yield Row(
        f"{count} tiny files on libuv",
        "s",
        value,
        "clang-tidy",
        peer_value,
        require_ratio_at_most(0.5),
    )
    yield Row("time at 10x the files", "s", large_value, "at 1x", value, require_ratio_at_most(11))
