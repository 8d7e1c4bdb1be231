"""SciPy's lsqr and lsmr, both by LSMR."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, aslinearoperator

from krylith._arrays import Vectors, working_dtype
from krylith._operands import system_operator
from krylith._solvers import Engine


class _Ending(NamedTuple):
    x: NDArray[Any]
    istop: int
    iterations: int
    residual: float
    damped_residual: float
    gradient: float
    norm_of_A: float
    condition: float


def _norm(vector: Any) -> float:
    return float(np.linalg.norm(vector))


def _damped(A: Any, damp: float) -> Any:
    """A above damp times the identity."""
    rows, cols = A.shape
    if not isinstance(A, LinearOperator):
        return scipy.sparse.vstack([A, scipy.sparse.identity(cols, A.dtype) * float(damp)], "csr").astype(A.dtype)
    return LinearOperator(
        (rows + cols, cols),
        matvec=lambda x: np.concatenate([A.matvec(x), damp * x]),
        rmatvec=lambda y: A.rmatvec(y[:rows]) + damp * y[rows:],
        dtype=A.dtype,
    )


def _frobenius_norm(A: Any) -> float:
    """An operator's is estimated from one product."""
    if isinstance(A, LinearOperator):
        return _norm(A.matvec(np.random.default_rng(0).choice([-1.0, 1.0], A.shape[1])))
    return _norm(A.data)


def _solve(A: Any, b: Any, damp: float, tolerance: float, limit: int, x0: Any, show: bool, device: object) -> _Ending:
    if len(np.shape(A)) != 2:
        raise ValueError(f"A has shape {np.shape(A)}, but expected 2-D")
    A = aslinearoperator(A) if hasattr(A, "matvec") else scipy.sparse.csr_array(A)
    rows, cols = A.shape
    rhs = np.atleast_1d(np.squeeze(b))
    start = np.zeros(cols) if x0 is None else np.atleast_1d(np.squeeze(x0))
    if rhs.shape != (rows,) or start.shape != (cols,):
        raise ValueError(f"A has shape {A.shape}, but b has {rhs.shape} and x0 {start.shape}")
    dtype = np.result_type(
        *(working_dtype(name, np.dtype(one.dtype)) for name, one in (("A", A), ("b", rhs), ("x0", start)))
    )
    if not isinstance(A, LinearOperator):
        A = A.astype(dtype, copy=False)
    if damp != 0:
        A, rhs = _damped(A, damp), np.concatenate([rhs, damp * start])

    operator = system_operator(A, device, 0, dtype=dtype)
    engine = Engine(operator, None, operator._home, {"solver": "lsmr", "rtol": tolerance, "max_iterations": limit})
    result = engine.solve(Vectors("b", rhs), Vectors("x0", start), None)
    if show:
        print(result)
    residual = rhs - A @ result.x
    gradient = A.rmatvec(residual) if isinstance(A, LinearOperator) else (residual.conj() @ A).conj()
    is_consistent = result.relative_residual <= max(tolerance, 1e-14)
    if result.converged:
        istop = 0 if result.iterations == 0 else 1 if is_consistent else 2
    else:
        istop = 7 if result.status == "iteration_limit" else 6
    norms = _norm(residual[:rows]), _norm(residual), _norm(gradient), _frobenius_norm(A)
    return _Ending(result.x, istop, result.iterations, *norms, result.condition_estimate)


def lsmr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    maxiter: int | None = None,
    show: bool = False,
    x0: Any = None,
    *,
    device: object = None,
) -> tuple[NDArray[Any], int, int, float, float, float, float, float]:
    """Minimises |b - Ax|^2 + damp^2 |x - x0|^2. Returns x, istop, itn, normr, normar, norma, conda and normx."""
    end = _solve(A, b, damp, min(atol, btol), min(np.shape(A)) if maxiter is None else maxiter, x0, show, device)
    return (
        end.x,
        end.istop,
        end.iterations,
        end.damped_residual,
        end.gradient,
        end.norm_of_A,
        end.condition,
        _norm(end.x),
    )


def lsqr(
    A: Any,
    b: Any,
    damp: float = 0.0,
    atol: float = 1e-6,
    btol: float = 1e-6,
    conlim: float = 1e8,
    iter_lim: int | None = None,
    show: bool = False,
    calc_var: bool = False,
    x0: Any = None,
    *,
    device: object = None,
) -> tuple[NDArray[Any], int, int, float, float, float, float, float, float, NDArray[np.float64]]:
    """As `lsmr`, but returns x, istop, itn, r1norm, r2norm, anorm, acond, arnorm, xnorm and var, which is zero."""
    if calc_var:
        raise ValueError("calc_var is True, but Krylith doesn't estimate variances")
    end = _solve(A, b, damp, min(atol, btol), 2 * np.shape(A)[-1] if iter_lim is None else iter_lim, x0, show, device)
    norms = end.residual, end.damped_residual, end.norm_of_A, end.condition, end.gradient, _norm(end.x)
    return end.x, end.istop, end.iterations, *norms, np.zeros(len(end.x))
