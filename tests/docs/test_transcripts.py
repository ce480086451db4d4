"""Runs the commands of each block marked `console`, and compares what they print.

A page's blocks run in order, in a directory that mirrors the repository root. A block marked
`c file=NAME` is written there first. Times and line wrapping may differ. loopscope may print more
lines than the page shows, because its findings depend on the machine; other programs may not.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import BUILD, PAGES, ROOT, get_fenced_blocks

# Times, and the rank of a finding, which falls if a busy machine adds one.
MEASURED = re.compile(r"\b(\d+(\.\d+)? (ns|us|ms|s)\b|0(?= asleep| runnable))|^\d+(?=  )", re.M)


def normalize_output(text, is_measured):
    text = text.replace(f"{ROOT}/", "")
    return " ".join((MEASURED.sub("N", text) if is_measured else text).split())


def matches_documented_output(command, documented, printed):
    if not re.match(r"(sudo )?loopscope (?!order|lint|--)", command):
        return normalize_output(documented, False) == normalize_output(printed, False)
    lines = [re.escape(normalize_output(line, True)) for line in documented.splitlines() if line]
    return re.search(".*".join(lines), normalize_output(printed, True))


class Transcripts(unittest.TestCase):
    def run_command(self, directory, command, documented):
        """The tests are root already, and sudo would reset the PATH."""
        result = subprocess.run(
            ["bash", "-c", command.removeprefix("sudo ")],
            cwd=directory,
            text=True,
            timeout=120,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "PKG_CONFIG_PATH": BUILD},
        )
        self.assertEqual(result.returncode, int("FAILED" in documented), result.stdout)
        self.assertTrue(
            matches_documented_output(command, documented, result.stdout),
            f"it printed:\n{result.stdout}",
        )

    def run_page_commands(self, page, directory):
        shutil.copytree(ROOT / "examples", directory / "examples")
        (directory / "build").symlink_to(BUILD)
        for info_string, text in get_fenced_blocks(page):
            if "file=" in info_string:
                (directory / info_string.partition("file=")[2]).write_text(text)
            for step in re.split(r"^\$ ", text, flags=re.M)[1:] if info_string == "console" else []:
                command, _, documented = step.partition("\n")
                with self.subTest(page=page.name, command=command):
                    self.run_command(directory, command, documented)
                yield command

    def test_each_command_prints_what_its_page_shows(self):
        commands = []
        for page in PAGES:
            with tempfile.TemporaryDirectory() as directory:
                commands += self.run_page_commands(page, Path(directory))
        self.assertTrue(commands)
