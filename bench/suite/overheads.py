"""What the runtime itself costs: replaying, starting, warm calls, a user's graph, and tracing."""

import functools
import json
import re
import sys
from pathlib import Path
from typing import Any

from . import als, cp, inputs
from .cp_peers import Problem
from .process import Words, run, run_for_memory
from .records import CALL, COMMAND, Check, Comparison, Records, Row
from .session import Input, Job, Part, Session
from .targets import Target

START_REPEATS = 9

REPLAY = "Replaying 1,000 tiny nodes"
START = "A whole command on ten entries"
WARM = "A warm plan on a 20 × 20 × 20 tensor at rank 4: an iteration"
COLD = "The same through `polyad_cp`, which makes its plan in each call"
CHOLESKY = "A tiled Cholesky, with the making of its graph"
TRACED = "Sparse CP with a trace: an iteration"

TEN_ENTRIES = inputs.sparse((3, 4, 5), 10, skew=0)


def time_replay(session: Session) -> Records:
    direct, blocking, _ = (1e-6 * float(row["µs"]) for row in run([session.program("replay")]).table())
    yield Comparison(REPLAY, {CALL: blocking}, {"StarPU": direct})


def time_warm_calls(session: Session) -> Records:
    for row in run([session.program("warm_cp")]).table():
        case = f"noise: {row['noise']}, iterations in a call: {row['iterations a call']}"
        yield Comparison(WARM, {CALL: 1e-6 * float(row["polyad_cp_plan_run"])}, {}, case=case)
        yield Comparison(COLD, {CALL: 1e-6 * float(row["polyad_cp"])}, {}, case=case)


def time_cholesky(session: Session) -> Records:
    """The program checks each factor."""
    for row in run([session.program("cholesky"), session.threads]).table():
        ours, theirs = (1e-3 * float(row[f"{name}, ms"]) for name in ("polyad", "StarPU"))
        yield Comparison(CHOLESKY, {CALL: ours}, {"StarPU": theirs}, case=f"{row['size']} in tiles of {row['tile']}")


def least_seconds(command: Words) -> float:
    return min(run(command).seconds for _ in range(START_REPEATS))


def whole_command(session: Session, verb: str, data: Input, *words: object) -> dict[str, float]:
    """With the default options."""
    return {COMMAND: least_seconds([session.build / "polyad", verb, session.path(data), *words, "--quiet"])}


def time_ten_entries(session: Session) -> Records:
    yield Comparison(START, whole_command(session, "cp", TEN_ENTRIES, "--rank", 2), {})


def compare_start(verb: str, data: Input, words: Words, session: Session) -> Records:
    """No Python peer can be faster than loading NumPy, and ALTO takes a second to start."""
    path = session.path(data)
    if path.suffix == ".tns":
        peers = {"SPLATT": ["splatt", "cpd", path, "-r", 2, "--nowrite"]}
    else:
        peers = {"NumPy: import": [sys.executable, "-c", "import numpy"]}
    theirs = session.ask({name: functools.partial(least_seconds, command) for name, command in peers.items()})
    yield Comparison("Start-up", whole_command(session, verb, data, *words), theirs)


def worker_spans(trace: Path) -> list[Any]:
    events = json.loads(trace.read_text())["traceEvents"]
    workers = {e["tid"] for e in events if e["name"] == "thread_name" and e["args"]["name"].startswith("cpu")}
    return [event for event in events if event["ph"] == "X" and event["tid"] in workers]


def check_spans(session: Session, problem: Problem) -> Check:
    """Against StarPU's own profiling, which times each task from outside."""
    trace, statistics = session.scratch / "trace.json", session.scratch / "workers.txt"
    variables = {"STARPU_PROFILING": 1, "STARPU_WORKER_STATS": 1, "STARPU_WORKER_STATS_FILE": statistics}
    run(cp.command(session, problem, "--trace", trace), variables)
    busy = 1e3 * float(re.findall(r"Global time split: .*? executing: ([\d.]+) ms", statistics.read_text())[-1])
    spans = sum(span["dur"] for span in worker_spans(trace))
    return Check("the spans and the time that StarPU's workers were busy", abs(spans / busy - 1), 0.02)


def time_tracing(data: Input, session: Session) -> Records:
    problem, page = Problem(data, 32), session.scratch / "trace.html"
    plain, traced = session.pair(
        lambda: run_for_memory(cp.command(session, problem)),
        lambda: run_for_memory(cp.command(session, problem, "--trace", page)),
        cp.iteration,
    )
    yield Comparison(TRACED, {COMMAND: cp.iteration(traced)}, {"untraced": cp.iteration(plain)})
    cells: dict[str, str | float] = {
        "Input": inputs.stem(data),
        "Command with the page / untraced": traced.seconds / plain.seconds,
        "More memory, MB": (traced.peak_bytes - plain.peak_bytes) / 1e6,
        "Page, MB": page.stat().st_size / 1e6,
    }
    yield Row("What else a trace costs", cells)
    yield check_spans(session, problem)


def start_job(verb: str, data: Input, *words: object) -> Job:
    return Job(f"polyad {verb}", functools.partial(compare_start, verb, data, words), [data])


TRACED_INPUTS = [inputs.SPARSE[f"{name}-like"] for name in ("uber", "nips", "chicago")]
TARGETS = Part(
    "overheads",
    [
        Job("polyad_plan_run", time_replay),
        Job("polyad cp", time_ten_entries, [TEN_ENTRIES]),
        Job("waves", time_warm_calls),
        Job("Cholesky", time_cholesky),
        *(Job(inputs.stem(data), functools.partial(time_tracing, data), [data]) for data in TRACED_INPUTS),
    ],
    [
        Target("Replaying tiny nodes: 5× submitting them to StarPU", REPLAY, 1, times=5),
        Target("`polyad cp` on ten entries: under 0.2 s", START, 1, most=0.2),
        Target("An iteration of a warm plan: under 30 µs", WARM, 6, most=30e-6),
        Target("A tiled Cholesky: no slower than directly on StarPU", CHOLESKY, 8, times=1),
        Target("A traced iteration: at most 1.03 of an untraced one", TRACED, len(TRACED_INPUTS), most=1.03),
    ],
)
UNTUNED = Part(
    "vary-start",
    [
        start_job("cp", TEN_ENTRIES, "--rank", 2),
        start_job("nmf", inputs.dense((5, 4)), "--rank", 2),
        start_job("als", als.TINY, "--rank", 2),
        start_job("qr", inputs.stream(10, 2, 2), "--window", 4),
    ],
)
