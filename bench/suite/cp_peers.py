"""An iteration of CP in each peer, and what polyad needs to repeat that peer's first iterations."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import formats, inputs, python_peers
from .inputs import Shape
from .process import Run, Stop, Trace, follow, median_iteration, mpirun, run, run_for_memory, run_into
from .session import Input, Session

PEER_SEED = 1
RAND_MAX = 2**31 - 1
PLANC_SOLVERS = {"mu": 0, "hals": 1, "bpp": 2, "admm": 4, "nesterov": 5, "als": 6}
PYTHON_SECONDS = 0.25  # after which a Python peer has iterated enough


@dataclass(frozen=True)
class Problem:
    data: Input
    rank: int
    peer_iterations: int = 10
    solver: str = "als"
    precision: str = "f64"
    device: str = "cpu"


@dataclass(frozen=True)
class Fitting:
    iteration: float
    errors: list[float]  # after each iteration from `start`
    digits: float  # the tolerance that their printing needs
    start: Callable[[Shape], tuple[Path, Path]]  # from the tensor's shape, gives polyad's operand and its --init
    process: Run | None = None  # the fastest, where the peer goes from the same file to the model


def printed_iteration(seconds: list[float], total: float, resolution: float) -> float:
    """The fastest, or the mean where the printed digits are too few to tell."""
    return min(seconds) if min(seconds) >= 20 * resolution else max(total, resolution) / len(seconds)


def libc_start(
    session: Session, problem: Problem, draws: int, make: Callable[[Any], Any], shape: Shape
) -> tuple[Path, Path]:
    """The start that a peer makes from so many calls of rand() for each element."""
    numbers = session.scratch / "rand.bin"
    run_into(numbers, [session.program("rand"), PEER_SEED, draws * sum(shape) * problem.rank])
    rows = make(np.fromfile(numbers, np.int32)).reshape(-1, problem.rank)
    start = formats.write_factors(session.scratch / "start.npz", np.split(rows, np.cumsum(shape)[:-1]))
    return session.path(problem.data), start


def splatt(session: Session, problem: Problem, ranks: int = 1) -> Fitting:
    threads = session.threads if ranks == 1 else 1
    words = ["cpd", session.path(problem.data), "-r", problem.rank, "-i", problem.peer_iterations, "-t", threads]
    words += ["--tol", 0, "--nowrite", "--seed", PEER_SEED]
    command = ["splatt", *words, "--csf", "all"] if ranks == 1 else [*mpirun(ranks), "splatt-mpi", *words]
    runs = session.repeat(lambda: run_for_memory(command, {"OMP_NUM_THREADS": threads}))
    return Fitting(
        min(printed_iteration(r.numbers(r"\((\S+)s\) +fit"), r.numbers(r"CPD +(\S+)s")[0], 1e-3) for r in runs),
        [1 - fit for fit in runs[0].numbers(r"fit = (\S+)")],
        1e-5,
        functools.partial(libc_start, session, problem, 2, lambda n: n[::2] * (3 / RAND_MAX) * (2 * (n[1::2] & 1) - 1)),
        min(runs, key=lambda each: each.seconds),
    )


def alto(session: Session, problem: Problem) -> Fitting:
    words = ["-l", "als", "-r", problem.rank, "-m", problem.peer_iterations, "-e", 1e-300, "-x", PEER_SEED]
    command = ["cpd64", "-b", session.path(inputs.alto_input(problem.data)), *words]
    runs = session.repeat(lambda: run(command, {"OMP_NUM_THREADS": session.threads}))
    each, total = r"time\(for MTTKRP\): (\S+)", r"Total time \(for MTTKRP\):\s+(\S+)"
    return Fitting(
        min(printed_iteration(r.numbers(each), r.numbers(total)[0], 1e-4) for r in runs),
        [1 - fit for fit in runs[0].numbers(r"fit: (\S+)")],
        1e-6,
        functools.partial(libc_start, session, problem, 1, lambda numbers: numbers / RAND_MAX),
    )


def planc_grids(session: Session, data: Input, counts: Sequence[int]) -> list[tuple[int, ...]]:
    """So many ranks, along the first or the last mode."""
    ones = (1,) * (np.load(session.path(data), mmap_mode="r").ndim - 1)
    return list(dict.fromkeys(grid for count in counts for grid in ((count, *ones), (*ones, count))))


def planc_trace(
    session: Session, problem: Problem, grid: Sequence[int], *more: object, stop: Stop = lambda _: False
) -> Trace:
    """The ranks share the session's threads."""
    ranks, path = math.prod(grid), session.path(inputs.planc_input(problem.data))
    words = ["-i", path, "-p", " ".join(map(str, grid)), "-k", problem.rank, "-a", PLANC_SOLVERS[problem.solver]]
    words += ["-t", problem.peer_iterations, "-e", 1, "--dimtree", 1, *more]
    return follow([*mpirun(ranks, binds=False), "distntf", *words], {"OMP_NUM_THREADS": session.threads // ranks}, stop)


def planc(session: Session, problem: Problem, counts: Sequence[int] = ()) -> Fitting:
    """At its best mix of ranks and threads. It cannot be given a start, so polyad goes on from its first iterate."""
    counts = counts or [count for count in range(1, session.threads + 1) if session.threads % count == 0]
    traces = {grid: planc_trace(session, problem, grid) for grid in planc_grids(session, problem.data, counts)}
    grid = min(traces, key=lambda each: median_iteration(traces[each]))

    def first_iterate(_: Shape) -> tuple[Path, Path]:
        planc_trace(session, problem, grid, "-t", 1, "-o", session.scratch / "planc")
        model = session.scratch / f"planc_mode0_{math.prod(grid)}"
        return session.path(inputs.planc_input(problem.data)), model

    return Fitting(median_iteration(traces[grid]), [step.error for step in traces[grid][1:]], 1e-5, first_iterate)


def in_python(solver: python_peers.Solver, session: Session, problem: Problem) -> Fitting:
    def stop(trace: Trace) -> bool:
        return len(trace) >= problem.peer_iterations or (len(trace) >= 2 and trace[-1].seconds > PYTHON_SECONDS)

    path = session.path(problem.data)
    tensor = formats.read(path).astype(inputs.DTYPES[problem.precision], copy=False)
    start = python_peers.random_start(tensor, problem.rank, PEER_SEED)
    trace = python_peers.trace_of(solver, tensor, start, stop)
    return Fitting(
        median_iteration(trace),
        [step.error for step in trace],
        1e-6,
        lambda _: (path, formats.write_factors(session.scratch / "start.npz", start)),
    )


PYTHON_SOLVERS = {
    "TensorLy": python_peers.tensorly("parafac"),
    "TensorLy: MU": python_peers.tensorly("non_negative_parafac"),
    "pyttb": python_peers.pyttb,
    "SciPy": python_peers.scipy_matrix,
    "scikit-learn": python_peers.scikit_learn("_fit_coordinate_descent"),
    "scikit-learn: MU": python_peers.scikit_learn("_fit_multiplicative_update"),
    "PyTorch: TensorLy": python_peers.tensorly_cuda,
    "PyTorch: graph": python_peers.torch_graph,
}
PEERS: dict[str, Callable[[Session, Problem], Fitting]] = {
    "SPLATT": splatt,
    "SPLATT with MPI": functools.partial(splatt, ranks=2),
    "ALTO": alto,
    "PLANC": planc,
    "PLANC: two ranks": lambda session, problem: planc(replace(session, threads=2), problem, [2]),
    **{name: functools.partial(in_python, solver) for name, solver in PYTHON_SOLVERS.items()},
}


def inputs_for(data: Input, peers: Sequence[str]) -> list[Input]:
    forms = {"ALTO": inputs.alto_input(data), "PLANC": inputs.planc_input(data)}
    return [data, *(form for name, form in forms.items() if any(peer.startswith(name) for peer in peers))]
