#!/usr/bin/env python3
"""Times dense CP and NMF beside PLANC (`distntf`, on PATH, under Open MPI), TensorLy and scikit-learn.

The Python peers must be installed for this interpreter; --device cuda needs PyTorch too. No time includes reading.
"""

import argparse
import ast
import functools
import itertools
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness import (
    DENSE_WORKLOADS,
    ITERATIONS,
    SOURCE,
    iteration_seconds,
    parser,
    polyad_cp,
    print_header,
    print_row,
    run,
    summarize,
    workload,
)

FIT_RANK = 32
PEER_ITERATIONS = 4
GPU_ITERATIONS = 1000
PLANC_ALS = 6
PLANC_SOLVERS = {"BPP": 2, "ADMM": 4, "Nesterov": 5}  # MU is far slower, and HALS does not converge on tensors
SOLVERS = ["hals", "bpp", "admm", "nesterov", "mu"]


class Step(NamedTuple):
    seconds: float
    error: float


Trace = list[Step]
Stop = Callable[[Trace], bool]


def follow(command: Sequence[object], threads: int, stop: Stop) -> Trace:
    """The seconds and error after each iteration of a program, which is ended once `stop` says so."""
    words = [str(word) for word in command]
    # A peer's BLAS is to choose its own kernels.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment["OMP_NUM_THREADS"] = str(threads)
    trace: Trace = []
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stdout is not None
        for line in process.stdout:
            if found := re.search(r"time::([\d.e+-]+)::relative_error::([\d.e+-]*\d|-?nan)", line):
                trace.append(Step(float(found[1]), math.inf if "nan" in found[2] else float(found[2])))
                if stop(trace):
                    process.terminate()
                    process.communicate()
                    return trace
    if process.returncode or not trace:
        sys.exit(f"{' '.join(words)} ended with {process.returncode} after {len(trace)} iterations")
    return trace


def after(iterations: int) -> Stop:
    return lambda trace: len(trace) >= iterations


def median_iteration(trace: Trace) -> float:
    """Leaves out the first, with its set-up."""
    return statistics.median(later.seconds - earlier.seconds for earlier, later in itertools.pairwise(trace))


def python_peer(options: argparse.Namespace, peer: str, path: Path, rank: int, seed: int, stop: Stop) -> Trace:
    return follow([sys.executable, SOURCE / "bench/dense_peers.py", peer, path, rank, seed], options.threads, stop)


def planc_input(path: Path) -> tuple[Path, int]:
    """The bytes without their header, and the order. PLANC's first index is the fastest, so the modes turn round."""
    bare = path.with_suffix(".bin")
    with path.open("rb") as source:
        shape = ast.literal_eval(source.read(int.from_bytes(source.read(10)[8:], "little")).decode())["shape"]
        if not bare.exists() or bare.stat().st_size != path.stat().st_size - source.tell():
            with bare.open("wb") as target:
                shutil.copyfileobj(source, target)
    path.with_suffix(".info").write_text(f"{len(shape)}\n{' '.join(map(str, reversed(shape)))}\n")
    return bare, len(shape)


@dataclass(frozen=True)
class Mix:
    grid: tuple[int, ...]
    threads: int

    def __str__(self) -> str:
        return f"{'x'.join(map(str, self.grid))} ranks, {self.threads} thr."


