"""SciPy's spsolve, splu and factorized, by the direct solver."""

import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.linalg import MatrixRankWarning

from krylith._arrays import Vectors, working_dtype
from krylith._operands import system_operator
from krylith._options import core_overrides
from krylith._results import AccuracyWarning, Result
from krylith._solvers import Engine

_TRANSPOSES: dict[str, bool | Literal["conjugate"]] = {"N": False, "T": True, "H": "conjugate"}


class _SingularError(RuntimeError):
    pass


def _in_csr(A: Any) -> Any:
    return A.tocsr() if hasattr(A, "tocsr") else scipy.sparse.csr_array(A)


def _engine_for(A: Any, device: object) -> Engine:
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise ValueError(f"can only factor square matrices, but A has shape {A.shape}")
    operator = system_operator(A, device, 0)
    return Engine(operator, "auto", operator._home, {"solver": "direct"})


def _is_singular(result: Result) -> bool:
    return result.factor_summary is not None and result.factor_summary.is_singular


def _check_rank(result: Result, A: Any) -> None:
    """SuperLU takes a matrix that is singular only to rounding, so this refuses only a singular pattern."""
    if _is_singular(result):
        from scipy.sparse.csgraph import structural_rank

        if structural_rank(A.copy() != 0) < A.shape[0]:
            raise _SingularError("Factor is exactly singular")


def _answer(result: Result) -> NDArray[Any]:
    """SciPy returns an x however ill-conditioned A is, so a doubtful one only warns."""
    if not result.converged and _is_singular(result) and not result.relative_residual < 1e-4:
        raise _SingularError(f"A is singular, and the least relative residual found is {result.relative_residual:.2g}")
    if not result.converged:
        figures = (
            f"relative residual is {result.relative_residual:.2g}, and its error about {result.error_estimate:.1g}"
        )
        warnings.warn(f"A is too ill-conditioned to verify x, whose {figures}", AccuracyWarning, stacklevel=3)
    elif result.accuracy_warning:
        warnings.warn(result.accuracy_warning, AccuracyWarning, stacklevel=3)
    return np.asarray(result.x)


class Factors:
    """What `splu` returns. It keeps a copy of A, by which it checks each x."""

    def __init__(self, A: Any, device: object) -> None:
        matrix = _in_csr(A)
        self._A = matrix.astype(working_dtype("A", matrix.dtype), copy=True)
        self._A.sum_duplicates()
        self._engine = _engine_for(self._A, device)
        self.shape: tuple[int, int] = self._A.shape
        trial = self._engine.solve(Vectors("b", np.zeros(self.shape[0], self._A.dtype)), None, None)
        _check_rank(trial, self._A)
        self.nnz = trial.factor_summary.entries if trial.factor_summary else 0

    def solve(self, rhs: Any, trans: str = "N") -> NDArray[Any]:
        """Solves with A, or under "T" or "H" its transpose or adjoint. A b without a solution is a RuntimeError."""
        if trans.upper() not in _TRANSPOSES:
            raise ValueError(f'trans is {trans!r}, but must be "N", "T" or "H"')
        b = np.asarray(rhs)
        if b.dtype.kind not in "biu" and not np.can_cast(b.dtype, self._A.dtype):
            raise TypeError(f"Cannot cast array data from {b.dtype} to A's {self._A.dtype} without loss")
        if b.ndim > 2:
            raise ValueError(f"object too deep for desired array: b has shape {b.shape}")
        if b.shape[:1] != self.shape[:1]:
            raise ValueError(f"b is of incompatible size: it has shape {b.shape}, and A has {self.shape}")
        transpose = _TRANSPOSES[trans.upper()]
        overrides = (
            core_overrides(transpose=transpose, rtol=None, atol=None, max_iterations=None) if transpose else None
        )
        return _answer(self._engine.solve(Vectors("b", b), None, None, overrides, bool(transpose)))


def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: dict[str, Any] | None = None,
    *,
    device: object = None,
) -> Factors:
    """Factorises a square A. The arguments that tune SuperLU have no effect."""
    return Factors(A, device)


def factorized(A: Any, *, device: object = None) -> Callable[[Any], NDArray[Any]]:
    """A function that solves Ax = b by A's factors."""
    return Factors(A, device).solve


def spsolve(A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True, *, device: object = None) -> Any:
    """Solves Ax = b by factors. As in SciPy, a singular A gives NaNs and a MatrixRankWarning."""
    is_sparse = scipy.sparse.issparse(b)
    rhs = b.toarray() if is_sparse else np.asarray(b)
    if rhs.ndim == 2 and rhs.shape[1] == 1:
        rhs = rhs[:, 0]
    matrix = _in_csr(A)
    if rhs.shape[:1] != matrix.shape[:1]:
        raise ValueError(f"A has shape {matrix.shape} but b has {rhs.shape}; they need the same number of rows")
    dtype = np.result_type(working_dtype("A", matrix.dtype), working_dtype("b", rhs.dtype))
    result = _engine_for(matrix.astype(dtype, copy=False), device).solve(Vectors("b", rhs), None, None)
    try:
        _check_rank(result, matrix)
        x = _answer(result)
    except _SingularError:
        warnings.warn("Matrix is exactly singular", MatrixRankWarning, stacklevel=2)
        x = np.full(rhs.shape, np.nan, dtype)
    if not is_sparse or x.ndim == 1:
        return x
    return scipy.sparse.csc_matrix(x) if scipy.sparse.isspmatrix(A) else scipy.sparse.csc_array(x)
