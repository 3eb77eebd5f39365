"""The other programs and libraries, and which of them are here."""

import ctypes.util
import functools
import importlib.metadata
import shutil

PROGRAMS = {
    "SPLATT": "splatt",
    "SPLATT with MPI": "splatt-mpi",
    "ALTO": "cpd64",
    "BLCO": "blco",
    "PLANC": "distntf",
}
PACKAGES = {
    "NumPy": "numpy",
    "SciPy": "scipy",
    "pandas": "pandas",
    "TensorLy": "tensorly",
    "pyttb": "pyttb",
    "scikit-learn": "scikit-learn",
    "implicit": "implicit",
    "PyTorch": "torch",
}
LIBRARIES = {"LAPACK": "lapacke", "qrupdate": "qrupdate", "cuBLAS": "cublas"}
NAMES = [*PROGRAMS, *PACKAGES, *LIBRARIES]


@functools.cache
def found(name: str) -> str | None:
    """The peer's name with any version that is known, or None if it is absent."""
    if name in PROGRAMS:
        return name if shutil.which(PROGRAMS[name]) else None
    if name in LIBRARIES:
        return name if ctypes.util.find_library(LIBRARIES[name]) else None
    try:
        return f"{name} {importlib.metadata.version(PACKAGES[name])}"
    except importlib.metadata.PackageNotFoundError:
        return None


def program_of(contestant: str) -> str:
    """A contestant is a peer, and after a colon how it is used."""
    return contestant.partition(":")[0]
