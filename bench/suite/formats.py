"""Reading and writing tensors as a Python user would. A sparse one is a SciPy COO array."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import scipy.io
import scipy.sparse


def library(name: str) -> Any:
    """Imported late, since it may be absent."""
    return importlib.import_module(name)


def read_entries(path: Path) -> Any:
    table = pandas.read_csv(path, sep=" ", header=None)
    *indices, values = (table[column].to_numpy() for column in table)
    return scipy.sparse.coo_array((values.astype(float), tuple(index - 1 for index in indices)))


def write_entries(path: Path, tensor: Any) -> None:
    table = pandas.DataFrame(dict(enumerate([*(index + 1 for index in tensor.coords), tensor.data])))
    table.to_csv(path, sep=" ", header=False, index=False)


def read(path: Path) -> Any:
    match path.suffix:
        case ".tns" | ".gz":
            return read_entries(path)
        case ".npz":
            return scipy.sparse.load_npz(path)
        case ".mtx":
            return scipy.io.mmread(path, spmatrix=False)
        case ".mat":
            (array,) = (value for name, value in scipy.io.loadmat(path).items() if name[0] != "_")
            return array
        case ".csv":
            return pandas.read_csv(path, header=None).to_numpy()
        case _:
            return np.load(path)


def write(path: Path, tensor: Any) -> None:
    match path.suffix:
        case ".tns" | ".gz":
            write_entries(path, tensor)
        case ".npz":
            scipy.sparse.save_npz(path, tensor, compressed=False)
        case ".mtx":
            scipy.io.mmwrite(path, tensor)
        case ".mat":
            scipy.io.savemat(path, {"X": tensor})
        case ".csv":
            pandas.DataFrame(tensor).to_csv(path, header=False, index=False)
        case _:
            np.save(path, tensor)


def as_array(tensor: Any) -> Any:
    """Equal tensors give equal arrays, in whatever order their entries are."""
    if isinstance(tensor, np.ndarray):
        return tensor
    return np.array([*tensor.coords, tensor.data])[:, np.lexsort(tensor.coords)]


def read_ratings(path: Path) -> Any:
    """Users by items, with the rows of polyad's model: whole-number ids ascend."""
    users, items, ratings = pandas.read_csv(path).to_numpy().T
    rows = tuple(pandas.factorize(ids, sort=True)[0] for ids in (users, items))
    return scipy.sparse.csr_matrix((ratings.astype(np.float32), rows))


def write_factors(path: Path, factors: list[Any]) -> Path:
    np.savez(path, **{f"factor{mode}": factor for mode, factor in enumerate(factors)})
    return path


def read_factors(path: Path) -> list[Any]:
    """In f64, with the weights in the first."""
    model = np.load(path)
    first, *others = (model[f"factor{mode}"] for mode in range(sum(name.startswith("factor") for name in model)))
    return [first * model.get("weights", 1.0), *(factor.astype(float) for factor in others)]
