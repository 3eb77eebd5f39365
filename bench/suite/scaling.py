"""More workers against one."""

import functools
from collections.abc import Callable

from . import als, cp, inputs, qr
from .cp_peers import Problem
from .process import Run, Words, fastest_iteration, run
from .records import COMMAND, Comparison, Records, Row
from .session import Input, Job, Part, Session
from .targets import Target

RANK = 32
WORKERS = "Sparse CP at rank 32: two workers against one"


def compare_workers(data: Input, session: Session) -> Records:
    problem = Problem(data, RANK)

    def on(threads: int) -> Run:
        return run(cp.command(session, problem, "--iters", 4, "--threads", threads))

    one, two = session.pair(lambda: on(1), lambda: on(2), fastest_iteration)
    yield Comparison(WORKERS, {COMMAND: fastest_iteration(two)}, {"one worker": fastest_iteration(one)})
    yield cp.same_fit("the fit of one worker and of two", one, two, problem)


def measure_cores(name: str, command: Callable[[Session], Words], key: str, session: Session) -> Records:
    def seconds(threads: int) -> float:
        words = [*command(session), "--threads", threads]
        return float(min(session.repeat(lambda: run(words).json()["seconds"][key])))

    counts = sorted({session.threads, *(2**doublings for doublings in range(session.threads.bit_length()))})
    times = [seconds(threads) for threads in counts]
    yield Row("Speed-up by cores", {"Job": name} | {str(n): times[0] / t for n, t in zip(counts, times, strict=True)})


def cores_job(name: str, data: Input, command: Callable[[Session], Words], key: str = "iterate") -> Job:
    return Job(name, functools.partial(measure_cores, name, command, key), [data])


def cp_job(data: Input) -> Job:
    return cores_job(f"CP on {inputs.stem(data)}", data, lambda session: cp.command(session, Problem(data, RANK)))


def qr_command(session: Session) -> Words:
    return session.solver(COMMAND, "qr", session.path(qr.TALK.data), *qr.TALK.options)


TARGETS = Part(
    "workers",
    [Job(name, functools.partial(compare_workers, data), [data]) for name, data in inputs.SPARSE.items()],
    [Target("Two workers: 1.8× one", WORKERS, len(inputs.SPARSE), times=1.8)],
)
CORES = Part(
    "cores",
    [
        *map(cp_job, [*inputs.SPARSE.values(), *inputs.DENSE.values()]),
        cores_job("ALS on ml10m-like", inputs.ML10M, lambda s: als.command(s, als.Training(inputs.ML10M, 64))),
        cores_job("QR at n = 128", qr.TALK.data, qr_command, "solve"),
    ],
)
