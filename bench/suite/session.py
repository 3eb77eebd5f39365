"""What a job is, and what it can ask for: inputs, polyad, the peers and repeated runs."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from . import peers
from .process import ProgramError, Words
from .records import CALL, Note, Records
from .targets import Target

T = TypeVar("T")

# The threads of NumPy's BLAS spin for about so long after a call, and would take the next program's cores.
SPINNING_SECONDS = 0.04

MOST_TURNS = 9
TURNS_SECONDS = 9


@dataclass(frozen=True)
class Input:
    """A file that is made when it is first needed."""

    name: str
    write: Callable[["Session", Path], object]
    is_large: bool = False  # it follows --scale, and needs no other input


@dataclass(frozen=True)
class Job:
    """The least that can be run and stored on its own."""

    name: str
    run: Callable[["Session"], Records]
    inputs: Sequence[Input] = ()


@dataclass(frozen=True)
class Part:
    name: str
    jobs: Sequence[Job]
    targets: Sequence[Target] = ()


@dataclass
class Session:
    build: Path
    inputs: Path
    generator: Path
    seed: int
    scale: float
    threads: int
    gpu: str  # the kind that the GPU parts use
    repeats: int
    repeat_seconds: float
    scratch: Path = Path()  # an empty folder for the job that is running
    notes: list[Note] = field(default_factory=list)

    def path(self, data: Input) -> Path:
        path = self.inputs / data.name
        if not path.exists():
            # A run that is cut off must leave no half-written input under its name.
            draft = self.inputs / "drafts" / data.name
            draft.parent.mkdir(parents=True, exist_ok=True)
            data.write(self, draft)
            draft.rename(path)
        return path

    def program(self, name: str) -> Path:
        return self.build / "bench" / name

    def polyad(self, through: str, verb: str, *words: object) -> Words:
        program = self.program("call/call") if through == CALL else self.build / "polyad"
        return [program, verb, *words, "--quiet", *([] if "--threads" in words else ["--threads", self.threads])]

    def solver(self, through: str, verb: str, path: Path, *words: object) -> Words:
        """On the CPU, unless the words name another device."""
        return self.polyad(through, verb, path, "--json", "--device", "cpu", *words)

    def repeat(self, measure: Callable[[], T]) -> list[T]:
        """Runs it again while that is cheap. The rule is the same for polyad and the peers."""
        began, results = time.perf_counter(), [measure()]
        once = time.perf_counter() - began
        while len(results) < self.repeats and (len(results) + 1) * once <= self.repeat_seconds:
            results.append(measure())
        return results

    def pair(self, one: Callable[[], T], other: Callable[[], T], seconds: Callable[[T], float]) -> tuple[T, T]:
        """Runs two ways by turns, and gives the turn of median ratio. The machine drifts by more than they differ."""
        began, turns = time.perf_counter(), [(one(), other())]
        while len(turns) < MOST_TURNS and (len(turns) % 2 == 0 or time.perf_counter() - began < TURNS_SECONDS):
            turns.append((one(), other()))
        return sorted(turns, key=lambda turn: seconds(turn[0]) / seconds(turn[1]))[len(turns) // 2]

    def time(self, work: Callable[[], T]) -> tuple[float, T]:
        """The least seconds that a Python function takes, and what it returns."""

        def once() -> tuple[float, T]:
            began, result = time.perf_counter(), work()
            return time.perf_counter() - began, result

        return min(self.repeat(once), key=lambda timed: timed[0])

    def ask(self, contestants: Mapping[str, Callable[[], T]]) -> dict[str, T]:
        """The answers of the peers that are here. One that fails is noted, and left out."""
        answers = {}
        for name, measure in contestants.items():
            try:
                if peers.found(peers.program_of(name)):
                    answers[name] = measure()
                    time.sleep(SPINNING_SECONDS)
            except ProgramError:
                self.notes.append(Note(f"{name} cannot run this case"))
        return answers
