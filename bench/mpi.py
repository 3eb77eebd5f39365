#!/usr/bin/env python3
"""Times CP on two ranks of one core, counts its words and memory, and projects its cost to many nodes.

The peers are PLANC (`distntf`) and SPLATT's MPI build (`splatt-mpi`), which must be on PATH. No time includes reading.
"""

import argparse
import itertools
import math
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from dense_cp import PEER_ITERATIONS, PLANC_ALS, Mix, after, median_iteration, planc, planc_input
from harness import (
    DENSE_WORKLOADS,
    ITERATIONS,
    Run,
    iteration_seconds,
    parser,
    polyad_cp,
    print_header,
    print_row,
    run,
    summarize,
    workload,
)

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet"]
SPLATT_ITERATIONS = 3
WORD_RANK = 32

# The machine of the projection: a rank on each node.
FLOPS = 1e12
BYTES_PER_SECOND = 10e9
SECONDS_PER_ROUND = 15e-6
SECONDS_PER_MESSAGE = 3e-6


def on_ranks(options: argparse.Namespace, ranks: int, path: Path, rank: int) -> Run:
    words = ["--iters", ITERATIONS, "--tol", 0, "--no-accelerate", "--threads", 1, "--device", "cpu"]
    return run(
        [*MPIRUN, "-n", ranks, options.build / "polyad", "cp", path, "--rank", rank, *words, "--json", "--quiet"]
    )


def planc_iteration(path: Path, rank: int) -> float:
    ones = (1,) * (planc_input(path)[1] - 1)
    mixes = [Mix((2, *ones), 1), Mix((*ones, 2), 1)]
    return min(
        median_iteration(planc(path, mix, rank, PLANC_ALS, PEER_ITERATIONS, after(PEER_ITERATIONS))) for mix in mixes
    )


def splatt_iteration(path: Path, rank: int) -> float:
    if not shutil.which("splatt-mpi"):
        sys.exit("splatt-mpi is not on PATH")
    words = ["-r", rank, "-i", SPLATT_ITERATIONS, "--tol", 0, "--nowrite", "-t", 1]
    output = run([*MPIRUN, "-n", 2, "splatt-mpi", "cpd", path, *words], threads=1).output
    return statistics.median(map(float, re.findall(r"its = +\d+ \(([\d.]+)s\)", output)))


def compare_speed(options: argparse.Namespace) -> None:
    print_header("input", "rank", "2 threads ms", "2 ranks ms", "ratio", "in exchanges", "peer", "peer ms", "× peer")
    ratios: dict[str, list[float]] = {}
    for name, rank in itertools.product(options.workloads, options.ranks):
        path, repeats = workload(options, name), range(options.repeats)
        threads = min(
            iteration_seconds(polyad_cp(options, path, rank, "--threads", 2, "--device", "cpu")) for _ in repeats
        )
        best = min((on_ranks(options, 2, path, rank) for _ in repeats), key=iteration_seconds)
        seconds, ours = best.json()["seconds"], iteration_seconds(best)
        exchanging = (seconds["reduce_scatter"] + seconds["all_gather"] + seconds["all_reduce"]) / seconds["iterate"]
        peer, measure = ("PLANC", planc_iteration) if name in DENSE_WORKLOADS else ("SPLATT", splatt_iteration)
        theirs = measure(path, rank)
        ratios.setdefault("two ranks' time over two threads'", []).append(ours / threads)
        ratios.setdefault(f"times {peer} on two ranks", []).append(theirs / ours)
        times = [f"{1e3 * threads:.1f}", f"{1e3 * ours:.1f}", f"{ours / threads:.2f}", f"{exchanging:.0%}"]
        print_row(name, rank, *times, peer, f"{1e3 * theirs:.1f}", f"{theirs / ours:.2f}")
    print()
    for title, values in sorted(ratios.items()):
        summarize(title, values)


def formula_words(shape: Sequence[int], grid: Sequence[int], rank: int) -> float:
    """For a sweep, where the rows divide evenly."""
    ranks = math.prod(grid)
    return sum(2 * (ranks / cuts - 1) * size * rank / ranks for size, cuts in zip(shape, grid, strict=True))


