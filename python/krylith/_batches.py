"""Many small systems on one pattern."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from krylith import _core
from krylith._arrays import Vectors, working_dtype
from krylith._libraries import Array, library_of
from krylith._matrices import Matrix, checked_matrix
from krylith._options import core_options
from krylith._results import AccuracyWarning, ConvergenceWarning


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BatchResult:
    """How each system of a batch ended. The figures are NumPy arrays, and mean what a `Result`'s do."""

    x: Array
    """A row for each system. It is always finite."""
    status: NDArray[np.str_]
    relative_residual: NDArray[np.float64]
    """NaN if the system's values or its b aren't finite."""
    error_estimate: NDArray[np.float64]
    solved_apart: int
    """The systems that couldn't be solved together, which each took a whole `solve`."""

    @property
    def converged(self) -> NDArray[np.bool_]:
        return np.asarray(self.status == "converged")

    def __repr__(self) -> str:
        return f"<BatchResult: {self.converged.sum()} of {len(self.status)} systems converged>"


def statuses_of(core: _core.BatchResult) -> NDArray[np.str_]:
    codes = np.frombuffer(core.statuses, np.int32)
    return np.array([_core.status_name(code) for code in range(codes.max(initial=0) + 1)])[codes]


def solve_batch(
    A: Any, values: Array, B: Array, *, device: object = None, threads: int = 0, **options: Any
) -> BatchResult:
    """Solves a small system for each row of `values` and of B. Warns if any doesn't converge.

    Args:
        A: the pattern, as a CSR or COO matrix, or a CSC one of SciPy or CuPy. Its own values aren't used.
        values: each row stands for `A.data`.
        B: each row is a right-hand side.
        device, threads, options: as for `solve`.
    """
    source = checked_matrix("A", A._source if isinstance(A, Matrix) else A)
    library = library_of(source)
    if getattr(source, "format", None) == "csc":
        source = source.tocoo()  # which keeps the order of the values
    if not library.is_sparse(source) or not (library.is_csr(source) or library.coordinates(source)):
        raise TypeError(f"A is a {type(A).__name__}, but the pattern of a batch must be sparse, in CSR, CSC or COO")
    entries, rhs = Vectors("values", values), Vectors("B", B)
    dtype = np.result_type(
        working_dtype("values", entries.dtype), np.complex64 if rhs.dtype.kind == "c" else np.float32
    )
    if library.dtype(source) != dtype and (own := library.values(source)) is not None:
        source = library.with_values(source, library.contiguous(abs(own), dtype))
    matrix = Matrix._of("A", source, dtype, device or entries.home.device, threads)
    (rows, cols), count = matrix.shape, entries.shape[:1]
    if entries.shape != (*count, matrix._nnz) or rhs.shape != (*count, rows):
        raise ValueError(
            f"values has shape {entries.shape} and B {rhs.shape}, but for k systems on A's pattern they need "
            f"(k, {matrix._nnz}) and (k, {rows})"
        )
    x = rhs.home.empty((cols, *count), dtype).T
    devices = (*matrix._devices, entries.home.device)
    core = _core.solve_batch(
        matrix._handle,
        entries.exported("values", dtype, devices),
        rhs.exported("values", dtype, devices),
        rhs.home.library.export(x),
        core_options(matrix, options),
    )
    status = statuses_of(core)
    if core.first_failure:
        tally = f"{(status != 'converged').sum()} of {len(status)} systems didn't converge"
        warnings.warn(f"{tally}; {core.first_failure}", ConvergenceWarning, stacklevel=2)
    if core.accuracy_warning:
        warnings.warn(core.accuracy_warning, AccuracyWarning, stacklevel=2)
    return BatchResult(
        x=x,
        status=status,
        relative_residual=np.frombuffer(core.relative_residuals).copy(),
        error_estimate=np.frombuffer(core.error_estimates).copy(),
        solved_apart=core.solved_apart,
    )
