"""The checks and targets that need a GPU. With `--gpu opencl` and PoCL, those for any device run on the processor."""

import functools
import itertools
import shutil
from dataclasses import replace
from typing import Any

import numpy as np

from . import als, cp, dense, inputs, qr
from .cp_peers import Problem
from .process import ProgramError, Run, Words, fastest_iteration, run
from .records import CALL, COMMAND, ROUNDING, Comparison, Note, Records, Row, agree, holds
from .session import Input, Job, Part, Session
from .targets import Target

PREFIX = "On the GPU. "
SCHEDULES = ("baseline", "reuse", "split")
INVERSES = ("lu", "cholesky")
RANK = 32
BLCO_ATTEMPTS = 3
DENSE_ITERATIONS = 1000

CHAIN = PREFIX + "A kernel in a chain of tiny ones"
SPARSE = PREFIX + "Sparse CP: an iteration"
CHOICE = PREFIX + "Sparse CP: the chosen schedule against the best"
DENSE = PREFIX + "Dense CP: an iteration"
AGAINST_CPU = PREFIX + "CP against the CPU: an iteration"
WINDOW = PREFIX + qr.WINDOW

SMALL = Problem(inputs.sparse((180, 24, 1100, 1700), 60_000), 10)


def succeeds(session: Session, command: Words) -> bool:
    try:
        run(command)
    except ProgramError as error:
        session.notes.append(Note(str(error)))
        return False
    return True


def check_codelets(session: Session) -> Records:
    yield holds("every codelet and plain loops", succeeds(session, [session.build / "polyad", "devices", "--check"]))


def check_with_sanitizer(session: Session) -> Records:
    if not shutil.which("compute-sanitizer"):
        yield Note("compute-sanitizer is not on PATH")
        return
    fit = cp.command(session, replace(SMALL, device="cuda"), "--iters", 5)
    jobs: dict[str, tuple[str, Words]] = {
        "devices --check": ("memcheck", [session.build / "polyad", "devices", "--check"]),
        "streamed CP": ("memcheck", [*fit, "--gpu-memory", 2]),
    }
    for tool in ("memcheck", "racecheck", "synccheck", "initcheck"):
        jobs[f"CP by {tool}"] = (tool, [*fit, "--schedule", "split"])
    # StarPU provokes harmless API errors, as when it asks about peers.
    sanitizer = ["compute-sanitizer", "--error-exitcode", 9, "--report-api-errors", "no", "--tool"]
    for name, (tool, command) in jobs.items():
        yield holds(f"compute-sanitizer finds nothing in {name}", succeeds(session, [*sanitizer, tool, *command]))


def model_values(session: Session, problem: Problem, *words: object) -> Any:
    model, values = session.scratch / "model.npz", session.scratch / "values.bin"
    run(cp.command(session, problem, "--output", model, *words))
    run(session.polyad(CALL, "predict", model, session.path(problem.data), "--output", values))
    return np.fromfile(values)


def check_iterates(session: Session) -> Records:
    large_rank = 100  # enough for cuSOLVER to take the inverse
    cases = [
        *itertools.product([SMALL.rank], SCHEDULES, INVERSES, [session.gpu, "all"]),
        *itertools.product([large_rank], ["auto"], INVERSES, [session.gpu]),
    ]
    expected = {rank: model_values(session, replace(SMALL, rank=rank)) for rank in (SMALL.rank, large_rank)}
    for rank, schedule, inverse, device in cases:
        # Left to go by cost, StarPU would give all of a small problem to one side.
        words = ["--schedule", schedule, "--inverse", inverse, *(["--scheduler", "random"] if device == "all" else [])]
        found = model_values(session, replace(SMALL, rank=rank, device=device), *words)
        what = f"the models of the CPU and of {device}, at rank {rank} with {schedule} and {inverse}"
        yield agree(what, found, expected[rank], ROUNDING["f64"])


def time_chain(session: Session) -> Records:
    result = run([session.program("chain"), "--threads", 1, "--device", session.gpu]).json()
    kernels, chain, single = result["kernels"], result["seconds"]["chain"], result["seconds"]["single"]
    yield Comparison(CHAIN, {CALL: chain / kernels}, {}, case="with the task and the stop test")
    yield Comparison(CHAIN, {CALL: (chain - single) / (kernels - 1)}, {}, case="without")


def time_blco(session: Session, data: Input) -> float:
    """Its fastest iteration. It sometimes crashes, so it gets several tries."""
    command = ["blco", "-i", session.path(data), "-k", 10, "-r", RANK, "-m", cp.ITERATIONS, "-e", 0]
    for _ in range(BLCO_ATTEMPTS):
        try:
            return min(run(command).numbers(r"--> Iter .* time = ([\d.]+),"))
        except ProgramError:
            continue
    raise ProgramError("BLCO always failed")


def schedule_row(data: Input, schedule: str, result: Run) -> Row:
    report, milliseconds = result.json(), 1e3 * fastest_iteration(result)
    seconds, steps = report["seconds"], {"MTTKRP": "mttkrp", "GEMM": "gemm", "Inverse": "inverse"}
    cells = {
        "Input": inputs.stem(data),
        "α": report["alpha"],
        "Schedule": f"auto: {report['schedule']}, {report['inverse']}" if schedule == "auto" else schedule,
        "To the first iteration, s": seconds["to_first_iteration"],
        "Iteration, ms": milliseconds,
    }
    cells |= {f"{name}, ms": milliseconds * seconds[step] / seconds["iterate"] for name, step in steps.items()}
    return Row(PREFIX + "Sparse CP by schedule", cells)


