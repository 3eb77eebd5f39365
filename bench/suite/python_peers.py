"""The Python libraries that fit CP models. Each function iterates from a start until its stopwatch ends it."""

import contextlib
import io
import math
import re
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from .formats import library
from .inputs import full_tensor, khatri_rao
from .process import Step, Stop, Trace

ENDLESS = 10**9
NEVER = 1e-300  # a tolerance of 0 would turn off the errors


class FinishedError(Exception):
    pass


class Stopwatch(io.StringIO):
    """Also takes the errors that a library prints, where it has no callback."""

    def __init__(self, stop: Stop) -> None:
        super().__init__()
        self.stop = stop
        self.trace: Trace = []
        self.reset()

    def reset(self) -> None:
        self.began = time.perf_counter()

    def lap(self, error: Callable[[], float]) -> None:
        """Computing the error is not on the clock."""
        seconds = time.perf_counter() - self.began
        self.trace.append(Step(seconds, error()))
        if self.stop(self.trace):
            raise FinishedError
        self.began = time.perf_counter() - seconds

    def write(self, text: str) -> int:
        if error := re.search(r"reconstr[ua]ction error(?:: |=)([\d.e+-]+)", text):
            self.lap(lambda: float(error[1]))
        elif fit := re.search(r"Iter \d+: f = (\S+)", text):
            self.lap(lambda: 1 - float(fit[1]))
        return len(text)


Solver = Callable[[Any, list[Any], Stopwatch], None]


def random_start(tensor: Any, rank: int, seed: int) -> list[Any]:
    """Its model has the data's mean, without which the first update of HALS would zero most columns."""
    random, total = np.random.default_rng(seed), np.nansum(tensor) if isinstance(tensor, np.ndarray) else tensor.sum()
    scale = 2 * (total / math.prod(tensor.shape) / rank) ** (1 / tensor.ndim)
    return [(scale * random.random((size, rank))).astype(tensor.dtype) for size in tensor.shape]


def trace_of(solver: Solver, tensor: Any, start: list[Any], stop: Stop) -> Trace:
    watch = Stopwatch(stop)
    with contextlib.redirect_stdout(watch), contextlib.suppress(FinishedError):
        solver(tensor, [factor.copy() for factor in start], watch)
    return watch.trace


def relative_error(tensor: Any, factors: list[Any]) -> float:
    """In f64, over the values that are not missing."""
    if not isinstance(tensor, np.ndarray):
        squares = np.vdot(tensor.data, tensor.data)
    elif math.isnan(squares := np.vdot(wide := tensor.astype(float, copy=False), wide)):
        return math.sqrt(np.nansum((tensor - full_tensor(factors)) ** 2) / np.nansum(tensor**2))
    factors = [factor.astype(float) for factor in factors]
    inner = np.vdot(tensor.reshape(len(factors[0]), -1) @ khatri_rao(factors[1:]), factors[0])
    return math.sqrt(abs(squares - 2 * inner + np.sum(math.prod(factor.T @ factor for factor in factors))) / squares)


def tensorly(function: str) -> Solver:
    def solve(tensor: Any, start: list[Any], watch: Stopwatch) -> None:
        decompose = getattr(library("tensorly.decomposition"), function)
        watch.reset()
        decompose(tensor, start[0].shape[1], ENDLESS, init=(None, start), tol=NEVER, verbose=True)

    return solve


def tensorly_missing(tensor: Any, start: list[Any], watch: Stopwatch) -> None:
    def on_iteration(model: Any, _: Any) -> None:
        watch.lap(lambda: relative_error(tensor, model.factors))

    parafac = library("tensorly.decomposition").parafac
    mask, filled = np.isfinite(tensor).astype(tensor.dtype), np.nan_to_num(tensor, nan=np.nanmean(tensor))
    watch.reset()
    parafac(filled, start[0].shape[1], ENDLESS, init=(None, start), tol=NEVER, mask=mask, callback=on_iteration)


def pyttb(tensor: Any, start: list[Any], watch: Stopwatch) -> None:
    toolbox = library("pyttb")
    if isinstance(tensor, np.ndarray):
        data = toolbox.tensor(tensor)
    else:
        data = toolbox.sptensor(np.column_stack(tensor.coords), tensor.data[:, None], tensor.shape)
    watch.reset()
    toolbox.cp_als(data, start[0].shape[1], stoptol=0, maxiters=ENDLESS, init=toolbox.ktensor(start))


