"""What a job finds. Times are in seconds and sizes in bytes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

CALL = "C call"
COMMAND = "command"


@dataclass(frozen=True)
class Comparison:
    """What one thing costs polyad, through each interface, and what it costs the peers."""

    table: str
    ours: dict[str, float]
    peers: dict[str, float]
    unit: str = "s"
    case: str = ""  # added to the job's name


@dataclass(frozen=True)
class Row:
    """A line of a table of any other shape."""

    table: str
    cells: dict[str, str | float]


@dataclass(frozen=True)
class Check:
    """How far apart two answers are."""

    what: str
    distance: float
    tolerance: float

    @property
    def passed(self) -> bool:
        return self.distance <= self.tolerance


@dataclass(frozen=True)
class Note:
    """Something that could not be measured."""

    text: str


Record = Comparison | Row | Check | Note
Records = Iterable[Record]

ROUNDING = {"f64": 1e-8, "f32": 1e-3}


def agree(what: str, found: Any, expected: Any, tolerance: float) -> Check:
    """Of numbers or arrays: the largest difference, as a share of the largest that is expected."""
    found, expected = np.asarray(found), np.asarray(expected)
    if found.shape != expected.shape:
        return holds(f"{what}: the shapes", False)
    return Check(what, float(abs(found - expected).max() / (abs(expected).max() or 1)), tolerance)


def holds(what: str, is_true: bool) -> Check:
    return Check(what, float(not is_true), 0)
