"""What the benchmark scripts share: inputs, timed runs and tables."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
SPARSE_WORKLOADS = [f"{name}-like" for name in ("uber", "nips", "chicago", "enron", "nell2", "darpa", "freebase")]
DENSE_WORKLOADS = ["dense3", "dense4", "dense-skew", "dense2"]
RATINGS_WORKLOADS = ["ml10m-like", "netflix-like"]
ITERATIONS = 10


@dataclass
class Run:
    output: str
    seconds: float
    peak_bytes: int

    def json(self) -> Any:
        return json.loads(self.output)


def run(command: Sequence[object], threads: int | None = None) -> Run:
    """Runs a command to its end. `threads` is for peers, which take it from OpenMP's variable."""
    words = [str(word) for word in command]
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words, output)
    return Run(output, time.perf_counter() - start, usage.ru_maxrss * 1024)


def parser(description: str | None, ranks: list[int]) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    result.add_argument("--build", type=Path, default=SOURCE / "build", help="where `make bench` was run")
    result.add_argument("--inputs", type=Path, default=SOURCE / "build/inputs", help="where inputs are kept")
    result.add_argument(
        "--generator", type=Path, default=SOURCE.parent / "shared/workloads/make.py", help="writes them"
    )
    result.add_argument("--seed", type=int, default=2, help="of the inputs")
    result.add_argument("--scale", type=float, default=1.0, help="multiplies the inputs' entries")
    result.add_argument("--workloads", nargs="+", default=SPARSE_WORKLOADS, help="which to run")
    result.add_argument("--ranks", type=int, nargs="+", default=ranks, help="which to run")
    result.add_argument("--repeats", type=int, default=2, help="runs of each program; the best counts")
    return result


def workload(options: argparse.Namespace, name: str) -> Path:
    suffix = "npy" if name in DENSE_WORKLOADS else "csv" if name in RATINGS_WORKLOADS else "tns"
    scaled = "" if options.scale == 1 else f"-scale-{options.scale:g}"
    path: Path = options.inputs / f"seed-{options.seed}{scaled}" / f"{name}.{suffix}"
    if not path.exists():
        run([sys.executable, options.generator, name, path.parent, "--seed", options.seed, "--scale", options.scale])
    return path


def polyad_cp(options: argparse.Namespace, path: Path, rank: int, *more: object) -> Run:
    exactly = ["--iters", ITERATIONS, "--tol", 0, "--no-accelerate"]
    return run([options.build / "polyad", "cp", path, "--rank", rank, *exactly, "--json", "--quiet", *more])


def iteration_seconds(result: Run) -> float:
    return float(result.json()["seconds"]["iterate"]) / ITERATIONS


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def summarize(name: str, ratios: Iterable[float]) -> None:
    values = list(ratios)
    mean = statistics.geometric_mean(values)
    print(f"- {name}: geometric mean {mean:.2f}, from {min(values):.2f} to {max(values):.2f}", flush=True)