def compare_sparse(data: Input, session: Session) -> Records:
    problem, seconds = Problem(data, RANK, device=session.gpu), {}
    on_cpu = run(cp.command(session, replace(problem, device="cpu")))
    for schedule in (*SCHEDULES, "auto"):
        words = cp.command(session, problem, "--schedule", schedule)
        result = min(session.repeat(functools.partial(run, words)), key=fastest_iteration)
        seconds[schedule] = fastest_iteration(result)
        yield schedule_row(data, schedule, result)
        yield cp.same_fit(f"the fit of the CPU and of {schedule}", result, on_cpu, problem)
    ours = {COMMAND: seconds["auto"]}
    yield Comparison(SPARSE, ours, session.ask({"BLCO": lambda: time_blco(session, data)}))
    yield Comparison(CHOICE, ours, {"the best": min(seconds.values())})
    yield Comparison(AGAINST_CPU, ours, {"the CPU": fastest_iteration(on_cpu)})


def compare_dense(data: Input, rank: int, session: Session) -> Records:
    """From a short and a long run, so that the upload and the capture are left out, as for the peers."""
    problem = Problem(data, rank, 20, device="cuda")
    short, long = (run(cp.command(session, problem, "--iters", cp.ITERATIONS + n)) for n in (0, DENSE_ITERATIONS))
    ours = {COMMAND: (long.json()["seconds"]["iterate"] - short.json()["seconds"]["iterate"]) / DENSE_ITERATIONS}
    on_cpu = run(cp.command(session, replace(problem, device="cpu")))
    peers = cp.time_peers(session, problem, TORCH_PEERS)
    yield Comparison(DENSE, ours, cp.iterations_of(peers))
    yield Comparison(AGAINST_CPU, ours, {"the CPU": cp.iteration(on_cpu)})
    yield cp.same_fit("the fit of the CPU and of the GPU", short, on_cpu, problem)
    yield from cp.check_from_starts(session, problem, short.json()["shape"], peers)


def compare_qr(sliding: qr.Sliding, session: Session) -> Records:
    words = [*sliding.options, "--device", "cuda"]
    result = run([session.program("qr_cuda"), session.path(sliding.data), *words]).json()
    yield Comparison(WINDOW, {CALL: result["seconds"]}, result["peers"])
    rows, output = qr.first_rows(session, sliding.data, sliding), session.scratch / "command.npz"
    run(session.solver(COMMAND, "qr", rows, *words, "--output", output))
    yield from qr.check_factors(COMMAND, output, sliding, np.load(rows))


CHECKS = Part(
    "gpu-checks",
    [Job("codelets", check_codelets), Job("iterates", check_iterates, [SMALL.data]), Job("50 kernels", time_chain)],
    [Target("On a GPU, a kernel in a chain: at most 2 µs", CHAIN, 2, most=2e-6)],
)
ANY_GPU = Part(
    "gpu-speed",
    [
        *(Job(name, functools.partial(compare_sparse, data), [data]) for name, data in inputs.SPARSE.items()),
        Job("ml10m-like", lambda session: als.compare_variants(session.gpu, session, PREFIX), [inputs.ML10M]),
    ],
    [
        Target("On a GPU, sparse CP: 3× BLCO in the mean, and always 1.5×", SPARSE, len(inputs.SPARSE), (), 1.5, 3),
        Target("On a GPU, the chosen schedule: at most 1.05 of the best", CHOICE, len(inputs.SPARSE), most=1.05),
        Target("On a GPU, explicit ALS: 21× the baseline variant", PREFIX + als.BASELINE, 1, times=21),
        Target("On a GPU, the chosen variant: at most 1.1 of the best", PREFIX + als.CHOICE, 1, most=1.1),
    ],
)

TORCH_PEERS = ("PyTorch: TensorLy", "PyTorch: graph")
DENSE_JOBS = [
    Job(f"{name}, rank {rank}", functools.partial(compare_dense, data, rank), [data])
    for name, data in inputs.DENSE.items()
    for rank in dense.RANKS
]
CUDA = Part(
    "cuda",
    [
        Job("sanitizer", check_with_sanitizer, [SMALL.data]),
        *DENSE_JOBS,
        *(
            als.job(
                f"ml10m-like, {rank} factors", als.Training(inputs.ML10M, rank, device="cuda"), PREFIX + als.IMPLICIT
            )
            for rank in als.RANKS
        ),
        *(Job(name, functools.partial(compare_qr, sliding), [sliding.data]) for name, sliding in qr.CASES.items()),
    ],
    [
        Target("On a GPU, dense CP: 5× TensorLy", DENSE, len(DENSE_JOBS), TORCH_PEERS[:1], times=5),
        Target("On a GPU, dense CP: 1.5× a PyTorch graph", DENSE, len(DENSE_JOBS), TORCH_PEERS[1:], times=1.5),
        Target("On a GPU, ALS: 10× `implicit`", PREFIX + als.IMPLICIT, len(als.RANKS), times=10),
        Target("On a GPU, a window of QR: 50× `geqrfBatched`", WINDOW, len(qr.CASES), times=50),
    ],
)
