"""Sliding QR, on one core, since the peers use no more."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import inputs
from .process import Words, run
from .records import CALL, COMMAND, ROUNDING, Check, Comparison, Records, Row, agree
from .session import Input, Job, Part, Session
from .targets import Target

WINDOWS_CHECKED = 3  # as many as bench/qr writes
ELEMENTS = 1 << 21  # of a stream

WINDOW = "Sliding QR: a window"


@dataclass(frozen=True)
class Sliding:
    columns: int
    window: int
    deficit: int = 0  # of the rank
    stride: int = 1
    precision: str = "f64"
    is_complex: bool = False
    words: Words = ()

    @property
    def data(self) -> Input:
        rank = self.columns - self.deficit
        return inputs.stream(ELEMENTS // self.columns, self.columns, rank, self.precision, self.is_complex)

    @property
    def options(self) -> Words:
        return ["--window", self.window, "--stride", self.stride, "--precision", self.precision, *self.words]


def pivoted(sliding: Sliding) -> Sliding:
    return replace(sliding, words=(*sliding.words, "--pivot"))


def best_blas_kernels() -> dict[str, str]:
    """An older OpenBLAS does not know a newer processor, and would leave LAPACK on narrow vectors."""
    return {"OPENBLAS_CORETYPE": "SkylakeX"} if "avx512vl" in Path("/proc/cpuinfo").read_text() else {}


def time_call(session: Session, sliding: Sliding, *more: object) -> Any:
    words = [session.path(sliding.data), *sliding.options, "--threads", 1, "--device", "cpu", *more]
    return run([session.program("qr"), *words], best_blas_kernels()).json()


def time_command(session: Session, sliding: Sliding, *more: object) -> float:
    words = session.solver(COMMAND, "qr", session.path(sliding.data), *sliding.options, "--threads", 1, *more)
    return min(float(r["seconds"]["solve"] / r["windows"]) for r in session.repeat(lambda: run(words).json()))


def check_factors(through: str, path: Path, sliding: Sliding, rows: Any) -> Records:
    """Against LAPACK's, for the same order of columns. Only the rows within the rank are unique."""
    results, rank = np.load(path), min(sliding.columns - sliding.deficit, sliding.window)
    expected = []
    for index, order in enumerate(results["perm"][:WINDOWS_CHECKED]):
        r = np.linalg.qr(rows[index * sliding.stride :][: sliding.window, order], mode="r")[:rank]
        expected.append(r * np.sign(r.diagonal().real)[:, None])
    found = results["R"][:WINDOWS_CHECKED, :rank]
    yield agree(f"the {through}'s R and LAPACK's", found, expected, ROUNDING[sliding.precision])
    if "--pivot" in sliding.words:
        yield Check(f"the {through}'s ranks", float(abs(results["rank"] - rank).max()), 0)


def first_rows(session: Session, data: Input, sliding: Sliding) -> Path:
    path = session.scratch / f"first-{data.name}"
    np.save(path, np.load(session.path(data), mmap_mode="r")[: sliding.window + WINDOWS_CHECKED * sliding.stride])
    return path


def compare(sliding: Sliding, table: str, session: Session) -> Records:
    outputs = {CALL: session.scratch / "call.npz", COMMAND: session.scratch / "command.npz"}
    call = time_call(session, sliding, "--output", outputs[CALL])
    yield Comparison(table, {CALL: call["seconds"], COMMAND: time_command(session, sliding)}, call["peers"])
    rows = first_rows(session, sliding.data, sliding)
    run(session.solver(COMMAND, "qr", rows, *sliding.options, "--output", outputs[COMMAND]))
    for through, path in outputs.items():
        yield from check_factors(through, path, sliding, np.load(rows))


