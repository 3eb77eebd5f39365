"""Dense CP and NMF."""

import functools
from dataclasses import replace

from . import cp, inputs, race
from .cp_peers import Problem
from .process import run_for_memory
from .race import MATRIX_PEERS, TENSOR_PEERS, Race
from .records import COMMAND, Comparison, Records
from .session import Input, Job, Part, Session
from .targets import Target

RANKS = (10, 32, 100)
FIT_RANK = 32
FIT_SECONDS = 2.5
ALL_INPUTS = [*inputs.DENSE.values(), inputs.MATRIX]

ITERATION = "Dense CP: an iteration"
NMF = "NMF: an iteration"
FIT = "Non-negative CP at rank 32: time to the same fit"
MEMORY = "Non-negative CP at rank 32: peak memory"


def large(problem: Problem, peer: str, table: str) -> Job:
    name, rank = inputs.stem(problem.data), problem.rank
    return cp.job(
        f"{name}, rank {rank}", problem, [peer], {"iteration": table}, from_starts=rank == 10, with_call=rank == 32
    )


def measure_memory(data: Input, session: Session) -> Records:
    path = session.path(data)
    result = run_for_memory(session.solver(COMMAND, "cp", path, "--rank", FIT_RANK, "--nonneg", "--iters", 3))
    yield Comparison(MEMORY, {COMMAND: result.peak_bytes}, {"the tensor": path.stat().st_size}, "B")


CP_JOBS = [large(Problem(data, rank, 4), "PLANC", ITERATION) for data in inputs.DENSE.values() for rank in RANKS]
NMF_JOBS = [large(Problem(inputs.MATRIX, rank, 4, "hals"), "scikit-learn", NMF) for rank in RANKS]
TARGETS = Part(
    "dense",
    [*CP_JOBS, *NMF_JOBS],
    [
        Target("A dense iteration: 1.5× PLANC", ITERATION, len(CP_JOBS), times=1.5),
        Target("An iteration of NMF: 1.5× scikit-learn", NMF, len(NMF_JOBS), times=1.5),
    ],
)
FIT_TARGETS = Part(
    "fit",
    [
        race.job(
            inputs.stem(data),
            Race(Problem(data, FIT_RANK), MATRIX_PEERS if data == inputs.MATRIX else TENSOR_PEERS, FIT_SECONDS),
            FIT,
        )
        for data in ALL_INPUTS
    ],
    [
        Target(
            "Time to the same dense fit: 3× the best peer", FIT, len(ALL_INPUTS), times=3, least_peers=len(TENSOR_PEERS)
        )
    ],
)
MEMORY_TARGETS = Part(
    "dense-memory",
    [Job(inputs.stem(data), functools.partial(measure_memory, data), [data]) for data in ALL_INPUTS],
    [Target("Dense CP's memory: at most 1.5 of the tensor", MEMORY, len(ALL_INPUTS), most=1.5)],
)

SHAPE, MATRIX_SHAPE = (150, 130, 110), (2000, 1000)
BASE = Problem(inputs.dense(SHAPE), 16)
MATRIX = replace(BASE, data=inputs.dense(MATRIX_SHAPE), solver="hals")
TINY = Problem(inputs.dense((20, 15, 10)), 4, 50)
TEN_TIMES = replace(BASE, data=inputs.dense((320, 280, 240)))
ALS_PEERS = ("PLANC", "TensorLy")


def small(name: str, problem: Problem, *peers: str) -> Job:
    return cp.job(name, problem, peers or ALS_PEERS, {"iteration": "Dense CP, an iteration"})


def small_race(name: str, problem: Problem, peers: tuple[str, ...], *words: object) -> Job:
    return race.job(name, Race(replace(problem, rank=10), peers, 0.4, words), "Dense CP, the same fit")


def of_shape(*shape: int) -> Problem:
    return replace(BASE, data=inputs.dense(shape))


def with_holes(share: float) -> Problem:
    return replace(BASE, data=inputs.dense((80, 70, 60), missing=share))


UNTUNED = Part(
    "vary-dense",
    [
        small("base", BASE, *ALS_PEERS, "pyttb"),
        small("tiny", TINY, *ALS_PEERS, "pyttb"),
        small("a tenth", of_shape(70, 60, 50)),
        small("ten times", TEN_TIMES, "PLANC"),
        *(small(f"rank {rank}", replace(BASE, rank=rank)) for rank in (1, 7, 100, 256)),
        small("order 2", of_shape(*MATRIX_SHAPE), "PLANC", "SciPy"),
        small("order 4", of_shape(45, 40, 36, 33)),
        small("order 5", of_shape(22, 20, 18, 17, 16)),
        small("order 6", of_shape(13, 12, 12, 11, 10, 10)),
        small("one long mode", of_shape(20000, 12, 9)),
        small("f32", replace(BASE, data=inputs.dense(SHAPE, "f32"), precision="f32"), "TensorLy"),
        small("MU", replace(BASE, solver="mu"), "PLANC", "TensorLy: MU"),
        *(small(name, replace(BASE, solver=name.lower()), "PLANC") for name in ("BPP", "ADMM", "Nesterov")),
        small("BPP at rank 100", replace(BASE, solver="bpp", rank=100, peer_iterations=4), "PLANC"),
    ],
)
UNTUNED_NMF = Part(
    "vary-nmf",
    [
        small("a matrix by HALS", MATRIX, "scikit-learn"),
        small("a tiny matrix by HALS", replace(TINY, data=inputs.dense((60, 40)), solver="hals"), "scikit-learn"),
        *(
            small(f"a matrix by HALS at rank {rank}", replace(MATRIX, rank=rank), "scikit-learn")
            for rank in (1, 7, 100, 256)
        ),
        small(
            "a matrix by HALS in f32",
            replace(MATRIX, data=inputs.dense(MATRIX_SHAPE, "f32"), precision="f32"),
            "scikit-learn",
        ),
        small("a matrix by MU", replace(MATRIX, solver="mu"), "PLANC", "scikit-learn: MU"),
        small("a matrix by BPP", replace(MATRIX, solver="bpp"), "PLANC"),
    ],
)
UNTUNED_FIT = Part(
    "vary-fit",
    [
        small_race("non-negative", BASE, TENSOR_PEERS, "--nonneg"),
        small_race("non-negative, order 5", of_shape(22, 20, 18, 17, 16), TENSOR_PEERS, "--nonneg"),
        small_race("NMF", MATRIX, MATRIX_PEERS, "--nonneg"),
        *(small_race(f"{share:.0%} missing", with_holes(share), ("TensorLy: masked",)) for share in (0.05, 0.5, 0.9)),
    ],
)
