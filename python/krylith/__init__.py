"""Sparse linear solvers for the GPU and the CPU, on SciPy's, CuPy's and PyTorch's own arrays.

    result = krylith.solve(A, b)    # result.x, .converged, .iterations, .relative_residual, .explanation

`Solver` solves again and again with one set-up, and `krylith.scipy` has SciPy's signatures. `krylith.torch`
and `krylith.jax`, which you import yourself, have a differentiable solve. `krylith.mpi` splits A over MPI ranks.
"""

from pathlib import Path as _Path

from krylith import _core, mpi, scipy
from krylith._batches import BatchResult, solve_batch
from krylith._matrices import Matrix
from krylith._operators import Function, Operator
from krylith._options import OptionInfo, list_options
from krylith._preconditioners import Preconditioner
from krylith._results import (
    AccuracyWarning,
    AmgSummary,
    Attempt,
    ConvergenceWarning,
    FactorSummary,
    Progress,
    Result,
)
from krylith._solvers import Solver, solve
from krylith._sources import gallery, read_dense, read_matrix, read_system
from krylith._tools import amd_ordering, nested_dissection_ordering, rigid_body_modes

__all__ = [
    "AccuracyWarning",
    "AmgSummary",
    "Attempt",
    "BatchResult",
    "ConvergenceWarning",
    "FactorSummary",
    "Function",
    "Matrix",
    "Operator",
    "OptionInfo",
    "Preconditioner",
    "Progress",
    "Result",
    "Solver",
    "amd_ordering",
    "cmake_prefix",
    "gallery",
    "gallery_names",
    "gpu_count",
    "list_options",
    "mpi",
    "nested_dissection_ordering",
    "preconditioner_names",
    "read_dense",
    "read_matrix",
    "read_system",
    "rigid_body_modes",
    "scipy",
    "solve",
    "solve_batch",
    "solver_names",
]

__version__: str = _core.version

cmake_prefix = str(_Path(__file__).parent)
"""Put it in CMAKE_PREFIX_PATH, and `find_package(krylith)` finds this package's C and C++ library."""

solver_names = _core.solver_names
preconditioner_names = _core.preconditioner_names
gallery_names = _core.gallery_names
gpu_count = _core.gpu_count
