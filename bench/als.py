#!/usr/bin/env python3
"""Times ALS: implicit feedback beside the `implicit` library, and each variant and group size on explicit ratings."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from harness import ITERATIONS, SOURCE, parser, print_header, print_row, run, summarize, workload

RIDGE = 10
TALK_RANK = 10
GROUP_SIZES = [8, 16, 32, 64, 128]
SHARING_VARIANTS = ["batched", "registers", "local", "vector", "cg"]


def train(options: argparse.Namespace, path: Path, rank: int, iterations: int, *more: object) -> Any:
    words = [
        "--rank",
        rank,
        "--iters",
        iterations,
        "--tol",
        0,
        "--device",
        options.device,
        "--threads",
        options.threads,
    ]
    return run([options.build / "polyad", "als", path, *words, "--json", "--quiet", *more]).json()


def seconds_of(result: Any) -> float:
    return float(result["seconds"]["fastest_iteration"])


def compare_implicit(options: argparse.Namespace, path: Path) -> None:
    words = ["--ranks", *options.ranks, "--iterations", ITERATIONS, "--ridge", RIDGE, "--threads", options.threads]
    on_gpu = ["--gpu"] if options.device == "cuda" else []
    peers = run([options.python, SOURCE / "bench/als_peer.py", path, *words, *on_gpu]).json()
    print_header("factors", "variant", "polyad, s", "implicit, s", "ratio", "polyad's loss over implicit's")
    ratios = []
    for rank, peer in zip(options.ranks, peers, strict=True):
        ours = train(options, path, rank, ITERATIONS, "--implicit", "--alpha", 1, "--lambda", RIDGE)
        ratios.append(peer["seconds"] / seconds_of(ours))
        times = f"{seconds_of(ours):.4f}", f"{peer['seconds']:.4f}"
        print_row(rank, ours["variant"], *times, f"{ratios[-1]:.1f}", f"{ours['objective'] / peer['loss']:.4f}")
    print()
    summarize("speed over implicit's", ratios)


def table_variants(options: argparse.Namespace, path: Path) -> None:
    """The talk's model and rank. A GPU replays from its third iteration on."""
    trials: list[tuple[str, int]] = [("baseline", 0), ("auto", 0)]
    if options.device == "cpu":
        trials += [("vector", 0), ("cg", 0)]
    else:
        trials += [(variant, size) for variant in SHARING_VARIANTS for size in GROUP_SIZES]
    print_header("variant", "group", "iteration, s", "over baseline", "Gram", "right side", "solve")
    seconds = {}
    for variant, size in trials:
        choice = ["--variant", variant, *(["--group-size", size] if size else [])]
        result = train(options, path, TALK_RANK, 5, "--no-bias", "--plain-lambda", *choice)
        seconds[variant, size] = seconds_of(result)
        steps = [result["seconds"][step] for step in ("gram", "right_side", "row_solve")]
        print_row(
            variant if variant != "auto" else f"auto ({result['variant']})",
            result["group_size"] or "",
            f"{seconds[variant, size]:.4f}",
            f"{seconds['baseline', 0] / seconds[variant, size]:.1f}",
            *(f"{step / sum(steps):.0%}" for step in steps),
        )
    print(f"\n- the chosen variant takes {seconds['auto', 0] / min(seconds.values()):.2f} times the best one's time")


def main() -> None:
    arguments = parser(__doc__, [10, 64, 128])
    arguments.set_defaults(workloads=["ml10m-like"])
    arguments.add_argument("--device", choices=["cpu", "cuda", "opencl"], default="cpu", help="where polyad runs")
    arguments.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both programs")
    arguments.add_argument("--python", default=sys.executable, help="an interpreter that has `implicit`")
    arguments.add_argument("--no-peer", action="store_true", help="only table the variants")
    options = arguments.parse_args()
    for name in options.workloads:
        path = workload(options, name)
        print(f"\n{name} on {options.device}")
        if not options.no_peer:
            compare_implicit(options, path)
        table_variants(options, path)


if __name__ == "__main__":
    main()
