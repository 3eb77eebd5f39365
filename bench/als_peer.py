#!/usr/bin/env python3
"""Trains the `implicit` library on a CSV of ratings, and prints each rank's time and loss."""

import argparse
import json
import os
import time
from typing import Any

# The library wants one BLAS thread, which must be set before NumPy loads.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import implicit
import numpy as np
import scipy.sparse


def read_confidences(path: str) -> Any:
    table = np.loadtxt(path, delimiter=",", skiprows=1, dtype=np.int64)
    users, items = (np.unique(table[:, column], return_inverse=True)[1] for column in (0, 1))
    return scipy.sparse.csr_matrix((1 + table[:, 2].astype(np.float32), (users, items)))


def loss(confidences: Any, users: Any, items: Any, ridge: float) -> float:
    """Every pair as if it were unrated, then the correction for those that are rated."""
    pairs, step = confidences.tocoo(), 1 << 14
    wide_users, wide_items = users.astype(np.float64), items.astype(np.float64)
    user_gram, item_gram = wide_users.T @ wide_users, wide_items.T @ wide_items
    total = (user_gram * item_gram).sum() + ridge * (user_gram.trace() + item_gram.trace())
    for first in range(0, pairs.nnz, step):
        part = slice(first, first + step)
        scores = np.einsum("ij,ij->i", users[pairs.row[part]], items[pairs.col[part]]).astype(np.float64)
        total += (pairs.data[part] * (1 - scores) ** 2 - scores**2).sum()
    return float(total)


def train(confidences: Any, rank: int, options: argparse.Namespace) -> dict[str, float]:
    model = implicit.als.AlternatingLeastSquares(
        factors=rank,
        regularization=options.ridge,
        iterations=options.iterations,
        num_threads=options.threads,
        use_gpu=options.gpu,
        random_state=1,
    )
    ends: list[float] = []
    model.fit(confidences, show_progress=False, callback=lambda *_: ends.append(time.perf_counter()))
    model = model.to_cpu() if options.gpu else model
    return {
        "seconds": float(np.diff(ends).min()),
        "loss": loss(confidences, model.user_factors, model.item_factors, options.ridge),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--ranks", type=int, nargs="+", required=True)
    parser.add_argument("--iterations", type=int, required=True)
    parser.add_argument("--ridge", type=float, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--gpu", action="store_true")
    options = parser.parse_args()
    confidences = read_confidences(options.path)
    print(json.dumps([train(confidences, rank, options) for rank in options.ranks]))


if __name__ == "__main__":
    main()