def sides_of(sliding: Sliding) -> Input:
    return inputs.stream(ELEMENTS // sliding.columns, 1, 1)


def compare_solving(sliding: Sliding, session: Session) -> Records:
    outputs = {CALL: session.scratch / "call.npz", COMMAND: session.scratch / "command.npz"}
    rhs = ("--rhs", session.path(sides_of(sliding)))
    call = time_call(session, sliding, *rhs, "--output", outputs[CALL])
    ours = {CALL: call["seconds"], COMMAND: time_command(session, sliding, *rhs)}
    yield Comparison("QR, a window", ours, call["peers"])
    rows, sides = (first_rows(session, data, sliding) for data in (sliding.data, sides_of(sliding)))
    run(session.solver(COMMAND, "qr", rows, *sliding.options, "--rhs", sides, "--output", outputs[COMMAND]))
    expected = np.linalg.lstsq(np.load(rows)[: sliding.window], np.load(sides)[: sliding.window], rcond=None)[0]
    for through, path in outputs.items():
        found = np.load(path)["solution"][0].reshape(expected.shape)
        yield agree(f"the {through}'s solution and LAPACK's", found, expected, ROUNDING[sliding.precision])


TALK = Sliding(128, 512)
METHODS = "Sliding QR by method, beside the talk, at m = 512 and n = 128"
BLOCK_MEMORY = "Sliding QR: the working memory of pivoted `block`"
# The options, and the talk's time and memory.
TALK_METHODS = {
    "plain": ("plain", "1", "p"),
    "plain, pivoted, V1": ("plain --pivot --recompute-norms", "1.92", "p"),
    "plain, pivoted, V2": ("plain --pivot", "1.38", "p"),
    "block, pivoted, p = 23": ("block --pivot --shared 23", "0.18", "2.0"),
    "block, p = 23": ("block --shared 23", "", ""),
    "tree, p = 16": ("tree --shared 16", "", ""),
    "tree, pivoted": ("tree --pivot", "", ""),
    "tree": ("tree", "", ""),
    "gram": ("gram", "", ""),
}


def compare_methods(session: Session) -> Records:
    window_bytes = 8 * TALK.window * TALK.columns
    calls = {name: time_call(session, TALK, "--method", *row[0].split()) for name, row in TALK_METHODS.items()}
    for name, (_, talk_time, talk_memory) in TALK_METHODS.items():
        cells = {
            "Method": name,
            "A window, µs": 1e6 * calls[name]["seconds"],
            "Over plain": calls[name]["seconds"] / calls["plain"]["seconds"],
            "The talk's time": talk_time,
            "Latency, rows": calls[name]["latency"],
            "Working memory / mn": calls[name]["working_bytes"] / window_bytes,
            "The talk's memory": talk_memory,
        }
        yield Row(METHODS, cells)
    yield Comparison(BLOCK_MEMORY, {CALL: calls["block, pivoted, p = 23"]["working_bytes"]}, {"mn": window_bytes}, "B")


def job(name: str, sliding: Sliding, table: str = "QR, a window") -> Job:
    return Job(name, functools.partial(compare, sliding, table), [sliding.data])


def solving_job(name: str, sliding: Sliding) -> Job:
    return Job(name, functools.partial(compare_solving, sliding), [sliding.data, sides_of(sliding)])


WINDOWS = (384, 512, 640)
CASES = {
    f"m = {window}, rank {TALK.columns - deficit}{', pivoted' * len(words)}": Sliding(
        TALK.columns, window, deficit, words=words
    )
    for window in WINDOWS
    for deficit in (0, 13)
    for words in ((), ("--pivot",))
}
TARGETS = Part(
    "qr",
    [*(job(name, sliding, WINDOW) for name, sliding in CASES.items()), Job("m = 512", compare_methods, [TALK.data])],
    [
        Target("A window of QR at n = 128: 40× `geqrf` or `geqp3`", WINDOW, len(CASES), ("LAPACK",), times=40),
        Target("A window of QR at n = 128: 2× qrupdate", WINDOW, len(WINDOWS), ("qrupdate",), times=2),
        Target("The working memory of `block`: at most 2 mn", BLOCK_MEMORY, 1, most=2),
    ],
)

BASE = Sliding(32, 128)
UNTUNED = Part(
    "vary-qr",
    [
        job("base", BASE),
        *(job(f"n = {n}, m = {m}", Sliding(n, m)) for n, m in ((2, 16), (4, 64), (8, 32), (8, 256), (50, 60))),
        job("n = 256, m = 1024", Sliding(256, 1024)),
        job("m = 16, fewer than n", replace(BASE, window=16)),
        job("f32", replace(BASE, precision="f32")),
        job("complex", replace(BASE, is_complex=True)),
        job("complex f32", replace(BASE, is_complex=True, precision="f32")),
        job("complex, n = 8, m = 32", Sliding(8, 32, is_complex=True)),
        job("complex, n = 128, m = 512", replace(TALK, is_complex=True)),
        job("pivoted", pivoted(BASE)),
        job("pivoted, deficient", pivoted(replace(BASE, deficit=3))),
        job("pivoted, n = 8, m = 32", pivoted(Sliding(8, 32))),
        *(job(f"stride {stride}", replace(BASE, stride=stride)) for stride in (16, 128)),
        job("pivoted, stride 128", pivoted(replace(BASE, stride=128))),
        job("a latency of 3 rows", replace(BASE, words=("--latency", 3))),
        solving_job("--rhs", BASE),
        solving_job("--rhs, deficient", replace(BASE, deficit=3)),
    ],
)
