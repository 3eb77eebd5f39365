"""The main kernels against the machine's measured limits, and against OpenBLAS."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import als, cp, dense, qr, sparse
from .cp_peers import Problem
from .process import Words, run
from .records import COMMAND, Records, Row
from .session import Input, Job, Part, Session

LEAST_SHARE = 0.08  # of the time in a run's main plan, for a kernel to be listed


@dataclass(frozen=True)
class Traced:
    data: Input
    command: Callable[[Session], Words]
    precision: str = "f64"


def of_cp(problem: Problem) -> Traced:
    return Traced(problem.data, lambda session: cp.command(session, problem), problem.precision)


def of_als(training: als.Training) -> Traced:
    return Traced(training.data, lambda session: als.command(session, training, "--iters", 3), training.precision)


def of_qr(sliding: qr.Sliding) -> Traced:
    return Traced(sliding.data, lambda s: s.solver(COMMAND, "qr", s.path(sliding.data), *sliding.options))


RUNS = {
    "Sparse CP, rank 32": of_cp(sparse.TEN_TIMES),
    "Sparse CP, rank 256": of_cp(replace(sparse.BASE, rank=256)),
    "Dense CP, rank 7": of_cp(replace(dense.TEN_TIMES, rank=7)),
    "Dense CP, rank 100": of_cp(replace(dense.TEN_TIMES, rank=100)),
    "NMF, rank 100": of_cp(replace(dense.MATRIX, rank=100)),
    "Missing values, rank 16": of_cp(dense.with_holes(0.5)),
    "ALS, 16 factors": of_als(replace(als.BASE, data=als.TEN_TIMES)),
    "ALS, 100 factors": of_als(replace(als.BASE, data=als.TEN_TIMES, rank=100)),
    "QR, n = 128": of_qr(qr.TALK),
}


def main_kernels(session: Session, traced: Traced) -> dict[str, Counter[str]]:
    """The sums of each codelet in the plan that took longest, which leaves out reading and sorting."""
    path = session.scratch / "trace.json"
    run([*traced.command(session), "--trace", path])
    plans: dict[int, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for event in json.loads(path.read_text())["traceEvents"]:
        if event["ph"] == "X" and event.get("cat") == "task":
            costs = {key: event["args"][key] or 0 for key in ("flops", "bytes")}
            plans[event["args"]["plan"]][event["name"]].update(costs, seconds=1e-6 * event["dur"])
    computing = (plan for plan in plans.values() if any(sums["flops"] for sums in plan.values()))
    return max(computing, key=lambda plan: sum(sums["seconds"] for sums in plan.values()))


def measure_shares(session: Session) -> Records:
    limits = run([session.program("limits"), "--threads", session.threads, "--device", "cpu"]).json()
    yield Row(
        "The limits of a core", {"f64 GFLOP/s": limits["flops"] / 1e9, "From memory, GB/s": limits["bytes"] / 1e9}
    )
    for name, traced in RUNS.items():
        kernels = main_kernels(session, traced)
        total = sum(sums["seconds"] for sums in kernels.values())
        peak = limits["flops"] * (2 if traced.precision == "f32" else 1)
        for kernel, sums in sorted(kernels.items(), key=lambda item: -item[1]["seconds"]):
            if sums["seconds"] >= LEAST_SHARE * total:
                flops, streamed = sums["flops"] / sums["seconds"], sums["bytes"] / sums["seconds"]
                cells: dict[str, str | float] = {
                    "Run": name,
                    "Codelet": f"`{kernel}`",
                    "Of the time, %": 100 * sums["seconds"] / total,
                    "GFLOP/s": flops / 1e9 or "",
                    "Of the flop limit, %": 100 * flops / peak or "",
                    "GB/s": streamed / 1e9 or "",
                    "Of the memory's, %": 100 * streamed / limits["bytes"] or "",
                }
                yield Row("Kernels against the limits of a core", cells)


def against_blas(program: str, table: str) -> Job:
    def measure(session: Session) -> Records:
        return [Row(table, dict(cells)) for cells in run([session.program(program)], qr.best_blas_kernels()).table()]

    return Job(program, measure)


PART = Part(
    "kernels",
    [
        Job("shares", measure_shares, [traced.data for traced in RUNS.values()]),
        against_blas("tall_kernels", "GEMM and Gram on a block of rows, times OpenBLAS"),
        against_blas("dense_kernels", "A pass over a dense tensor, in GFLOP/s (and times OpenBLAS)"),
    ],
)
