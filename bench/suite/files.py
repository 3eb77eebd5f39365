"""Reading text, and `convert`."""

import functools
import os
from pathlib import Path

import pandas

from . import als, formats, inputs
from .process import Run, run, run_for_memory
from .records import CALL, COMMAND, Comparison, Records, agree
from .session import Input, Job, Part, Session
from .targets import Target

READING = "Reading text"
GROWTH = "Reading text: a file against its first tenth"

# pandas's parser is not exact.
PARSING = 1e-13


def is_ratings(data: Input) -> bool:
    return data.name.endswith(".csv")


def as_splatt_needs(data: Input) -> Input:
    return inputs.as_entries(data) if is_ratings(data) else data


def reading(result: Run) -> float:
    return float(result.json()["seconds"]["read"])


def read_by_call(session: Session, data: Input) -> Run:
    words = session.polyad(CALL, "read-ratings" if is_ratings(data) else "read-tensor", session.path(data))
    return min(session.repeat(lambda: run_for_memory(words)), key=reading)


def compare_reading(data: Input, table: str, session: Session) -> Records:
    """The peers read the ids of ratings as integers, where polyad numbers any text."""
    path, verb, rank = session.path(data), *(("als", 0) if is_ratings(data) else ("cp", 1))
    words = session.solver(COMMAND, verb, path, "--rank", rank, "--iters", 0)
    runs = {CALL: read_by_call(session, data), COMMAND: min(session.repeat(lambda: run(words)), key=reading)}

    def splatt() -> float:
        """`stats` only reads the file, and prints its shape."""
        words = ["splatt", "stats", session.path(as_splatt_needs(data))]
        return min(session.repeat(lambda: run(words, {"OMP_NUM_THREADS": session.threads}).seconds))

    read_csv, settings = pandas.read_csv, {} if is_ratings(data) else {"sep": " ", "header": None}
    seconds, lines = session.time(lambda: read_csv(path, **settings))
    ours = {through: reading(result) for through, result in runs.items()}
    yield Comparison(table, ours, {"pandas": seconds} | session.ask({"SPLATT": splatt}))
    yield agree("the sum of the values and pandas's", runs[CALL].json()["sum"], lines.iloc[:, -1].sum(), PARSING)
    yield agree("the count of entries and pandas's", runs[COMMAND].json()["entries"], len(lines), 0)


def measure_growth(data: Input, session: Session) -> Records:
    tenth, whole = (read_by_call(session, each) for each in (inputs.first_tenth(data), data))
    yield Comparison(GROWTH, {CALL: reading(whole)}, {"a tenth": reading(tenth)}, case="time")
    yield Comparison(GROWTH, {CALL: whole.peak_bytes}, {"a tenth": tenth.peak_bytes}, "B", "memory")


def flush(path: Path) -> None:
    """polyad waits until its file is on the disk, so its peer does too."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def compare_converting(data: Input, ending: str, session: Session) -> Records:
    source = session.path(data)
    targets = {name: session.scratch / f"{stem}{ending}" for name, stem in ((CALL, "call"), (COMMAND, "command"))}
    words = {through: session.polyad(through, "convert", source, target) for through, target in targets.items()}
    ours = {
        CALL: min(session.repeat(lambda: run(words[CALL]).json()["seconds"])),
        COMMAND: min(session.repeat(lambda: run(words[COMMAND]).seconds)),
    }

    def in_python() -> None:
        formats.write(session.scratch / f"peer{ending}", formats.read(source))
        flush(session.scratch / f"peer{ending}")

    peer = "pandas" if {source.suffix, ending} & {".tns", ".gz", ".csv"} else "SciPy"
    expected = formats.as_array(formats.read(source))
    yield Comparison("Convert", ours, {peer: session.time(in_python)[0]})
    for through, target in targets.items():
        found = formats.as_array(formats.read(target))
        yield agree(f"the {through}'s file and its source, as {peer} reads them", found, expected, PARSING)


def reading_job(name: str, data: Input, table: str = "Read") -> Job:
    return Job(name, functools.partial(compare_reading, data, table), [data, as_splatt_needs(data)])


def converting_job(data: Input, start: str, ending: str) -> Job:
    source = inputs.saved_as(data, start)
    name = f"{data.name.split('-')[0]} {start} to {ending}"
    return Job(name, functools.partial(compare_converting, source, ending), [data, source])


LARGE = [*(inputs.SPARSE[f"{name}-like"] for name in ("uber", "nips", "enron")), inputs.ML10M]
TARGETS = Part(
    "reading",
    [
        *(reading_job(inputs.stem(data), data, READING) for data in LARGE),
        *(
            Job(f"growth of {inputs.stem(data)}", functools.partial(measure_growth, data), [inputs.first_tenth(data)])
            for data in LARGE
        ),
    ],
    [
        Target("Reading text: 3× SPLATT", READING, len(LARGE), ("SPLATT",), times=3),
        Target("Reading text: 2× `pandas.read_csv`", READING, len(LARGE), ("pandas",), times=2),
        Target("Reading ten times as much: at most 11 times the time and memory", GROWTH, 2 * len(LARGE), most=11),
    ],
)

SPARSE = inputs.sparse((20000, 10000), 500_000)
DENSE = inputs.dense((1000, 400))
LARGE_DENSE = inputs.dense((320, 280, 60))
UNTUNED = Part(
    "vary-files",
    [
        reading_job("a sparse matrix", SPARSE),
        reading_job("ratings", als.BASE.data),
        reading_job("ten times the ratings", als.TEN_TIMES),
        *(converting_job(SPARSE, start, ".npz") for start in (".tns", ".tns.gz", ".mtx")),
        *(converting_job(SPARSE, ".npz", ending) for ending in (".tns", ".mtx")),
        *(converting_job(DENSE, ".npy", ending) for ending in (".csv", ".mtx")),
        *(converting_job(DENSE, start, ".npy") for start in (".csv", ".mtx")),
        converting_job(LARGE_DENSE, ".npy", ".mat"),
        converting_job(LARGE_DENSE, ".mat", ".npy"),
    ],
)
