"""Reads the README and the pages under docs/."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ["BUILD"]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.M | re.S)


def get_fenced_blocks(page):
    """Returns (info string, text) for each fenced code block of `page`."""
    return FENCE.findall(page.read_text())


def get_prose(page):
    return FENCE.sub("", page.read_text())


def get_code_fragments(page):
    """Returns each line of a code block, and each inline code span, of `page`."""
    lines = [line for _, text in get_fenced_blocks(page) for line in text.splitlines()]
    return lines + re.findall(r"^ {4}(.*)", get_prose(page), re.M) + get_code_spans(page)


def get_code_spans(page):
    return re.findall(r"`([^`]+)`", get_prose(page))
