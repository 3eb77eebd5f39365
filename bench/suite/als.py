"""Training a recommender."""

import functools
import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import formats, inputs
from .formats import library
from .process import Run, Words, fastest_iteration, run, run_for_memory
from .records import CALL, COMMAND, ROUNDING, Check, Comparison, Records, Row, agree
from .session import Input, Job, Part, Session
from .targets import Target

RIDGE = 10
ITERATIONS = 10
LOSS_SLACK = 0.01
RANKS = (10, 64, 128)
TALK_RANK = 10
GROUP_SIZES = (8, 16, 32, 64, 128)

IMPLICIT = "ALS with implicit feedback: an iteration"
BASELINE = "ALS with explicit ratings: the chosen variant against the baseline"
CHOICE = "ALS with explicit ratings: the chosen variant against the best"
MEMORY = "ALS from the CSV file to the model file: peak memory"


@dataclass(frozen=True)
class Training:
    data: Input
    rank: int
    precision: str = "f32"
    device: str = "cpu"
    is_implicit: bool = True  # or else the talk's model, without biases


def command(session: Session, training: Training, *more: object, through: str = COMMAND) -> Words:
    loss = ["--implicit", "--alpha", 1] if training.is_implicit else ["--no-bias", "--plain-lambda"]
    words = ["--rank", training.rank, "--precision", training.precision, "--device", training.device]
    words += [*loss, "--lambda", RIDGE, "--iters", ITERATIONS, "--tol", 0]
    return session.solver(through, "als", session.path(training.data), *words, *more)


@functools.lru_cache(1)
def read_ratings(path: Path) -> Any:
    return formats.read_ratings(path)


def loss(ratings: Any, users: Any, items: Any, is_implicit: bool) -> float:
    """With implicit feedback: every pair as if it were unrated, and then the correction for those that are rated."""
    user_gram, item_gram = (side.astype(float).T @ side.astype(float) for side in (users, items))
    total = RIDGE * (user_gram.trace() + item_gram.trace()) + is_implicit * np.vdot(user_gram, item_gram)
    pairs, step = ratings.tocoo(), 1 << 12
    for part in (slice(first, first + step) for first in range(0, pairs.nnz, step)):
        scores = np.einsum("ij,ij->i", users[pairs.row[part]], items[pairs.col[part]]).astype(float)
        given = pairs.data[part]
        total += np.sum((1 + given) * (1 - scores) ** 2 - scores**2 if is_implicit else (given - scores) ** 2)
    return float(total)


@contextmanager
def implicit_model(session: Session, **settings: object) -> Iterator[Any]:
    """The library wants one BLAS thread. Loading it loads SciPy's BLAS, so that comes first."""
    make = library("implicit.als").AlternatingLeastSquares
    with library("threadpoolctl").threadpool_limits(1, "blas"):
        yield make(num_threads=session.threads, **settings)


def by_implicit(session: Session, training: Training, ratings: Any) -> tuple[float, float]:
    """Its fastest iteration, and its loss."""
    on_gpu, confidences, ends = training.device == "cuda", ratings.astype(inputs.DTYPES[training.precision]), []
    confidences.data += 1
    settings = {"regularization": RIDGE, "iterations": ITERATIONS, "random_state": 1, "dtype": confidences.dtype}
    with implicit_model(session, factors=training.rank, use_gpu=on_gpu, **settings) as model:
        model.fit(confidences, show_progress=False, callback=lambda *_: ends.append(time.perf_counter()))
    model = model.to_cpu() if on_gpu else model
    return float(np.diff(ends).min()), loss(ratings, model.user_factors, model.item_factors, True)


def by_numpy(session: Session, training: Training, ratings: Any) -> tuple[float, float]:
    """No peer has the talk's model. This repeats polyad's last iteration."""

    def solve(matrix: Any, others: Any) -> Any:
        ridge = RIDGE * np.eye(training.rank, dtype=others.dtype)
        grams, sides = [], []
        for first, end in itertools.pairwise(matrix.indptr):
            rated = others[matrix.indices[first:end]]
            grams.append(rated.T @ rated + ridge)
            sides.append(matrix.data[first:end] @ rated)
        return np.linalg.solve(grams, np.array(sides)[..., None])[..., 0]

    def iterate() -> tuple[Any, Any]:
        users = solve(ratings, items)
        return users, solve(by_item, users)

    before = session.scratch / "before.npz"
    run(command(session, training, "--iters", ITERATIONS - 1, "--output", before))
    items, by_item = np.load(before)["item_factors"], ratings.T.tocsr()
    seconds, factors = session.time(iterate)
    return seconds, loss(ratings, *factors, False)


