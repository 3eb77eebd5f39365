"""Sparse CP."""

from dataclasses import replace

from . import cp, inputs
from .cp_peers import Problem
from .session import Job, Part
from .targets import Target

PEERS = ("SPLATT", "ALTO")
RANKS = (10, 32, 50)
TABLES = {
    "iteration": "Sparse CP: an iteration",
    "whole": "Sparse CP: from the file to the tenth iteration",
    "memory": "Sparse CP: peak memory",
}

# Every further run must read and sort the tensor again, so each check is made at one rank.
JOBS = [
    cp.job(f"{name}, rank {rank}", Problem(data, rank, 2), PEERS, TABLES, from_starts=rank == 10, with_call=rank == 32)
    for name, data in inputs.SPARSE.items()
    for rank in RANKS
]
TARGETS = Part(
    "sparse",
    JOBS,
    [
        Target(
            "A sparse iteration: 2× the faster of ALTO and SPLATT in the mean, and always 1.3×",
            TABLES["iteration"],
            len(JOBS),
            PEERS,
            times=1.3,
            mean_times=2,
        ),
        Target("From a sparse file to 10 iterations: 3× SPLATT", TABLES["whole"], len(JOBS), ("SPLATT",), times=3),
        Target("Sparse CP's memory: at most SPLATT's", TABLES["memory"], len(JOBS), ("SPLATT",), most=1),
    ],
)

SHAPE, DRAWS = (4000, 3000, 2000), 300_000
BASE = Problem(inputs.sparse(SHAPE, DRAWS), 32)
TEN_TIMES = Problem(inputs.sparse((40000, 30000, 20000), 10 * DRAWS), 32, 3)
MATRIX = replace(BASE, data=inputs.sparse((20000, 10000), DRAWS))


def small(name: str, problem: Problem, peers: tuple[str, ...] = PEERS) -> Job:
    return cp.job(name, problem, peers, {"iteration": "Sparse CP, an iteration", "whole": "Sparse CP, the command"})


UNTUNED = Part(
    "vary-sparse",
    [
        small("base", BASE, (*PEERS, "pyttb")),
        small("tiny", Problem(inputs.sparse((40, 30, 20), 1000), 10, 100), (*PEERS, "pyttb")),
        small("a tenth", replace(BASE, data=inputs.sparse((400, 300, 200), DRAWS // 10), peer_iterations=40)),
        small("ten times", TEN_TIMES),
        *(small(f"rank {rank}", replace(BASE, rank=rank)) for rank in (1, 7)),
        *(small(f"rank {rank}", replace(BASE, rank=rank, peer_iterations=3)) for rank in (100, 256)),
        small("order 2", MATRIX, (*PEERS, "SciPy")),
        *(
            small(f"order {order}", replace(BASE, data=inputs.sparse((*SHAPE, 100, 50, 20)[:order], DRAWS)))
            for order in (4, 5, 6)
        ),
        small("uniform", replace(BASE, data=inputs.sparse(SHAPE, DRAWS, skew=0))),
        small("very skewed", replace(BASE, data=inputs.sparse(SHAPE, 3 * DRAWS, skew=2))),
        small("one long mode", Problem(inputs.sparse((10**6, 100, 50), DRAWS, skew=0.3), 32, 3)),
        small("f32, against f64", replace(BASE, precision="f32")),
        small("--device auto", replace(BASE, device="auto")),
        small("a matrix by HALS", replace(MATRIX, solver="hals"), ("scikit-learn",)),
        small("a matrix by HALS in f32", replace(MATRIX, solver="hals", precision="f32"), ("scikit-learn",)),
        small("a matrix by MU", replace(MATRIX, solver="mu"), ("scikit-learn: MU",)),
    ],
)
