"""Times reading ratings beside pandas and SPLATT, and everyone's top 10 beside the implicit library.

Run it with a Python that has pandas, implicit and threadpoolctl, and with `splatt` on the path.
"""

import argparse
import io
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
import pandas
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

TOP = 10


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def polyad_als(options: argparse.Namespace, path: Path, *more: object) -> harness.Run:
    return harness.run([options.build / "polyad", "als", path, "--json", "--quiet", "--device", "cpu", *more])


def splatt_seconds(path: Path, threads: int) -> float:
    output = harness.run(["splatt", "stats", path], threads).output
    return float(re.findall(r"^\s*TOTAL\s+([\d.]+)s", output, re.MULTILINE)[0])


def compare_reading(options: argparse.Namespace, path: Path, folder: Path) -> None:
    """SPLATT gets the same lines with spaces and no header. Neither peer has to number the ids."""
    spaced = folder / "ratings.tns"
    spaced.write_bytes(path.read_bytes().split(b"\n", 1)[1].replace(b",", b" "))
    types = {"user": np.int32, "item": np.int32, "rating": np.float32}
    repeats = range(options.repeats)
    by_pandas = min(seconds_of(lambda: pandas.read_csv(path, dtype=types)) for _ in repeats)
    harness.print_header("threads", "polyad, s", "pandas, s", "ratio", "SPLATT, s", "ratio")
    for threads in sorted({1, options.threads}):
        runs = (polyad_als(options, path, "--rank", 0, "--iters", 0, "--threads", threads) for _ in repeats)
        ours = min(run.json()["seconds"]["read"] for run in runs)
        peers = [by_pandas, min(splatt_seconds(spaced, threads) for _ in repeats)]
        harness.print_row(threads, f"{ours:.3f}", *(cell for p in peers for cell in (f"{p:.3f}", f"{p / ours:.1f}")))


def polyad_lists(options: argparse.Namespace, model: Path) -> tuple[float, float, bytes]:
    """The seconds to find the lists and those of the whole command, which also reads the model and prints."""
    command = [options.build / "polyad", "recommend", model, "--top", str(TOP), "--threads", str(options.threads)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    return float(re.findall(rb"find ([\d.]+)", done.stderr)[0]), time.perf_counter() - start, done.stdout


def compare_lists(options: argparse.Namespace, model: Path, name: str) -> None:
    """The peer gets the same factors, already in memory. It has no biases, so they become one more factor."""
    found, whole, output = min(polyad_lists(options, model) for _ in range(options.repeats))
    arrays = np.load(model)
    users, items = arrays["user_factors"], arrays["item_factors"]
    if arrays["biases"]:
        users = np.column_stack([users, np.ones(len(users), users.dtype)])
        items = np.column_stack([items, arrays["item_bias"]])
    rows = arrays["rated_items"]
    rated = csr_matrix((np.ones(len(rows), np.float32), rows, arrays["rated_starts"]), (len(users), len(items)))
    with threadpool_limits(1, "blas"):
        peer = AlternatingLeastSquares(factors=users.shape[1], num_threads=options.threads)
        peer.user_factors, peer.item_factors = users, items
        lists = []
        everyone = np.arange(len(users))
        theirs = min(
            seconds_of(lambda: lists.append(peer.recommend(everyone, rated, TOP)[0])) for _ in range(options.repeats)
        )
    listed = pandas.read_csv(io.BytesIO(output), header=None)[1].to_numpy()
    same = np.mean(arrays["item_ids"].astype(np.int64)[lists[0]].ravel() == listed)
    times = (f"{found:.3f}", f"{whole:.3f}", f"{theirs:.3f}", f"{theirs / found:.1f}", f"{theirs / whole:.1f}")
    harness.print_row(name, arrays["user_factors"].shape[1], *times, f"{same:.4%}")


def main() -> None:
    parser = harness.parser(__doc__, [10, 64, 128])
    parser.set_defaults(workloads=["ml10m-like"])
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for every program")
    parser.add_argument("--parts", nargs="+", default=["reading", "lists"], choices=["reading", "lists", "memory"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch) / "model.npz"
        for path in (harness.workload(options, name) for name in options.workloads):
            if "reading" in options.parts:
                compare_reading(options, path, Path(scratch))
            if "lists" in options.parts:
                harness.print_header(
                    "model", "factors", "finding, s", "command, s", "implicit, s", "ratio", "to command", "same places"
                )
                for kind, rank in [("implicit", rank) for rank in options.ranks] + [("explicit", options.ranks[-1])]:
                    more = ["--implicit"] if kind == "implicit" else ["--lambda", 0.05]
                    polyad_als(options, path, "--rank", rank, "--iters", harness.ITERATIONS, "--output", model, *more)
                    compare_lists(options, model, kind)
            if "memory" in options.parts:
                run = polyad_als(options, path, "--rank", 64, "--iters", 2, "--output", model)
                print(f"\n- {run.json()['entries']} ratings at 64 factors: a peak of {run.peak_bytes / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
