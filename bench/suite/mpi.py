"""CP on several ranks of one machine, and a projection to many nodes."""

import functools
import math
from collections.abc import Sequence

from . import cp, inputs
from .cp_peers import Problem, inputs_for
from .process import Run, mpirun, run, run_for_memory
from .records import COMMAND, Comparison, Records, Row
from .session import Input, Job, Part, Session
from .targets import Target

RANK = 32

# The machine of the projection: a rank on each node.
FLOPS = 1e12
BYTES_PER_SECOND = 10e9
SECONDS_PER_ROUND = 15e-6
SECONDS_PER_MESSAGE = 3e-6

THREADS = "Two ranks against two threads: an iteration"
PEERS = "Two ranks against a peer's two: an iteration"
MEMORY = "A rank of four against one process: peak memory"
WORDS = "Words sent in a sweep"
BOUNDS = "Words sent in a sweep, beside the model and the talk's bound"
PROJECTION = "A projection, not a measurement: the talk's 256⁴ tensor"


def on_ranks(session: Session, ranks: int, problem: Problem, *more: object) -> Run:
    return run_for_memory([*mpirun(ranks), *cp.command(session, problem, "--threads", 1, *more)])


def compare_speed(problem: Problem, peer: str, session: Session) -> Records:
    threads, ranks = session.pair(
        lambda: run(cp.command(session, problem, "--threads", 2)), lambda: on_ranks(session, 2, problem), cp.iteration
    )
    ours = {COMMAND: cp.iteration(ranks)}
    yield Comparison(THREADS, ours, {"two threads": cp.iteration(threads)})
    yield cp.same_fit("the fit of two ranks and of one process", ranks, threads, problem)
    yield Comparison(PEERS, ours, cp.iterations_of(cp.time_peers(session, problem, [peer])))


def measure_memory(data: Input, session: Session) -> Records:
    problem = Problem(data, RANK)
    alone = run_for_memory(cp.command(session, problem, "--iters", 2))
    shared = on_ranks(session, 4, problem, "--iters", 2)
    yield Comparison(MEMORY, {COMMAND: shared.peak_bytes}, {"one process": alone.peak_bytes}, "B")
    yield cp.same_fit("the fit of four ranks and of one process", shared, alone, problem)


def formula_words(shape: Sequence[int], grid: Sequence[int], rank: int) -> float:
    """For a sweep, where the rows divide evenly."""
    ranks = math.prod(grid)
    return sum(2 * (ranks / cuts - 1) * size * rank / ranks for size, cuts in zip(shape, grid, strict=True))


def bound_terms(shape: Sequence[int], ranks: int, rank: int) -> tuple[float, float]:
    """The two terms of the talk's lower bound for one MTTKRP, which has no constants."""
    order, cells = len(shape), math.prod(shape) / ranks
    return order * rank * cells ** (1 / order), (order * cells * rank) ** (order / (2 * order - 1))


def busiest_rank(shape: Sequence[int], grid: Sequence[int], rank: int) -> tuple[int, int, int]:
    """The words, messages and rounds of rank 0 in a sweep's reduce-scatters and all-gathers. It owns the most rows."""
    words = messages = rounds = 0
    for mode, size in enumerate(shape):
        rows = math.ceil(size / grid[mode])
        for members in (cuts for along, cuts in enumerate(grid) if along != mode and cuts > 1):
            kept = math.ceil(rows / members)
            words += rank * (rows - kept + kept * (members - 1))
            messages += 2 * (members - 1)
            rounds += 2
            rows = kept
    return words, messages, rounds


def count_words(data: Input, ranks: int, session: Session) -> Records:
    report = on_ranks(session, ranks, Problem(data, RANK)).json()
    sent, shape, grid = report["words_sent"], report["shape"], report["grid"]
    counted = (sent["reduce_scatter"] + sent["all_gather"]) / cp.ITERATIONS
    yield Comparison(WORDS, {COMMAND: counted}, {"the formula": formula_words(shape, grid, RANK)}, "words")
    names, model = {"Shape": inputs.spell(shape), "Grid": inputs.spell(grid)}, busiest_rank(shape, grid, RANK)[0]
    bounds = dict(zip(("Bound A", "Bound B"), bound_terms(shape, ranks, RANK), strict=True))
    yield Row(BOUNDS, {**names, "Model": model, "For the Grams": sent["all_reduce"] / cp.ITERATIONS, **bounds})


def project(_: Session) -> Records:
    shape = (256,) * 4
    for doublings in range(3, 13):
        nodes = 2**doublings
        grid = [2 ** ((doublings + len(shape) - 1 - mode) // len(shape)) for mode in range(len(shape))]
        words, messages, rounds = busiest_rank(shape, grid, RANK)
        gram_rounds, vote_rounds = len(shape) * doublings, 2 * doublings
        compute = 4 * RANK * math.prod(shape) / nodes / FLOPS
        exchanges = (
            8 * (words + gram_rounds * RANK * (RANK + 1) / 2) / BYTES_PER_SECOND
            + (rounds + gram_rounds + vote_rounds) * SECONDS_PER_ROUND
            + messages * SECONDS_PER_MESSAGE
        )
        cells: dict[str, str | float] = {
            "Nodes": nodes,
            "Grid": inputs.spell(grid),
            "Words by the formula": formula_words(shape, grid, RANK),
            "By the model": words,
            "Compute, ms": 1e3 * compute,
            "Exchanges, ms": 1e3 * exchanges,
            "Efficiency, %": 100 * compute / (compute + exchanges),
        }
        yield Row(PROJECTION, cells)


def speed_job(data: Input, peer: str, iterations: int) -> Job:
    measure = functools.partial(compare_speed, Problem(data, RANK, iterations), peer)
    return Job(inputs.stem(data), measure, inputs_for(data, [peer]))


def words_job(shape: Sequence[int], ranks: int) -> Job:
    data = inputs.dense(shape)
    return Job(f"{inputs.spell(shape)} on {ranks} ranks", functools.partial(count_words, data, ranks), [data])


PLANC, SPLATT = "PLANC: two ranks", "SPLATT with MPI"
DENSE_JOBS = [speed_job(data, PLANC, 4) for data in inputs.DENSE.values()]
SPARSE_JOBS = [
    speed_job(inputs.SPARSE[f"{name}-like"], SPLATT, 2) for name in ("uber", "nips", "chicago", "darpa", "freebase")
]
WORD_JOBS = [
    *(words_job((192, 192, 192), ranks) for ranks in (2, 3, 4, 8)),
    words_job((48, 48, 48, 48), 8),
    words_job((1000, 150, 30), 7),
]
LARGE = inputs.DENSE["dense3"]
TARGETS = Part(
    "mpi",
    [
        *DENSE_JOBS,
        *SPARSE_JOBS,
        Job("dense3 on 4 ranks", functools.partial(measure_memory, LARGE), [LARGE]),
        *WORD_JOBS,
        Job("projection", project),
    ],
    [
        Target("Two ranks: at most 1.15 of two threads' time", THREADS, len(DENSE_JOBS + SPARSE_JOBS), most=1.15),
        Target("Two ranks: 1.5× PLANC's two", PEERS, len(DENSE_JOBS), (PLANC,), times=1.5),
        Target("Two ranks: 2× SPLATT's two", PEERS, len(SPARSE_JOBS), (SPLATT,), times=2),
        Target("A rank of four: at most 0.4 of one process's memory", MEMORY, 1, most=0.4),
        Target("Words sent: at most 1.1 of the formula", WORDS, len(WORD_JOBS), most=1.1),
    ],
)
