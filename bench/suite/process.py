"""Running programs, and reading what they print."""

import itertools
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

Words = Sequence[object]
Variables = Mapping[str, object] | None

LONGEST_SECONDS = 1800


class ProgramError(Exception):
    pass


@dataclass
class Run:
    output: str
    seconds: float
    peak_bytes: int = 0

    def json(self) -> Any:
        """The object that the output ends with."""
        return json.loads(self.output[self.output.index("{") :])

    def numbers(self, pattern: str) -> list[float]:
        return [float(text) for text in re.findall(pattern, self.output)]

    def table(self) -> list[dict[str, str]]:
        """The rows of the Markdown table that was printed."""
        lines = [line.strip("| ").split(" | ") for line in self.output.splitlines() if line.startswith("| ")]
        return [dict(zip(lines[0], cells, strict=True)) for cells in lines[1:]]


def fastest_iteration(result: Run) -> float:
    """As polyad reports it."""
    return float(result.json()["seconds"]["fastest_iteration"])


@contextmanager
def started(command: Words, variables: Variables, output: int | IO[bytes]) -> Iterator["subprocess.Popen[str]"]:
    """Waits for the program at the end. It must succeed, unless the caller has set its status."""
    words = [str(word) for word in command]
    environment = os.environ | {name: str(value) for name, value in (variables or {}).items()}
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, text=True, env=environment
        ) as process:
            # A timeout of subprocess's own would poll, which spoils short timings.
            watchdog = threading.Timer(LONGEST_SECONDS, process.terminate)
            watchdog.daemon = True
            watchdog.start()
            yield process
        watchdog.cancel()
        if process.returncode:
            errors.seek(0)
            raise ProgramError(f"{' '.join(words)} ended with {process.returncode}: {errors.read()[-500:].strip()}")


def run(command: Words, variables: Variables = None) -> Run:
    began = time.perf_counter()
    with started(command, variables, subprocess.PIPE) as process:
        output = process.communicate()[0]
        return Run(output, time.perf_counter() - began)


def run_into(path: Path, command: Words) -> Run:
    with path.open("wb") as output:
        began = time.perf_counter()
        with started(command, None, output) as process:
            process.wait()
            return Run("", time.perf_counter() - began)


def run_for_memory(command: Words, variables: Variables = None) -> Run:
    """Through GNU time, since a child of this process would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as kilobytes:
        result = run(["time", "--format", "%M", "--output", kilobytes.name, *command], variables)
        result.peak_bytes = 1024 * int(kilobytes.read())
    return result


def mpirun(ranks: int, binds: bool = True) -> Words:
    """On this machine alone, over shared memory."""
    settings = {"plm": "isolated", "pml": "ob1", "btl": "self,vader", "odls_base_sigkill_timeout": 0}
    words = ["--allow-run-as-root", "--oversubscribe", "--quiet", *([] if binds else ["--bind-to", "none"])]
    return ["mpirun", *words, *(word for setting in settings.items() for word in ("--mca", *setting)), "-n", ranks]


class Step(NamedTuple):
    seconds: float
    error: float


Trace = list[Step]
Stop = Callable[[Trace], bool]


def follow(command: Words, variables: Variables = None, stop: Stop = lambda _: False) -> Trace:
    """The seconds and error after each iteration, as PLANC prints them. The program is ended once `stop` says so."""
    trace: Trace = []
    with started(command, variables, subprocess.PIPE) as process:
        for line in process.stdout or ():
            if found := re.search(r"time::([\d.e+-]+)::relative_error::([\d.e+-]*\d|-?nan)", line):
                trace.append(Step(float(found[1]), math.inf if "nan" in found[2] else float(found[2])))
                if stop(trace):
                    process.terminate()
                    process.communicate()
                    process.returncode = 0
                    break
    return trace


def median_iteration(trace: Trace) -> float:
    """Leaves out the first, with its set-up."""
    return statistics.median(later.seconds - earlier.seconds for earlier, later in itertools.pairwise(trace))
