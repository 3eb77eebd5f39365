"""The parts of bench/run.py. doc/performance.md describes the method."""

import os

# Each program's BLAS is to choose its own kernels and threads. NumPy's reads these when it is loaded.
for _name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
    del os.environ[_name]
