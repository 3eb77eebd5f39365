#!/usr/bin/env python3
"""Checks sparse CP on a GPU and times it, beside BLCO. Exits with 1 unless every check ran and met its target.

`blco` and `compute-sanitizer` are taken from PATH. To try the script itself without a GPU:
gpu.py --device opencl --scale 0.005 --workloads uber-like chicago-like --ranks 8 --repeats 1
"""

import argparse
import itertools
import math
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ITERATIONS, parser, polyad_cp, print_header, print_row, run, workload

SCHEDULES = ("baseline", "reuse", "split")
INVERSES = ("lu", "cholesky")
STEPS = ("mttkrp", "gemm", "inverse")
SMALL_SCALE = 0.02
# The larger is enough for cuSOLVER to take the inverse.
SMALL_RANKS = (10, 100)
AGREEMENT = 1e-8
BLCO_ATTEMPTS = 3


@dataclass
class Verdict:
    target: str
    found: str
    met: bool | None = None  # None if it did not run


@dataclass
class Timing:
    name: str
    rank: int
    reports: dict[str, Any]  # the fastest run of each schedule, and of "auto"
    cpu: Any
    blco: float | None

    def seconds(self, schedule: str) -> float:
        return float(self.reports[schedule]["seconds"]["fastest_iteration"])

    def behind_best(self) -> float:
        return self.seconds("auto") / min(map(self.seconds, SCHEDULES))


def small_input(options: argparse.Namespace) -> Path:
    return workload(argparse.Namespace(**vars(options) | {"scale": min(options.scale, SMALL_SCALE)}), "uber-like")


def succeeds(command: list[object]) -> bool:
    try:
        run(command)
    except subprocess.CalledProcessError as error:
        print(error, error.output[-4000:], sep="\n")
        return False
    return True


def check_codelets(options: argparse.Namespace) -> Iterator[Verdict]:
    print(run([options.build / "polyad", "devices"]).output)
    passed = succeeds([options.build / "polyad", "devices", "--check"])
    yield Verdict("every codelet agrees with plain loops", "yes" if passed else "no", passed)


def check_with_sanitizer(options: argparse.Namespace) -> Iterator[Verdict]:
    target = "compute-sanitizer is clean"
    if options.device != "cuda" or not shutil.which("compute-sanitizer"):
        yield Verdict(target, "it needs CUDA, and compute-sanitizer on PATH")
        return
    polyad = options.build / "polyad"
    cp = [polyad, "cp", small_input(options), "--rank", 10, "--iters", 5, "--tol", 0, "--device", "cuda", "--quiet"]
    jobs: dict[str, tuple[str, list[object]]] = {
        "memcheck of devices --check": ("memcheck", [polyad, "devices", "--check"]),
        "memcheck of streamed CP": ("memcheck", [*cp, "--gpu-memory", 2]),
    }
    for tool in ("memcheck", "racecheck", "synccheck", "initcheck"):
        jobs[f"{tool} of CP"] = (tool, [*cp, "--schedule", "split"])
    # StarPU provokes harmless API errors, as when it asks about peers.
    sanitizer = ["compute-sanitizer", "--error-exitcode", 9, "--report-api-errors", "no", "--tool"]
    failed = [name for name, (tool, command) in jobs.items() if not succeeds([*sanitizer, tool, *command])]
    yield Verdict(target, "failed: " + ", ".join(failed) if failed else f"{len(jobs)} runs", not failed)


def model_values(options: argparse.Namespace, rank: int, *words: object) -> list[float]:
    path = small_input(options)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.npz"
        polyad_cp(options, path, rank, "--output", model, *words)
        lines = run([options.build / "polyad", "predict", model, path, "--quiet"]).output.splitlines()
    return [float(line.split()[-1]) for line in lines]


def check_iterates(options: argparse.Namespace) -> Iterator[Verdict]:
    small, large = SMALL_RANKS
    cases = [
        *itertools.product([small], SCHEDULES, INVERSES, [options.device, "all"]),
        *itertools.product([large], ["auto"], INVERSES, [options.device]),
    ]
    expected = {rank: model_values(options, rank, "--device", "cpu") for rank in SMALL_RANKS}
    errors = []
    print_header("rank", "schedule", "inverse", "device", "distance from the CPU's model")
    for rank, schedule, inverse, device in cases:
        # Left to go by cost, StarPU would give all of a small problem to one side.
        scheduler = ["--scheduler", "random"] if device == "all" else []
        words = ["--schedule", schedule, "--inverse", inverse, "--device", device, *scheduler]
        errors.append(math.dist(model_values(options, rank, *words), expected[rank]) / math.hypot(*expected[rank]))
        print_row(rank, schedule, inverse, device, f"{errors[-1]:.1e}")
    met = all(error <= AGREEMENT for error in errors)
    yield Verdict(f"the CPU's iterates to {AGREEMENT:g}", f"at most {max(errors):.1e}", met)


def time_blco(path: Path, rank: int) -> float | None:
    """Its fastest iteration. It sometimes crashes, so it gets several tries."""
    for _ in range(BLCO_ATTEMPTS if shutil.which("blco") else 0):
        try:
            output = run(["blco", "-i", path, "-k", 10, "-r", rank, "-m", ITERATIONS, "-e", 0]).output
        except subprocess.CalledProcessError:
            continue
        return min(map(float, re.findall(r"--> Iter .* time = ([\d.]+),", output)), default=None)
    return None


