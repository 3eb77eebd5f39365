"""The inputs: large ones from the generator that defines the targets, and small ones of any shape, made here."""

import functools
import itertools
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import formats
from .process import run
from .records import COMMAND
from .session import Input, Session

Shape = Sequence[int]
DTYPES = {"f64": np.float64, "f32": np.float32}


def workload(name: str) -> Input:
    def write(session: Session, path: Path) -> None:
        words = [path.stem, path.parent, "--seed", session.seed, "--scale", session.scale]
        run([sys.executable, session.generator, *words])

    return Input(name, write, is_large=True)


SPARSE = {
    f"{name}-like": workload(f"{name}-like.tns")
    for name in ("uber", "nips", "chicago", "enron", "nell2", "darpa", "freebase")
}
DENSE = {name: workload(f"{name}.npy") for name in ("dense3", "dense4", "dense-skew")}
MATRIX = workload("dense2.npy")
ML10M = workload("ml10m-like.csv")
NETFLIX = workload("netflix-like.csv")


def stem(data: Input) -> str:
    return Path(data.name).stem


def spell(shape: Shape) -> str:
    return "x".join(map(str, shape))


def generator(session: Session, path: Path) -> Any:
    """Each file has numbers of its own."""
    return np.random.default_rng([session.seed, *path.name.encode()])


def draw_places(random: Any, shape: Shape, draws: int, skew: float) -> tuple[list[Any], Any]:
    """Distinct places from 1, and how often each was drawn. The k-th commonest index has the weight (k + 5)^-skew."""

    def draw(size: int) -> Any:
        weights = (np.arange(size) + 5.0) ** -skew
        return random.permutation(size)[random.choice(size, draws, p=weights / weights.sum())]

    keys, counts = np.unique(np.ravel_multi_index([draw(size) for size in shape], shape), return_counts=True)
    # Without empty slices, which the peers treat in different ways.
    return [np.unique(index, return_inverse=True)[1] + 1 for index in np.unravel_index(keys, shape)], counts


def write_columns(path: Path, columns: list[Any], separator: str, header: str = "") -> None:
    line = separator.join(["%d"] * len(columns)) + "\n"
    path.write_text(header + line * len(columns[0]) % tuple(np.column_stack(columns).ravel().tolist()))


def sparse(shape: Shape, draws: int, skew: float = 1) -> Input:
    def write(session: Session, path: Path) -> None:
        indices, counts = draw_places(generator(session, path), shape, draws, skew)
        write_columns(path, [*indices, counts], " ")

    return Input(f"sparse-{spell(shape)}-{draws}-skew{skew}.tns", write)


def ratings(shape: Shape, draws: int, skew: float = 0.7) -> Input:
    def write(session: Session, path: Path) -> None:
        random = generator(session, path)
        places = draw_places(random, shape, draws, skew)[0]
        tastes = math.prod(random.normal(size=(size + 1, 4))[rows] for size, rows in zip(shape, places, strict=True))
        stars = np.clip(np.rint(random.normal(3.5 + 0.4 * np.sum(tastes, axis=1), 0.6)), 1, 5).astype(int)
        write_columns(path, [*places, stars], ",", "user,item,rating\n")

    return Input(f"ratings-{spell(shape)}-{draws}-skew{skew}.csv", write)


def khatri_rao(factors: Sequence[Any]) -> Any:
    return functools.reduce(lambda a, b: (a[:, None] * b[None]).reshape(-1, a.shape[1]), factors)


def full_tensor(factors: Sequence[Any]) -> Any:
    return (factors[0] @ khatri_rao(factors[1:]).T).reshape([len(factor) for factor in factors])


def dense(shape: Shape, precision: str = "f64", missing: float = 0) -> Input:
    """Non-negative, of rank 10 with noise."""

    def write(session: Session, path: Path) -> None:
        random = generator(session, path)
        tensor = full_tensor([random.random((size, 10)) ** 2 for size in shape])
        tensor = abs(random.normal(tensor, 0.1 * tensor.std()))
        tensor[random.random(shape) < missing] = np.nan
        np.save(path, tensor.astype(DTYPES[precision]))

    return Input(f"dense-{spell(shape)}-{precision}-missing{missing}.npy", write)


def stream(rows: int, columns: int, rank: int, precision: str = "f64", is_complex: bool = False) -> Input:
    def write(session: Session, path: Path) -> None:
        random = generator(session, path)
        basis = np.linalg.qr(random.normal(size=(columns, rank)))[0].T
        parts = random.normal(size=(2, rows, rank)).astype(DTYPES[precision]) @ basis.astype(DTYPES[precision])
        np.save(path, parts[0] + 1j * parts[1] if is_complex else parts[0])

    return Input(f"stream-{rows}x{columns}-rank{rank}-{precision}{'-complex' * is_complex}.npy", write)


def saved_as(data: Input, ending: str) -> Input:
    """By Python's libraries."""
    return Input(stem(data) + ending, lambda session, path: formats.write(path, formats.read(session.path(data))))


def alto_input(data: Input) -> Input:
    """Its binary format, which saves reading the text again. BLCO's is the same."""

    def write(session: Session, path: Path) -> None:
        run(session.polyad(COMMAND, "convert", session.path(data), path, "--to", "blco"))

    return Input(f"{stem(data)}.bin", write)


def planc_input(data: Input) -> Input:
    """The bare values, and the shape beside them. PLANC's first index is the fastest, so the modes turn round."""

    def write(session: Session, path: Path) -> None:
        tensor = np.load(session.path(data), mmap_mode="r")
        tensor.tofile(path)
        (session.inputs / f"{path.stem}.info").write_text(f"{tensor.ndim}\n{' '.join(map(str, tensor.T.shape))}\n")

    return Input(f"{stem(data)}.bin", write)


def first_tenth(data: Input) -> Input:
    def write(session: Session, path: Path) -> None:
        lines = session.path(data).read_bytes().count(b"\n")
        with session.path(data).open("rb") as source, path.open("wb") as target:
            target.writelines(itertools.islice(source, lines // 10))

    return Input(f"tenth-of-{data.name}", write)


def as_entries(data: Input) -> Input:
    """Ratings without their header and commas, as SPLATT needs them."""

    def write(session: Session, path: Path) -> None:
        path.write_bytes(session.path(data).read_bytes().split(b"\n", 1)[1].replace(b",", b" "))

    return Input(f"{stem(data)}.tns", write)