def mixes(order: int, cores: int) -> list[Mix]:
    """Each division of the cores into ranks and threads, with the ranks along the first or the last mode."""
    ones = (1,) * (order - 1)
    counts = [ranks for ranks in range(1, cores + 1) if cores % ranks == 0]
    return list(dict.fromkeys(Mix(grid, cores // n) for n in counts for grid in ((n, *ones), (*ones, n))))


def planc(path: Path, mix: Mix, rank: int, solver: int, iterations: int, stop: Stop) -> Trace:
    if not shutil.which("distntf"):
        sys.exit("distntf is not on PATH")
    launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet", "--bind-to", "none"]
    launch += ["--mca", "odls_base_sigkill_timeout", "0", "-n", str(math.prod(mix.grid))]
    words = ["-p", " ".join(map(str, mix.grid)), "-k", rank, "-t", iterations, "-a", solver, "-e", 1, "--dimtree", 1]
    return follow([*launch, "distntf", "-i", planc_input(path)[0], *words], mix.threads, stop)


@functools.cache
def best_planc(path: Path, rank: int, cores: int) -> tuple[float, Mix]:
    """Seconds for an iteration of ALS at the best mix."""
    seconds = {
        mix: median_iteration(planc(path, mix, rank, PLANC_ALS, PEER_ITERATIONS, lambda _: False))
        for mix in mixes(planc_input(path)[1], cores)
    }
    best = min(seconds, key=seconds.__getitem__)
    return seconds[best], best


def our_iteration(options: argparse.Namespace, path: Path, rank: int, *more: object) -> float:
    words = ["--threads", options.threads, "--device", "cpu", *more]
    return min(iteration_seconds(polyad_cp(options, path, rank, *words)) for _ in range(options.repeats))


def compare_iterations(options: argparse.Namespace) -> None:
    print_header("input", "rank", "peer", "peer ms", "polyad ms", "× peer")
    ratios: dict[str, list[float]] = {}
    for name, rank in itertools.product(options.workloads, options.ranks):
        path = workload(options, name)
        if name == "dense2":
            peer, detail, ours = "scikit-learn", "NMF", our_iteration(options, path, rank, "--nonneg")
            seconds = median_iteration(python_peer(options, "scikit_learn", path, rank, 1, after(PEER_ITERATIONS)))
        else:
            seconds, mix = best_planc(path, rank, options.threads)
            peer, detail, ours = "PLANC", str(mix), our_iteration(options, path, rank)
        ratios.setdefault(peer, []).append(seconds / ours)
        print_row(name, rank, f"{peer}, {detail}", f"{1e3 * seconds:.1f}", f"{1e3 * ours:.1f}", f"{seconds / ours:.2f}")
    print()
    for peer, values in ratios.items():
        summarize(f"iteration, times {peer}", values)


def least_error(traces: list[Trace]) -> float:
    """Of the median run."""
    return statistics.median_high(min(step.error for step in trace) for trace in traces)


def seconds_to(target: float, trace: Trace) -> float:
    return next((step.seconds for step in trace if step.error <= target), math.inf)


def median_seconds_to(target: float, traces: list[Trace]) -> float:
    return statistics.median_high(seconds_to(target, trace) for trace in traces)


def describe(target: float, traces: list[Trace]) -> str:
    seconds = median_seconds_to(target, traces)
    if math.isfinite(seconds):
        return f"{seconds:.2f}"
    spent = statistics.median_high(trace[-1].seconds for trace in traces)
    return f"> {spent:.1f} (fit {1 - least_error(traces):.5f})"


@dataclass
class Race:
    """What the peers reach on one input within the time limit."""

    peers: dict[str, list[Trace]]
    target: float


races: dict[str, Race] = {}


def race_peers(options: argparse.Namespace, name: str) -> Race:
    """PLANC's start is fixed. Another peer runs the further seeds unless its first ends far behind."""
    if name in races:
        return races[name]
    path = workload(options, name)

    def stop(trace: Trace) -> bool:
        return bool(trace[-1].seconds >= options.limit)

    mix = best_planc(path, FIT_RANK, options.threads)[1]
    peers = {f"PLANC {key}": [planc(path, mix, FIT_RANK, code, 10**6, stop)] for key, code in PLANC_SOLVERS.items()}
    seeded = {"TensorLy": "tensorly_hals"} | ({"scikit-learn": "scikit_learn"} if name == "dense2" else {})
    for peer, entry in seeded.items():
        traces = [python_peer(options, entry, path, FIT_RANK, options.seeds[0], stop)]
        if least_error(traces) < 1.05 * min(map(least_error, peers.values())):
            traces += [python_peer(options, entry, path, FIT_RANK, seed, stop) for seed in options.seeds[1:]]
        peers[peer] = traces
    races[name] = Race(peers, min(map(least_error, peers.values())) * (1 + options.slack))
    return races[name]


def our_trace(options: argparse.Namespace, name: str, solver: str, seed: int, limit: float) -> Trace:
    target = race_peers(options, name).target
    command = [options.build / "bench/fit_trace", workload(options, name), FIT_RANK, solver, seed, options.threads]
    return follow(command, 1, lambda trace: trace[-1].error <= target or trace[-1].seconds >= limit)


def compare_time_to_fit(options: argparse.Namespace) -> None:
    print_header("input", "target fit", "peers, s", "polyad by seed, s", "× best peer")
    ratios = []
    for name in options.workloads:
        race = race_peers(options, name)
        ours = [our_trace(options, name, "auto", seed, options.limit) for seed in options.seeds]
        best = min(median_seconds_to(race.target, traces) for traces in race.peers.values())
        ratios.append(best / median_seconds_to(race.target, ours))
        print_row(
            name,
            f"{1 - race.target:.5f}",
            "; ".join(f"{peer} {describe(race.target, traces)}" for peer, traces in race.peers.items()),
            "; ".join(describe(race.target, [trace]) for trace in ours),
            f"{ratios[-1]:.2f}" if ratios[-1] else "not reached",
        )
    print()
    if all(ratios):
        summarize(f"time to the same fit at rank {FIT_RANK}, times the best peer", ratios)


def compare_solvers(options: argparse.Namespace) -> None:
    print_header("input", "target fit", *(f"{solver}, s" for solver in SOLVERS))
    for name in options.workloads:
        target = race_peers(options, name).target
        seeds = options.seeds[: options.solver_seeds]
        traces = ([our_trace(options, name, solver, seed, options.limit / 2) for seed in seeds] for solver in SOLVERS)
        print_row(name, f"{1 - target:.5f}", *(describe(target, some) for some in traces))


def measure_memory(options: argparse.Namespace) -> None:
    print_header("input", "tensor MB", "peak MB", "peak over tensor")
    for name in options.workloads:
        path = workload(options, name)
        words = ["--rank", FIT_RANK, "--nonneg", "--iters", 5, "--threads", options.threads, "--device", "cpu"]
        size, peak = path.stat().st_size, run([options.build / "polyad", "cp", path, *words, "--quiet"]).peak_bytes
        print_row(name, f"{size / 1e6:.0f}", f"{peak / 1e6:.0f}", f"{peak / size:.2f}")


def our_gpu_iteration(options: argparse.Namespace, path: Path, rank: int) -> float:
    """From a short and a long run, so that the upload and the capture are left out, as for the peers."""
    short, long = (
        polyad_cp(options, path, rank, "--device", "cuda", "--iters", count).json()["seconds"]["iterate"]
        for count in (ITERATIONS, ITERATIONS + GPU_ITERATIONS)
    )
    return float(long - short) / GPU_ITERATIONS


def compare_on_gpu(options: argparse.Namespace) -> None:
    peers = {"TensorLy": "tensorly_cuda", "PyTorch graph": "torch_graph"}
    ratios: dict[str, list[float]] = {name: [] for name in (*peers, "CPU")}
    print_header("input", "rank", "polyad ms", *(f"{name} ms (×)" for name in ratios))
    for name, rank in itertools.product(options.workloads, options.ranks):
        path = workload(options, name)
        ours = min(our_gpu_iteration(options, path, rank) for _ in range(options.repeats))
        others = [median_iteration(python_peer(options, peer, path, rank, 1, after(20))) for peer in peers.values()]
        others.append(our_iteration(options, path, rank))
        for values, seconds in zip(ratios.values(), others, strict=True):
            values.append(seconds / ours)
        print_row(name, rank, f"{1e3 * ours:.3f}", *(f"{1e3 * each:.3f} ({each / ours:.2f})" for each in others))
    print()
    for name, values in ratios.items():
        summarize(f"iteration on the GPU, times {name}", values)


def main() -> None:
    parts = {
        "iterations": compare_iterations,
        "fit": compare_time_to_fit,
        "solvers": compare_solvers,
        "memory": measure_memory,
    }
    arguments = parser(__doc__, ranks=[10, 32, 100])
    arguments.set_defaults(workloads=DENSE_WORKLOADS, repeats=1)
    arguments.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for every program")
    arguments.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="cuda has one part of its own")
    arguments.add_argument("--parts", nargs="+", choices=parts, default=list(parts), help="which to run on the CPU")
    arguments.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="of the starts; the median counts")
    arguments.add_argument("--solver-seeds", type=int, default=1, help="how many of them each of our solvers runs")
    arguments.add_argument("--limit", type=float, default=6, help="seconds in which the peers set the target fit")
    arguments.add_argument("--slack", type=float, default=1e-3, help="share by which the target's error is larger")
    options = arguments.parse_args()
    for part in [compare_on_gpu] if options.device == "cuda" else [parts[name] for name in options.parts]:
        part(options)


if __name__ == "__main__":
    main()