def bound_terms(shape: Sequence[int], ranks: int, rank: int) -> tuple[float, float]:
    """The two terms of the talk's lower bound for one MTTKRP, which has no constants."""
    order, cells = len(shape), math.prod(shape) / ranks
    return order * rank * cells ** (1 / order), (order * cells * rank) ** (order / (2 * order - 1))


def busiest_rank(shape: Sequence[int], grid: Sequence[int], rank: int) -> tuple[int, int, int]:
    """The words, messages and rounds of rank 0 in a sweep's reduce-scatters and all-gathers. It owns the most rows."""
    words = messages = rounds = 0
    for mode, size in enumerate(shape):
        rows = math.ceil(size / grid[mode])
        for members in (cuts for along, cuts in enumerate(grid) if along != mode and cuts > 1):
            kept = math.ceil(rows / members)
            words += rank * (rows - kept + kept * (members - 1))
            messages += 2 * (members - 1)
            rounds += 2
            rows = kept
    return words, messages, rounds


def count_words(options: argparse.Namespace) -> None:
    print_header("shape", "ranks", "grid", "counted", "formula", "ratio", "model", "Grams", "bound A", "bound B")
    for shape, counts in (("192x192x192", (2, 3, 4, 8)), ("48x48x48x48", (8, 16)), ("1000x150x30", (7,))):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "dense.npy"
            run([options.build / "polyad", "random", path, "--shape", shape, "--rank", 4, "--noise", 0.1, "--quiet"])
            for ranks in counts:
                report = on_ranks(options, ranks, path, WORD_RANK).json()
                sent, sizes, grid = report["words_sent"], report["shape"], report["grid"]
                counted = (sent["reduce_scatter"] + sent["all_gather"]) / ITERATIONS
                formula = formula_words(sizes, grid, WORD_RANK)
                cells = [
                    f"{counted:.0f}",
                    f"{formula:.0f}",
                    f"{counted / formula:.2f}",
                    busiest_rank(sizes, grid, WORD_RANK)[0],
                ]
                more = [f"{sent['all_reduce'] / ITERATIONS:.0f}", *map(round, bound_terms(sizes, ranks, WORD_RANK))]
                print_row(shape, ranks, "x".join(map(str, grid)), *cells, *more)


def measure_memory(options: argparse.Namespace) -> None:
    print_header("input", "one process MB", "a rank of four MB", "share")
    for name in (name for name in options.workloads if name in DENSE_WORKLOADS):
        path = workload(options, name)
        alone = polyad_cp(options, path, WORD_RANK, "--device", "cpu").peak_bytes
        shared = on_ranks(options, 4, path, WORD_RANK).peak_bytes
        print_row(name, f"{alone / 1e6:.0f}", f"{shared / 1e6:.0f}", f"{shared / alone:.0%}")


def project(_: argparse.Namespace) -> None:
    shape, rank = (256,) * 4, WORD_RANK
    print_header("nodes", "grid", "formula", "model", "compute ms", "exchanges ms", "efficiency")
    for doublings in range(3, 13):
        nodes = 2**doublings
        grid = [2 ** ((doublings + len(shape) - 1 - mode) // len(shape)) for mode in range(len(shape))]
        words, messages, rounds = busiest_rank(shape, grid, rank)
        gram_rounds, vote_rounds = len(shape) * doublings, 2 * doublings
        compute = 4 * rank * math.prod(shape) / nodes / FLOPS
        exchanges = (
            8 * (words + gram_rounds * rank * (rank + 1) / 2) / BYTES_PER_SECOND
            + (rounds + gram_rounds + vote_rounds) * SECONDS_PER_ROUND
            + messages * SECONDS_PER_MESSAGE
        )
        times = [f"{1e3 * compute:.2f}", f"{1e3 * exchanges:.2f}", f"{compute / (compute + exchanges):.0%}"]
        print_row(nodes, "x".join(map(str, grid)), f"{formula_words(shape, grid, rank):.0f}", words, *times)


def main() -> None:
    parts = {"speed": compare_speed, "words": count_words, "memory": measure_memory, "projection": project}
    arguments = parser(__doc__, ranks=[32])
    arguments.set_defaults(workloads=["dense3", "dense4", "dense-skew", "uber-like", "nips-like", "chicago-like"])
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts), help="which to run")
    options = arguments.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