def scipy_matrix(matrix: Any, start: list[Any], watch: Stopwatch) -> None:
    """The textbook's ALS, which for a matrix is two products and two solves."""
    sides = [matrix, matrix.T] if isinstance(matrix, np.ndarray) else [matrix.tocsr(), matrix.T.tocsr()]
    watch.reset()
    while True:
        for mode, side in enumerate(sides):
            other = start[1 - mode]
            start[mode] = side @ other @ np.linalg.inv(other.T @ other)
        watch.lap(lambda: relative_error(sides[0], start))


def scikit_learn(function: str, own_start: bool = False) -> Solver:
    """The steps of NMF.fit, without its checks of the input."""

    def solve(matrix: Any, start: list[Any], watch: Stopwatch) -> None:
        nmf = library("sklearn.decomposition._nmf")
        library("sklearn").set_config(assume_finite=True)
        matrix = matrix if isinstance(matrix, np.ndarray) else matrix.tocsr()
        watch.reset()
        sides = [*nmf._initialize_nmf(matrix, start[0].shape[1])] if own_start else [start[0], start[1].T]
        while True:
            sides[:] = getattr(nmf, function)(matrix, *sides, tol=0, max_iter=1)[:2]
            watch.lap(lambda: relative_error(matrix, [sides[0], sides[1].T]))

    return solve


def tensorly_cuda(tensor: Any, start: list[Any], watch: Stopwatch) -> None:
    tensor, *start = (library("torch").from_numpy(array).cuda() for array in (tensor, *start))
    with library("tensorly").backend_context("pytorch"):
        library("tensorly.decomposition").parafac(
            tensor, start[0].shape[1], ENDLESS, init=(None, start), tol=NEVER, callback=lap_after_start(watch)
        )


def lap_after_start(watch: Stopwatch) -> Callable[[Any, Any], None]:
    """TensorLy also calls back with the start."""
    errors = []

    def on_iteration(_: Any, error: Any) -> None:
        errors.append(float(error))  # waits for the GPU
        if len(errors) > 1:
            watch.lap(lambda: errors[-1])

    return on_iteration


def tree_sweep(torch: Any, tensor: Any, factors: list[Any]) -> Callable[[], Any]:
    """A sweep of ALS in place, by two GEMMs over the tensor. It returns the relative error."""
    shape, modes, rank = tuple(tensor.shape), range(len(factors)), factors[0].shape[1]
    split = min(modes[1:], key=lambda n: math.prod(shape[:n]) + math.prod(shape[n:]))
    matrix = tensor.reshape(math.prod(shape[:split]), -1)
    grams = [factor.T @ factor for factor in factors]
    squares = (tensor * tensor).sum()

    def product(some: range) -> Any:
        return khatri_rao([factors[n] for n in some])

    def update(n: int, partial: Any, side: range) -> Any:
        before, after = range(side.start, n), range(n + 1, side.stop)
        if after:
            partial = (partial.reshape(-1, math.prod(shape[n + 1 : side.stop]), rank) * product(after)).sum(1)
        if before:
            partial = (partial.reshape(-1, shape[n], rank) * product(before)[:, None, :]).sum(0)
        lower = torch.linalg.cholesky_ex(math.prod(grams[m] for m in modes if m != n))[0]
        halfway = torch.linalg.solve_triangular(lower, partial.T, upper=False)
        factors[n][:] = torch.linalg.solve_triangular(lower.T, halfway, upper=True).T
        grams[n][:] = factors[n].T @ factors[n]
        return partial

    def sweep() -> Any:
        for side, other, unfolded in (modes[:split], modes[split:], matrix), (modes[split:], modes[:split], matrix.T):
            partial = unfolded @ product(other)
            for n in side:
                mttkrp = update(n, partial, side)
        model: Any = math.prod(grams)
        return (abs(squares - 2 * (mttkrp * factors[-1]).sum() + model.sum()) / squares) ** 0.5

    return sweep


def torch_graph(tensor: Any, start: list[Any], watch: Stopwatch) -> None:
    """A dimension tree, replayed as a CUDA graph."""
    torch = library("torch")
    sweep = tree_sweep(torch, torch.from_numpy(tensor).cuda(), [torch.from_numpy(factor).cuda() for factor in start])
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        watch.lap(sweep().item)  # the libraries allocate on their first call, which a capture forbids
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        error = sweep()
    while True:
        graph.replay()
        torch.cuda.synchronize()
        watch.lap(error.item)
