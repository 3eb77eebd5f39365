#!/usr/bin/env python3
"""Runs a Python peer for dense_cp.py, until it is stopped. It prints its seconds and error as PLANC does."""

import argparse
import contextlib
import io
import math
import re
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

ENDLESS = 10**9


def report(seconds: float, error: float) -> None:
    print(f"time::{seconds:.6f}::relative_error::{error:.10g}", file=sys.__stdout__, flush=True)


class Stopwatch(io.StringIO):
    """Reports the errors that TensorLy prints, as its non-negative solver has no callback."""

    def __init__(self) -> None:
        super().__init__()
        self.start = time.perf_counter()

    def write(self, text: str) -> int:
        if found := re.search(r"reconstruction error(?:: |=)([\d.e+-]+)", text):
            report(time.perf_counter() - self.start, float(found[1]))
        return len(text)


def tensorly_hals(tensor: Any, rank: int, seed: int) -> None:
    from tensorly.decomposition import non_negative_parafac_hals

    with contextlib.redirect_stdout(Stopwatch()):
        non_negative_parafac_hals(tensor, rank, ENDLESS, init="random", tol=1e-300, random_state=seed, verbose=True)


def scikit_learn(matrix: Any, rank: int, seed: int) -> None:
    """The two steps of NMF.fit with its defaults. Its input checks and our errors are not on the clock."""
    from sklearn import set_config
    from sklearn.decomposition._nmf import _fit_coordinate_descent, _initialize_nmf

    set_config(assume_finite=True)
    squares = np.vdot(matrix, matrix)
    start = time.perf_counter()
    w, h = _initialize_nmf(matrix, rank, random_state=seed)
    seconds = time.perf_counter() - start
    while True:
        start = time.perf_counter()
        w, h, _ = _fit_coordinate_descent(matrix, w, h, tol=0, max_iter=1)
        seconds += time.perf_counter() - start
        residual = squares - 2 * np.vdot(w.T @ matrix, h) + np.vdot(w.T @ w, h @ h.T)
        report(seconds, math.sqrt(max(residual, 0) / squares))


def tensorly_cuda(tensor: Any, rank: int, seed: int) -> None:
    import tensorly
    import torch
    from tensorly.decomposition import parafac

    tensorly.set_backend("pytorch")
    start = time.perf_counter()

    def on_iteration(_: Any, error: Any) -> None:
        value = float(error)  # waits for the GPU
        report(time.perf_counter() - start, value)

    on_gpu = torch.from_numpy(tensor).cuda()
    parafac(on_gpu, rank, ENDLESS, init="random", tol=1e-300, random_state=seed, callback=on_iteration)


def tree_sweep(torch: Any, tensor: Any, factors: list[Any]) -> Callable[[], Any]:
    """A sweep of ALS in place, by two GEMMs over the tensor. It returns the relative error."""
    shape, modes, rank = tuple(tensor.shape), range(len(factors)), factors[0].shape[1]
    split = min(modes[1:], key=lambda n: math.prod(shape[:n]) + math.prod(shape[n:]))
    matrix = tensor.reshape(math.prod(shape[:split]), -1)
    grams = [factor.T @ factor for factor in factors]
    squares = (tensor * tensor).sum()

    def khatri_rao(some: range) -> Any:
        product = factors[some[0]]
        for n in some[1:]:
            product = (product[:, None, :] * factors[n][None, :, :]).reshape(-1, rank)
        return product

    def update(n: int, partial: Any, side: range) -> Any:
        before, after = range(side.start, n), range(n + 1, side.stop)
        if after:
            partial = (partial.reshape(-1, math.prod(shape[n + 1 : side.stop]), rank) * khatri_rao(after)).sum(1)
        if before:
            partial = (partial.reshape(-1, shape[n], rank) * khatri_rao(before)[:, None, :]).sum(0)
        lower = torch.linalg.cholesky_ex(math.prod(grams[m] for m in modes if m != n))[0]
        halfway = torch.linalg.solve_triangular(lower, partial.T, upper=False)
        factors[n][:] = torch.linalg.solve_triangular(lower.T, halfway, upper=True).T
        grams[n][:] = factors[n].T @ factors[n]
        return partial

    def sweep() -> Any:
        for side, other, unfolded in (modes[:split], modes[split:], matrix), (modes[split:], modes[:split], matrix.T):
            partial = unfolded @ khatri_rao(other)
            for n in side:
                mttkrp = update(n, partial, side)
        model: Any = math.prod(grams)
        return (abs(squares - 2 * (mttkrp * factors[-1]).sum() + model.sum()) / squares) ** 0.5

    return sweep


def torch_graph(tensor: Any, rank: int, seed: int) -> None:
    import torch

    random = np.random.default_rng(seed)
    factors = [torch.from_numpy(random.random((size, rank))).cuda() for size in tensor.shape]
    sweep = tree_sweep(torch, torch.from_numpy(tensor).cuda(), factors)
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        sweep()  # the libraries allocate on their first call, which a capture forbids
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        error = sweep()
    seconds = 0.0
    while True:
        start = time.perf_counter()
        graph.replay()
        value = float(error)
        seconds += time.perf_counter() - start
        report(seconds, value)


def main() -> None:
    peers = {peer.__name__: peer for peer in (tensorly_hals, scikit_learn, tensorly_cuda, torch_graph)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("peer", choices=peers)
    arguments.add_argument("path")
    arguments.add_argument("rank", type=int)
    arguments.add_argument("seed", type=int)
    options = arguments.parse_args()
    peers[options.peer](np.load(options.path), options.rank, options.seed)


if __name__ == "__main__":
    main()
