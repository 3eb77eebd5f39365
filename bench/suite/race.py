"""The time to the same fit, with polyad's default options. The peers set the goal: the best that they reach in time."""

import functools
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from . import cp, python_peers
from .cp_peers import Problem, inputs_for, planc_grids, planc_trace
from .process import Trace, follow, run
from .records import CALL, COMMAND, Comparison, Records
from .session import Job, Session

SEEDS = (1, 2, 3)
SLACK = 1e-3  # by which the goal's error is above the least
CLOSE = 1.05  # a peer whose first run ends within this factor of the least error runs the other seeds too

PLANC_SOLVERS = {"PLANC: BPP": "bpp", "PLANC: ADMM": "admm"}  # the others are far behind, or do not converge
PYTHON_SOLVERS = {
    "TensorLy: HALS": python_peers.tensorly("non_negative_parafac_hals"),
    "TensorLy: masked": python_peers.tensorly_missing,
    "scikit-learn": python_peers.scikit_learn("_fit_coordinate_descent", own_start=True),
}
TENSOR_PEERS = (*PLANC_SOLVERS, "TensorLy: HALS")
MATRIX_PEERS = (*PLANC_SOLVERS, "scikit-learn")


@dataclass(frozen=True)
class Race:
    problem: Problem
    peers: Sequence[str]
    seconds: float
    words: Sequence[object] = ("--nonneg",)


def least_error(traces: Sequence[Trace]) -> float:
    """Of the median run."""
    return statistics.median_high(min(step.error for step in trace) for trace in traces)


def seconds_to(goal: float, trace: Trace) -> float:
    return next((step.seconds for step in trace if step.error <= goal), math.inf)


def run_peer(session: Session, race: Race, name: str, seed: int) -> Trace:
    def stop(trace: Trace) -> bool:
        return trace[-1].seconds >= race.seconds

    if name in PLANC_SOLVERS:
        problem = replace(race.problem, solver=PLANC_SOLVERS[name], peer_iterations=10**6)
        return planc_trace(session, problem, planc_grids(session, problem.data, [session.threads])[-1], stop=stop)
    tensor = np.load(session.path(race.problem.data))
    start = python_peers.random_start(tensor, race.problem.rank, seed)
    return python_peers.trace_of(PYTHON_SOLVERS[name], tensor, start, stop)


def run_peers(session: Session, race: Race) -> dict[str, list[Trace]]:
    """PLANC's start is fixed."""
    peer: Callable[..., Trace] = functools.partial(run_peer, session, race)
    firsts = session.ask({name: functools.partial(peer, name, SEEDS[0]) for name in race.peers})
    traces = {name: [trace] for name, trace in firsts.items()}
    for name in traces.keys() & PYTHON_SOLVERS:
        if least_error(traces[name]) < CLOSE * min(map(least_error, traces.values())):
            traces[name] += [peer(name, seed) for seed in SEEDS[1:]]
    return traces


def compare(session: Session, race: Race, table: str) -> Records:
    peers = run_peers(session, race)
    if not peers:
        return
    goal = min(map(least_error, peers.values())) * (1 + SLACK)
    theirs = {name: statistics.median_high(seconds_to(goal, each) for each in some) for name, some in peers.items()}
    path, words = session.path(race.problem.data), ["--rank", race.problem.rank, *race.words]

    def call(seed: int) -> Trace:
        command = session.solver(CALL, "cp", path, *words, "--seed", seed, "--until", goal)
        return follow(command, stop=lambda trace: trace[-1].seconds > 2 * race.seconds)

    traces = {seed: call(seed) for seed in SEEDS}
    seed = sorted(SEEDS, key=lambda each: seconds_to(goal, traces[each]))[len(SEEDS) // 2]
    ours = {CALL: seconds_to(goal, traces[seed])}

    # The command cannot stop at a fit, so it runs as many iterations as the median seed took.
    model = session.scratch / "model.npz"
    words += ["--seed", seed, "--iters", len(traces[seed]), "--output", model]
    result = run(session.solver(COMMAND, "cp", path, *words))
    seconds, reached = result.json()["seconds"], result.json()["relative_error"] <= goal
    ours[COMMAND] = seconds["prepare"] + seconds["solve"] if reached else math.inf
    yield Comparison(table, ours, theirs, case=f"to a fit of {1 - goal:.4f}")
    yield cp.check_dense_model(path, model, result)


def job(name: str, race: Race, table: str) -> Job:
    return Job(name, lambda session: compare(session, race, table), inputs_for(race.problem.data, race.peers))
