#!/usr/bin/env python3
"""Times the loading of text beside SPLATT (`splatt`, on PATH) and pandas.read_csv, and its growth with size."""

import itertools
import os
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from harness import Run, parser, print_header, print_row, run, summarize, workload

PANDAS = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1], **({} if sys.argv[1].endswith(".csv") else {"sep": " ", "header": None}))
print(time.perf_counter() - start)
"""


def load(options: Namespace, path: Path, threads: int) -> Run:
    kind = "ratings" if path.suffix == ".csv" else "tensor"
    runs = [run([options.build / "bench/load", path, threads, kind]) for _ in range(options.repeats + 1)]
    return min(runs, key=lambda result: float(result.output))


def splatt_seconds(path: Path, threads: int) -> float:
    """`stats` only reads the file, and prints its shape."""
    return run(["splatt", "stats", path], threads).seconds


def rewrite(path: Path, copy: Path, lines: int | None = None) -> Path:
    """Copies the first lines; into a .tns, without the header and the commas of ratings, as SPLATT needs them."""
    as_entries = path.suffix != copy.suffix
    with path.open() as source, copy.open("w") as target:
        rows = itertools.islice(source, int(as_entries), lines)
        target.writelines((row.replace(",", " ") for row in rows) if as_entries else rows)
    return copy


def compare(options: Namespace, path: Path, scratch: Path) -> tuple[float, float]:
    repeats = range(options.repeats)
    entries = rewrite(path, scratch / "ratings.tns") if path.suffix == ".csv" else path
    splatt = min(splatt_seconds(entries, options.threads) for _ in repeats)
    pandas = min(float(run([options.python, "-c", PANDAS, path]).output) for _ in repeats)
    alone, ours = (float(load(options, path, threads).output) for threads in (1, options.threads))
    seconds = (f"{value:.3f}" for value in (splatt, pandas, alone, ours))
    print_row(path.stem, path.stat().st_size // 10**6, *seconds, f"{splatt / ours:.1f}", f"{pandas / ours:.1f}")
    return splatt / ours, pandas / ours


def measure_growth(options: Namespace, path: Path, scratch: Path) -> None:
    with path.open("rb") as source:
        lines = sum(block.count(b"\n") for block in iter(lambda: source.read(1 << 20), b""))
    tenth = load(options, rewrite(path, scratch / f"tenth{path.suffix}", lines // 10), options.threads)
    whole = load(options, path, options.threads)
    time, memory = float(whole.output) / float(tenth.output), whole.peak_bytes / tenth.peak_bytes
    print_row(path.stem, f"{time:.1f}", f"{memory:.1f}", whole.peak_bytes // 10**6)


def main() -> None:
    arguments = parser(__doc__, [])
    arguments.set_defaults(workloads=["uber-like", "nips-like", "enron-like", "freebase-like", "ml10m-like"])
    arguments.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for polyad and SPLATT")
    arguments.add_argument("--python", default=sys.executable, help="one that has pandas")
    options = arguments.parse_args()
    paths = [workload(options, name) for name in options.workloads]
    with tempfile.TemporaryDirectory() as scratch:
        print_header("input", "MB", "SPLATT s", "pandas s", "1 thread s", "polyad s", "× SPLATT", "× pandas")
        ratios = [compare(options, path, Path(scratch)) for path in paths]
        print()
        summarize("times as fast as SPLATT's reader", (splatt for splatt, _ in ratios))
        summarize("times as fast as pandas.read_csv", (pandas for _, pandas in ratios))
        print_header("input over its first tenth", "time", "memory", "peak MB")
        for path in paths:
            measure_growth(options, path, Path(scratch))


if __name__ == "__main__":
    main()
