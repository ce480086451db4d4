"""Rows, their targets, and how they are printed."""
import dataclasses
from typing import Callable, Optional

LAYOUT = "{:<46} {:>12} {:>12} {:<11} {:>7}  {:<16} {}"


@dataclasses.dataclass
class Target:
    text: str
    is_met: Callable[["Row"], bool]


@dataclasses.dataclass
class Row:
    title: str
    unit: str
    value: float
    peer: Optional[str] = None
    peer_value: Optional[float] = None
    target: Optional[Target] = None

    @property
    def ratio(self):
        return self.value / self.peer_value

    @property
    def verdict(self):
        if not self.target:
            return ""
        return "met" if self.target.is_met(self) else "MISSED"


def require_fraction_at_most(denominator):
    return Target(f"ratio <= 1/{denominator}", lambda row: row.ratio <= 1 / denominator)


def require_ratio_at_most(limit):
    return Target(f"ratio <= {limit}", lambda row: row.ratio <= limit)


def require_ratio_at_least(limit):
    return Target(f"ratio >= {limit}", lambda row: row.ratio >= limit)


def require_at_most(limit, unit=""):
    return Target(f"<= {limit} {unit}", lambda row: row.value <= limit)


def format_value(value, unit):
    if value is None:
        return ""
    decimals = 0 if isinstance(value, int) or value >= 100 else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f} {unit}".rstrip()


def format_ratio(ratio):
    if 0 < ratio < 0.5:
        return f"1/{1 / ratio:,.{1 if ratio > 0.01 else 0}f}"
    return f"{ratio:.{3 if ratio < 2 else 1}f}"


def print_line(*cells):
    print(LAYOUT.format(*cells).rstrip(), flush=True)


def print_heading():
    print()
    print_line("Measure", "loopscope", "Peer", "", "Ratio", "Target", "")


def print_title(title):
    print(f"\n{title}", flush=True)


def print_row(row):
    print_line(
        f"  {row.title}",
        format_value(row.value, row.unit),
        format_value(row.peer_value, row.unit),
        row.peer or "",
        format_ratio(row.ratio) if row.peer else "",
        row.target.text if row.target else "",
        row.verdict,
    )


def print_summary(rows, seconds):
    verdicts = [row.verdict for row in rows]
    print(
        f"\n{verdicts.count('met')} met, {verdicts.count('MISSED')} missed, in {seconds:.0f} s.",
        flush=True,
    )