def compare(training: Training, table: str, session: Session) -> Records:
    path = session.scratch / "model.npz"
    runs = {
        COMMAND: session.repeat(lambda: run(command(session, training, "--output", path))),
        CALL: session.repeat(lambda: run(command(session, training, through=CALL))),
    }
    objective, tolerance = runs[COMMAND][0].json()["objective"], ROUNDING[training.precision]
    yield agree("the loss of the C call and the command", runs[CALL][0].json()["objective"], objective, tolerance)

    ratings, model = read_ratings(session.path(training.data)), np.load(path)
    name, peer = ("implicit", by_implicit) if training.is_implicit else ("NumPy: row by row", by_numpy)
    peers = session.ask({name: lambda: peer(session, training, ratings)})
    ours = {through: min(map(fastest_iteration, some)) for through, some in runs.items()}
    yield Comparison(table, ours, {name: seconds for name, (seconds, _) in peers.items()})
    computed = loss(ratings, model["user_factors"], model["item_factors"], training.is_implicit)
    yield agree("the loss, computed from the model by NumPy", objective, computed, tolerance)
    for name, (_, theirs) in peers.items():
        yield Check(f"no larger a loss than that of {name}", max(computed / theirs - 1, 0), LOSS_SLACK)


def compare_variants(device: str, session: Session, prefix: str = "") -> Records:
    """At the talk's model and rank. A GPU replays from its third iteration on."""
    trials: list[tuple[str, int]] = [("baseline", 0), ("auto", 0)]
    if device == "cpu":
        trials += [("vector", 0), ("cg", 0)]
    else:
        trials += [(name, size) for name in ("batched", "registers", "local", "vector", "cg") for size in GROUP_SIZES]
    training = Training(inputs.ML10M, TALK_RANK, device=device, is_implicit=False)
    results = {}
    for variant, size in trials:
        iterations = 2 if (variant, device) == ("baseline", "cpu") else ITERATIONS
        words = ["--variant", variant, *(["--group-size", size] if size else []), "--iters", iterations]
        results[variant, size] = min(
            session.repeat(functools.partial(run, command(session, training, *words))), key=fastest_iteration
        )
        yield variant_row(
            f"{prefix}ALS with explicit ratings at 10 factors, by variant", variant, results[variant, size]
        )
    seconds = {trial: fastest_iteration(result) for trial, result in results.items()}
    chosen = {COMMAND: seconds["auto", 0]}
    yield Comparison(prefix + BASELINE, chosen, {"baseline": seconds["baseline", 0]})
    yield Comparison(prefix + CHOICE, chosen, {"the best": min(seconds.values())})


def variant_row(table: str, variant: str, result: Run) -> Row:
    report = result.json()
    steps = {"Gram": "gram", "Right-hand side": "right_side", "Solve": "row_solve"}
    total = sum(report["seconds"][step] for step in steps.values())
    cells = {
        "Variant": f"auto: {report['variant']}" if variant == "auto" else variant,
        "Group": report["group_size"] or "",
        "Iteration, ms": 1e3 * fastest_iteration(result),
    }
    return Row(table, cells | {f"{name}, %": 100 * report["seconds"][step] / total for name, step in steps.items()})


def measure_memory(session: Session) -> Records:
    words = ["--rank", 64, "--iters", 1, "--output", session.scratch / "model.npz"]
    result = run_for_memory(session.solver(COMMAND, "als", session.path(inputs.NETFLIX), *words))
    yield Comparison(MEMORY, {COMMAND: result.peak_bytes}, {}, "B")


def job(name: str, training: Training, table: str = "ALS, an iteration") -> Job:
    return Job(name, functools.partial(compare, training, table), [training.data])


TARGETS = Part(
    "als",
    [
        *(job(f"ml10m-like, {rank} factors", Training(inputs.ML10M, rank), IMPLICIT) for rank in RANKS),
        Job("ml10m-like", functools.partial(compare_variants, "cpu"), [inputs.ML10M]),
        Job("netflix-like, 64 factors", measure_memory, [inputs.NETFLIX]),
    ],
    [
        Target("An iteration of ALS: 5× `implicit` in the mean, and always 3×", IMPLICIT, len(RANKS), (), 3, 5),
        Target("Explicit ALS: 5.5× the baseline variant", BASELINE, 1, times=5.5),
        Target("The chosen variant: at most 1.1 of the best one's time", CHOICE, 1, most=1.1),
        Target("ALS on netflix-like: under 4 GB", MEMORY, 1, most=4e9),
    ],
)

SHAPE, DRAWS = (6000, 2000), 200_000
BASE = Training(inputs.ratings(SHAPE, DRAWS), 16)
TINY = inputs.ratings((100, 50), 1000)
TEN_TIMES = inputs.ratings((60000, 6000), 10 * DRAWS)
UNIFORM = inputs.ratings(SHAPE, DRAWS, skew=0)
SKEWED = inputs.ratings(SHAPE, 5 * DRAWS, skew=1.5)
UNTUNED = Part(
    "vary-als",
    [
        job("base", BASE),
        job("tiny", replace(BASE, data=TINY)),
        job("ten times", replace(BASE, data=TEN_TIMES)),
        *(job(f"rank {rank}", replace(BASE, rank=rank)) for rank in (1, 7, 32, 100, 256)),
        job("uniform", replace(BASE, data=UNIFORM)),
        job("very skewed", replace(BASE, data=SKEWED)),
        job("f64", replace(BASE, precision="f64")),
        job("f64 at rank 100", replace(BASE, precision="f64", rank=100)),
        job("explicit", replace(BASE, is_implicit=False)),
        job("explicit at rank 40", replace(BASE, is_implicit=False, rank=40)),
    ],
)
