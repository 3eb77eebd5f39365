"""Iterations of CP in polyad and in the peers, sparse or dense, and the checks of their answers."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from . import formats
from .cp_peers import PEERS, Fitting, Problem, inputs_for
from .inputs import Shape
from .process import Run, Words, run, run_for_memory
from .python_peers import relative_error
from .records import CALL, COMMAND, ROUNDING, Check, Comparison, Records, agree
from .session import Job, Session

ITERATIONS = 10
REPEATED_ITERATIONS = 2

# Each program takes its own number of these solvers' steps in an update, and PLANC's BPP is not exact at high ranks. So
# after all of the peer's iterations, polyad's error must only be no larger than the peer's, but for this share.
SLACKS = {"mu": 0.05, "admm": 0.05, "nesterov": 0.05, "bpp": 1e-3}
# Above this rank, HALS can zero a column. polyad keeps it alive and scikit-learn does not, so their iterates part.
HALS_PARTING_RANK, HALS_PARTING_SLACK = 100, 0.01


def textbook(problem: Problem, iterations: int = ITERATIONS) -> Words:
    """Exactly so many of the steps that the peers take."""
    words = ["--rank", problem.rank, "--solver", problem.solver, "--precision", problem.precision]
    nonneg = [] if problem.solver == "als" else ["--nonneg"]
    return [*words, *nonneg, "--device", problem.device, "--iters", iterations, "--tol", 0, "--no-accelerate"]


def command(session: Session, problem: Problem, *more: object, through: str = COMMAND) -> Words:
    return session.solver(through, "cp", session.path(problem.data), *textbook(problem), *more)


def iteration(result: Run) -> float:
    """The mean one, since some sweeps make more passes than others."""
    return float(result.json()["seconds"]["iterate"] / result.json()["iterations"])


def same_fit(what: str, one: Run, other: Run, problem: Problem) -> Check:
    return Check(what, abs(one.json()["fit"] - other.json()["fit"]), ROUNDING[problem.precision])


def time_peers(session: Session, problem: Problem, names: Sequence[str]) -> dict[str, Fitting]:
    return session.ask({name: functools.partial(PEERS[name], session, problem) for name in names})


def iterations_of(peers: Mapping[str, Fitting]) -> dict[str, float]:
    return {name: peer.iteration for name, peer in peers.items()}


def check_from_starts(session: Session, problem: Problem, shape: Shape, peers: Mapping[str, Fitting]) -> Records:
    parts = problem.solver == "hals" and problem.rank > HALS_PARTING_RANK
    slack = HALS_PARTING_SLACK if parts else SLACKS.get(problem.solver)
    for name, peer in peers.items():
        errors = peer.errors if slack else peer.errors[:REPEATED_ITERATIONS]
        path, start = peer.start(shape)
        words = session.solver(COMMAND, "cp", path, "--init", start, *textbook(problem, len(errors)))
        excess = run(words).json()["relative_error"] - errors[-1]
        if slack:
            yield Check(f"no worse a fit than {name}, from its start", max(excess / errors[-1], 0), slack)
        else:
            tolerance = max(peer.digits, ROUNDING[problem.precision])
            yield Check(f"the fit of {name}, from its start", abs(excess), tolerance)


def check_dense_model(path: Path, model: Path, result: Run, precision: str = "f64") -> Check:
    error = relative_error(np.load(path, mmap_mode="r"), formats.read_factors(model))
    return agree(
        "the fit, computed from the model by NumPy", result.json()["relative_error"], error, ROUNDING[precision]
    )


def compare(
    session: Session,
    problem: Problem,
    names: Sequence[str],
    tables: Mapping[str, str],
    with_call: bool = True,
    from_starts: bool = True,
) -> Records:
    """`tables` says where an "iteration" goes, and if they are wanted, a "whole" command and its "memory"."""
    path, model = session.path(problem.data), session.scratch / "model.npz"
    output = ["--output", model] if path.suffix == ".npy" else []
    runs = {COMMAND: session.repeat(lambda: run_for_memory(command(session, problem, *output)))}
    if with_call:
        runs[CALL] = session.repeat(lambda: run(command(session, problem, through=CALL)))
        yield same_fit("the fit of the C call and the command", runs[CALL][0], runs[COMMAND][0], problem)
    peers = time_peers(session, problem, names)
    ours = {through: min(map(iteration, some)) for through, some in runs.items()}
    yield Comparison(tables["iteration"], ours, iterations_of(peers))

    processes = {name: peer.process for name, peer in peers.items() if peer.process}
    if processes and "whole" in tables:
        lacking = ITERATIONS - problem.peer_iterations
        theirs = {name: each.seconds + lacking * peers[name].iteration for name, each in processes.items()}
        yield Comparison(tables["whole"], {COMMAND: min(each.seconds for each in runs[COMMAND])}, theirs)
    if processes and "memory" in tables:
        peaks: dict[str, float] = {name: each.peak_bytes for name, each in processes.items()}
        yield Comparison(tables["memory"], {COMMAND: runs[COMMAND][0].peak_bytes}, peaks, "B")

    if output:
        yield check_dense_model(path, model, runs[COMMAND][0], problem.precision)
    if from_starts:
        yield from check_from_starts(session, problem, runs[COMMAND][0].json()["shape"], peers)


def job(name: str, problem: Problem, names: Sequence[str], tables: Mapping[str, str], **checks: bool) -> Job:
    return Job(
        name, lambda session: compare(session, problem, names, tables, **checks), inputs_for(problem.data, names)
    )
