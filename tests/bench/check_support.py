"""Shared by the groups that run `check`: its two capture modes, and the programs it checks."""
import shutil
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent.parent / "programs"
AS_NOBODY = ["setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"]
MODES = {"eBPF": [], "in-process": AS_NOBODY}


def stage_programs(harness):
    """Copies the programs to a world-readable directory. Returns {language: command}."""
    harness.scratch_directory.chmod(0o755)
    shutil.copytree(harness.build_directory / "node", harness.scratch_directory / "node")
    for path in (
        harness.build_directory / "loopscope",
        harness.build_directory / "tests/programs/check_cases",
        harness.get_program_path("chain"),
        PROGRAMS / "node/check_cases.js",
    ):
        shutil.copy(path, harness.scratch_directory)
    node = shutil.copy(shutil.which("node"), harness.scratch_directory / "nodejs")
    return {
        "C": [harness.scratch_directory / "check_cases"],
        "Node": [node, harness.scratch_directory / "check_cases.js"],
    }


def build_check_command(harness, mode, options, command):
    return [
        *MODES[mode],
        harness.scratch_directory / "loopscope",
        "check",
        *options,
        "--",
        *command,
    ]
