"""`predict` and `recommend`. The C call and its peer work in memory, and the command from file to text."""

import functools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import scipy.sparse

from . import als, cp, formats, inputs, sparse
from .als import Training
from .cp_peers import Problem
from .process import run, run_into
from .records import CALL, COMMAND, ROUNDING, Comparison, Records, agree
from .session import Input, Job, Part, Session
from .targets import Target

TOP = 10
AT_ONCE = 1 << 12  # so many rows stay in the cache

LISTS = "Everyone's top 10"


def cp_model(problem: Problem) -> Input:
    def write(session: Session, path: Path) -> None:
        run(cp.command(session, problem, "--output", path))

    return Input(f"model-{problem.rank}-of-{inputs.stem(problem.data)}.npz", write)


def als_model(training: Training) -> Input:
    def write(session: Session, path: Path) -> None:
        run(als.command(session, training, "--output", path))

    return Input(f"model-{training.rank}-{training.precision}-of-{inputs.stem(training.data)}.npz", write)


def time_polyad(session: Session, verb: str, *words: object) -> tuple[dict[str, float], Path, Path]:
    """The seconds, the C call's bare array, and the command's text."""
    array, text = session.scratch / "results.bin", session.scratch / "results.txt"
    calls = session.repeat(lambda: run(session.polyad(CALL, verb, *words, "--output", array)).json()["seconds"])
    commands = session.repeat(lambda: run_into(text, session.polyad(COMMAND, verb, *words)).seconds)
    return {CALL: min(calls), COMMAND: min(commands)}, array, text


def values_at(factors: list[Any], indices: list[Any]) -> Any:
    spelling = ",".join(["ij"] * len(factors)) + "->i"
    parts = (slice(first, first + AT_ONCE) for first in range(0, len(indices[0]), AT_ONCE))
    rows = ([factor.take(index[part], 0) for factor, index in zip(factors, indices, strict=True)] for part in parts)
    return np.concatenate([np.einsum(spelling, *some) for some in rows])


def read_places(model: Path, places: Path) -> tuple[Any, list[Any], list[Any]]:
    """The table, the factors, and each line's row in each."""
    if places.suffix == ".tns":
        table = pandas.read_csv(places, sep=" ", header=None)
        return table, formats.read_factors(model), [table[column].to_numpy() - 1 for column in table.columns[:-1]]
    table, arrays, sides = pandas.read_csv(places), np.load(model), ("user", "item")
    rows = [pandas.Index(arrays[f"{side}_ids"].astype(int)).get_indexer(table[side]) for side in sides]
    return table, [arrays[f"{side}_factors"] for side in sides], rows


def compare_predictions(model: Input, places: Input, session: Session) -> Records:
    paths = session.path(model), session.path(places)
    separator = " " if paths[1].suffix == ".tns" else ","

    def from_file_to_text() -> None:
        table, *lookup = read_places(*paths)
        table.assign(value=values_at(*lookup)).to_csv(session.scratch / "peer.txt", sep=separator, index=False)

    ours, array, text = time_polyad(session, "predict", *paths)
    _, factors, indices = read_places(*paths)
    seconds, expected = session.time(lambda: values_at(factors, indices))
    yield Comparison("Predict, in memory", {CALL: ours[CALL]}, {"NumPy": seconds})
    yield Comparison("Predict, the command", {COMMAND: ours[COMMAND]}, {"pandas": session.time(from_file_to_text)[0]})
    tolerance = ROUNDING["f32" if expected.dtype == np.float32 else "f64"]
    printed = pandas.read_csv(text, sep=separator, header=None).iloc[:, -1]
    yield agree("the C call's predictions and NumPy's", np.fromfile(array), expected, tolerance)
    yield agree("the command's predictions and NumPy's", printed, expected, tolerance)


def implicit_lists(session: Session, arrays: Any, length: int, of_items: bool) -> tuple[float, Any]:
    """The seconds and the scores, from polyad's factors."""
    users, items, rows = arrays["user_factors"], arrays["item_factors"], arrays["rated_items"]
    rated = scipy.sparse.csr_matrix((np.ones(len(rows), np.float32), rows, arrays["rated_starts"]))
    with als.implicit_model(session, factors=users.shape[1], use_gpu=False) as peer:
        peer.user_factors, peer.item_factors = users, items
        if of_items:  # the first of a list is the item itself
            return session.time(lambda: peer.similar_items(np.arange(len(items)), length + 1)[1][:, 1:])
        return session.time(lambda: peer.recommend(np.arange(len(users)), rated, length)[1])


def compare_lists(model: Input, length: int, of_items: bool, table: str, session: Session) -> Records:
    """Items may tie, so it is their scores that must agree."""
    words = [session.path(model), "--top", length, *(["--similar"] if of_items else [])]
    ours, array, text = time_polyad(session, "recommend", *words)
    arrays = dict(np.load(session.path(model)))
    peers = session.ask({"implicit": lambda: implicit_lists(session, arrays, length, of_items)})
    yield Comparison(table, ours, {name: seconds for name, (seconds, _) in peers.items()})

    called = np.fromfile(array, np.int32)
    listed = called >= 0
    printed = pandas.read_csv(text, header=None)[1]
    yield agree("the lists of the C call and the command", printed, arrays["item_ids"].astype(int)[called[listed]], 0)
    items = arrays["item_factors"]
    choices = np.full(len(items), len(items) - 1) if of_items else len(items) - np.diff(arrays["rated_starts"])
    yield agree("the lengths of the lists", listed.reshape(-1, length).sum(1), np.minimum(choices, length), 0)
    factors = [items / np.linalg.norm(items, axis=1)[:, None]] * 2 if of_items else [arrays["user_factors"], items]
    scores = values_at(factors, [np.flatnonzero(listed) // length, called[listed]])
    for name, (_, expected) in peers.items():
        yield agree(f"the scores of the lists and those of {name}", scores, expected.ravel()[listed], ROUNDING["f32"])


def lists(name: str, training: Training, length: int = TOP, of_items: bool = False, table: str = "Recommend") -> Job:
    model = als_model(training)
    return Job(name, functools.partial(compare_lists, model, length, of_items, table), [model])


def predictions(name: str, fitted: Problem | Training) -> Job:
    model = cp_model(fitted) if isinstance(fitted, Problem) else als_model(fitted)
    return Job(name, functools.partial(compare_predictions, model, fitted.data), [model])


TARGETS = Part(
    "lists",
    [lists(f"ml10m-like, {rank} factors", Training(inputs.ML10M, rank), table=LISTS) for rank in als.RANKS],
    [Target("Everyone's top 10: 2× `implicit`", LISTS, len(als.RANKS), times=2)],
)
UNTUNED = Part(
    "vary-models",
    [
        predictions("CP", sparse.BASE),
        *(predictions(f"CP at rank {rank}", replace(sparse.BASE, rank=rank)) for rank in (1, 256)),
        predictions("ratings", als.BASE),
        *(predictions(f"ratings at rank {rank}", replace(als.BASE, rank=rank)) for rank in (1, 256)),
        lists("base", als.BASE),
        lists("ten times", replace(als.BASE, data=als.TEN_TIMES)),
        *(lists(f"rank {rank}", replace(als.BASE, rank=rank)) for rank in (1, 7, 100, 256)),
        lists("uniform", replace(als.BASE, data=als.UNIFORM)),
        lists("very skewed", replace(als.BASE, data=als.SKEWED)),
        lists("top 100", als.BASE, 100),
        lists("similar items", replace(als.BASE, data=als.TEN_TIMES), of_items=True),
    ],
)
