#!/usr/bin/env python3
"""Times sparse CP on the CPU beside SPLATT (`splatt`) and ALTO (`cpd64`), which must be on PATH."""

import argparse
import os
import re
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import (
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

ALTO_ITERATIONS = 5


@dataclass
class Comparison:
    iteration: float
    call_iteration: float
    whole_run: float
    memory: float


def median_iteration(runs: list[Run], pattern: str) -> float:
    """The median iteration of the best run, which leaves out a peer's slow first one."""
    return min(statistics.median(map(float, re.findall(pattern, result.output))) for result in runs)


def compare(options: argparse.Namespace, name: str, rank: int) -> Comparison:
    path, threads, repeats = workload(options, name), options.threads, range(options.repeats)
    splatt_words = ["-r", rank, "-i", ITERATIONS, "--tol", 0, "--nowrite", "-t", threads, "--csf", "all"]
    splatt = [run(["splatt", "cpd", path, *splatt_words], threads) for _ in repeats]
    alto = [
        run(["cpd64", "-i", path, "-l", "als", "-r", rank, "-m", ALTO_ITERATIONS, "-e", 1e-300], threads)
        for _ in repeats
    ]
    ours = [polyad_cp(options, path, rank, "--threads", threads, "--device", "cpu") for _ in repeats]
    call = run([options.build / "bench/cp_call", path, rank, threads])
    if abs(call.json()["fit"] - ours[0].json()["fit"]) > 1e-8:
        sys.exit(f"{name} at rank {rank}: the C call and the command disagree")

    splatt_iteration = median_iteration(splatt, r"its = +\d+ \(([\d.]+)s\)")
    alto_iteration = median_iteration(alto, r"time\(for MTTKRP\): ([\d.]+) s")
    peer, iteration = min(splatt_iteration, alto_iteration), min(map(iteration_seconds, ours))
    whole_run = min(result.seconds for result in ours)
    ratios = Comparison(
        iteration=peer / iteration,
        call_iteration=peer / iteration_seconds(call),
        whole_run=min(result.seconds for result in splatt) / whole_run,
        memory=max(result.peak_bytes for result in ours) / min(result.peak_bytes for result in splatt),
    )
    print_row(
        name,
        rank,
        *(f"{1e3 * seconds:.1f}" for seconds in (splatt_iteration, alto_iteration, iteration)),
        f"{ratios.iteration:.2f}",
        f"{ratios.call_iteration:.2f}",
        f"{whole_run:.2f}",
        f"{ratios.whole_run:.1f}",
        f"{ratios.memory:.2f}",
    )
    return ratios


def compare_with_peers(options: argparse.Namespace) -> None:
    for peer in ("splatt", "cpd64"):
        if not shutil.which(peer):
            sys.exit(f"{peer} is not on PATH")
    print_header(
        "input",
        "rank",
        "SPLATT ms",
        "ALTO ms",
        "polyad ms",
        "× faster peer",
        "C call ×",
        "whole run s",
        "× SPLATT",
        "memory",
    )
    results = [compare(options, name, rank) for name in options.workloads for rank in options.ranks]
    print()
    summarize("iteration, times the faster peer", (result.iteration for result in results))
    summarize("the same through the C call", (result.call_iteration for result in results))
    summarize(f"file to {ITERATIONS} iterations, times SPLATT", (result.whole_run for result in results))
    summarize("peak memory, share of SPLATT's", (result.memory for result in results))


def measure_scaling(options: argparse.Namespace) -> None:
    rank = statistics.median_high(options.ranks)
    print_header("input", "rank", "1 worker ms", f"{options.threads} workers ms", "speed-up")
    for name in options.workloads:
        best = {1: float("inf"), options.threads: float("inf")}
        for threads in list(best) * (options.repeats + 1):
            result = polyad_cp(options, workload(options, name), rank, "--threads", threads, "--device", "cpu")
            best[threads] = min(best[threads], iteration_seconds(result))
        one, many = best[1], best[options.threads]
        print_row(name, rank, f"{1e3 * one:.1f}", f"{1e3 * many:.1f}", f"{one / many:.2f}")


def measure_overheads(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ten.tns"
        path.write_text("".join(f"{i % 3 + 1} {i % 4 + 1} {i % 5 + 1} {i + 1}\n" for i in range(10)))
        command = [options.build / "polyad", "cp", path, "--rank", 2, "--quiet"]
        seconds = statistics.median(run(command).seconds for _ in range(9))
    print(f"\n- `polyad cp` on a ten-entry file: {seconds:.3f} s\n")
    for program in ("replay", "tall_kernels"):
        print(run([options.build / "bench" / program]).output)


def main() -> None:
    parts = {"peers": compare_with_peers, "scaling": measure_scaling, "overheads": measure_overheads}
    arguments = parser(__doc__, ranks=[10, 32, 50])
    arguments.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for every program")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts), help="which to run")
    options = arguments.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