def measure(options: argparse.Namespace, name: str, rank: int) -> Timing:
    path = workload(options, name)
    runs: dict[str, list[Any]] = {schedule: [] for schedule in (*SCHEDULES, "auto")}
    for schedule in list(runs) * options.repeats:
        runs[schedule].append(polyad_cp(options, path, rank, "--device", options.device, "--schedule", schedule).json())
    best = {key: min(reports, key=lambda r: r["seconds"]["fastest_iteration"]) for key, reports in runs.items()}
    return Timing(name, rank, best, polyad_cp(options, path, rank, "--device", "cpu").json(), time_blco(path, rank))


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:.3f}"


def print_schedules(timing: Timing) -> None:
    for schedule, report in timing.reports.items():
        seconds = timing.seconds(schedule)
        steps = [seconds * report["seconds"][step] / report["seconds"]["iterate"] for step in STEPS]
        label = f"auto: {report['schedule']}, {report['inverse']}" if schedule == "auto" else schedule
        gain = timing.seconds("baseline") / seconds
        print_row(timing.name, timing.rank, label, *map(milliseconds, (seconds, *steps)), f"{gain:.2f}")


def print_summary(timing: Timing) -> None:
    auto = timing.reports["auto"]
    print_row(
        timing.name,
        timing.rank,
        f"{auto['alpha']:.2g}",
        f"{auto['seconds']['to_first_iteration']:.2f}",
        milliseconds(timing.cpu["seconds"]["fastest_iteration"]),
        milliseconds(timing.seconds("auto")),
        f"{timing.behind_best():.2f}",
        *((milliseconds(timing.blco), f"{timing.blco / timing.seconds('auto'):.2f}") if timing.blco else ("", "")),
    )


def judge_against_blco(timings: list[Timing]) -> Verdict:
    target = "3× BLCO in geometric mean, and nowhere below 1.5×"
    ratios = [timing.blco / timing.seconds("auto") for timing in timings if timing.blco]
    if not ratios:
        return Verdict(target, "blco is not on PATH, or always failed")
    mean = statistics.geometric_mean(ratios)
    found = f"{mean:.2f}×, and at least {min(ratios):.2f}×, on {len(ratios)} of {len(timings)}"
    met = mean >= 3 and min(ratios) >= 1.5
    return Verdict(target, found, None if met and len(ratios) < len(timings) else met)


def time_workloads(options: argparse.Namespace) -> Iterator[Verdict]:
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: workload(options, name), options.workloads))
    print_header("input", "rank", "schedule", "iteration ms", "MTTKRP ms", "GEMM ms", "inverse ms", "× baseline")
    timings = []
    for name, rank in itertools.product(options.workloads, options.ranks):
        timings.append(measure(options, name, rank))
        print_schedules(timings[-1])
    print_header(
        "input", "rank", "α", "arrays to first iteration s", "CPU ms", "auto ms", "auto / best", "BLCO ms", "× BLCO"
    )
    for timing in timings:
        print_summary(timing)
    gain = statistics.geometric_mean(timing.seconds("baseline") / timing.seconds("auto") for timing in timings)
    print(f"\n- auto over the baseline: geometric mean {gain:.2f}")

    error = max(abs(report["fit"] - timing.cpu["fit"]) for timing in timings for report in timing.reports.values())
    yield Verdict(f"the CPU's fit on each workload to {AGREEMENT:g}", f"at most {error:.1e}", error <= AGREEMENT)
    yield judge_against_blco(timings)
    behind = max(timing.behind_best() for timing in timings)
    yield Verdict("auto within 5% of the best schedule", f"at worst {behind - 1:+.1%}", behind <= 1.05)


def time_chain(options: argparse.Namespace) -> Iterator[Verdict]:
    result = run([options.build / "bench/chain", options.device]).json()
    kernels, chain, single = result["kernels"], 1e6 * result["seconds"]["chain"], 1e6 * result["seconds"]["single"]
    found = f"{chain / kernels:.2f} µs with the task and stop test; {(chain - single) / (kernels - 1):.2f} µs without"
    yield Verdict(f"at most 2 µs a kernel in a chain of {kernels}", found, chain / kernels <= 2)


def main() -> None:
    parts = {
        "codelets": check_codelets,
        "iterates": check_iterates,
        "chain": time_chain,
        "workloads": time_workloads,
        "sanitizer": check_with_sanitizer,
    }
    arguments = parser(__doc__, ranks=[32])
    arguments.add_argument("--device", choices=["cuda", "opencl"], default="cuda", help="the kind of GPU")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts), help="which to run")
    options = arguments.parse_args()
    verdicts: list[Verdict] = []
    for part in options.parts:
        try:
            verdicts += parts[part](options)
        except subprocess.CalledProcessError as error:
            verdicts.append(Verdict(f"{part}: every program succeeds", str(error), False))
    print_header("target", "found", "verdict")
    for verdict in verdicts:
        print_row(verdict.target, verdict.found, {True: "met", False: "MISSED", None: "NOT RUN"}[verdict.met])
    sys.exit(0 if all(verdict.met for verdict in verdicts) else 1)


if __name__ == "__main__":
    main()
