"""Krylith's solvers, with the arguments and return values of scipy.sparse.linalg's.

cg, bicgstab, gmres and minres return (x, info). `info` is 0 only if the true residual meets the tolerance. It is
positive, and counts the iterations, if they ran out or stopped gaining, and negative after a breakdown. Their M may be
a preconditioner's name, and their arrays CuPy's or PyTorch's. All functions take `device`, as `krylith.solve` does.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from krylith._arrays import Vectors, working_dtype
from krylith._libraries import Array
from krylith._matrices import Matrix
from krylith._operands import dtype_of, preconditioning_operator, system_operator
from krylith._operators import Function, Operator
from krylith._preconditioners import Preconditioner
from krylith._results import Progress, Result
from krylith._scipy_direct import factorized, splu, spsolve
from krylith._scipy_least_squares import lsmr, lsqr
from krylith._solvers import Callback, Engine

__all__ = ["bicgstab", "cg", "factorized", "gmres", "lsmr", "lsqr", "minres", "splu", "spsolve"]

_Callback: TypeAlias = Callable[[Any], object]

_BREAKDOWNS = {"breakdown": -10, "indefinite": -12, "non_finite": -13}


class _System:
    """SciPy's conventions for A, b, x0 and M."""

    def __init__(self, A: Any, b: Array, x0: Any, M: Any, device: object) -> None:
        given = Vectors("b", b)
        dtypes = (given.dtype, dtype_of("A", A) or given.dtype)
        dtype = np.result_type(*(working_dtype(name, dtype) for name, dtype in zip("bA", dtypes, strict=True)))
        self.A = system_operator(A, device, 0, b=given, dtype=dtype)
        self.n = self.A.shape[0]
        if self.A.shape[1] != self.n:
            raise ValueError(f"A has shape {self.A.shape}, but must be square; krylith.solve does least squares")
        self.b = self._vector(given)
        self.M = M
        if isinstance(x0, str):
            if x0 != "Mb":
                raise ValueError(f'x0 is {x0!r}, but must be a vector or "Mb"')
            x0 = self.b.array if M is None else self.preconditioner() @ self.b.array
        self.x0 = None if x0 is None else self._vector(Vectors("x0", x0))

    def _vector(self, given: Vectors) -> Vectors:
        if given.shape not in ((self.n,), (self.n, 1)):
            raise ValueError(f"{given.name} has shape {given.shape} but A has {self.A.shape}; it needs ({self.n},)")
        return given if len(given.shape) == 1 else Vectors(given.name, given.array[:, 0])

    def preconditioner(self) -> Operator:
        """M as an operator, which is then set up only once."""
        is_named = isinstance(self.M, str)
        M = Preconditioner(self.A, self.M) if is_named else preconditioning_operator(self.M, self.A, self.b.home)
        self.M = M
        return M

    def limit(self, maxiter: int | None, default_per_row: int) -> int:
        if maxiter is not None and maxiter < 0:
            raise ValueError(f"maxiter is {maxiter}, but must be at least 0")
        return default_per_row * self.n if maxiter is None else int(maxiter)

    def engine(self, *, rtol: Any, atol: Any, **options: Any) -> Engine:
        tolerances = {"rtol": _tolerance("rtol", rtol), "atol": _tolerance("atol", atol)}
        return Engine(self.A, self.M, self.b.home, {**tolerances, **options})

    def solve(self, callback: _Callback | None, **options: Any) -> Result:
        """`callback` is given x after each iteration."""
        engine = self.engine(batch=0 if callback is None else 1, **options)
        return engine.solve(self.b, self.x0, _each_iteration(callback, lambda _: engine.current_x(self.b.home)))


def _tolerance(name: str, given: Any) -> float:
    """SciPy's may be infinite, and the library's may not."""
    if given is None or isinstance(given, str):
        raise ValueError(f"{name} is {given!r}, but must be a number that is at least 0")
    return min(float(given), sys.float_info.max)


def _each_iteration(callback: _Callback | None, argument: Callable[[Progress], Any]) -> Callback | None:
    if callback is None:
        return None
    reported = 0

    def report(progress: Progress) -> None:
        nonlocal reported
        if progress.iterations != reported:
            reported = progress.iterations
            callback(argument(progress))

    return report


def _returned(result: Result, iterations: int) -> tuple[Array, int]:
    return result.x, 0 if result.converged else _BREAKDOWNS.get(result.status, max(iterations, 1))


def cg(
    A: Any,
    b: Array,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
    device: object = None,
) -> tuple[Array, int]:
    """Conjugate gradients, for a Hermitian definite A and M. `callback(xk)` follows each iteration."""
    system = _System(A, b, x0, M, device)
    result = system.solve(callback, solver="cg", rtol=rtol, atol=atol, max_iterations=system.limit(maxiter, 10))
    return _returned(result, result.iterations)


def bicgstab(
    A: Any,
    b: Array,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
    device: object = None,
) -> tuple[Array, int]:
    """BiCGSTAB, for any square A. `callback(xk)` follows each iteration."""
    system = _System(A, b, x0, M, device)
    result = system.solve(callback, solver="bicgstab", rtol=rtol, atol=atol, max_iterations=system.limit(maxiter, 10))
    return _returned(result, result.iterations)


def gmres(
    A: Any,
    b: Array,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
    callback_type: str | None = None,
    device: object = None,
) -> tuple[Array, int]:
    """GMRES, for any square A. `maxiter` and `info` count cycles of `restart` iterations, by default 20.

    With `callback_type` "x", `callback(xk)` follows each cycle. With "pr_norm", each iteration gives it the relative
    residual. So does "legacy", the default, under which `maxiter` and `info` count iterations if there is a callback.
    """
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f'callback_type is {callback_type!r}, but must be "x", "pr_norm" or "legacy"')
    system = _System(A, b, x0, M, device)
    restart = min(20 if restart is None else int(restart), max(system.n, 1))
    maxiter = system.limit(maxiter, 10)
    options: dict[str, Any] = {"solver": "gmres", "rtol": rtol, "atol": atol, "restart": restart}
    if callback is not None and callback_type == "x" and maxiter > 0:
        return _cycle_by_cycle(system, system.engine(max_iterations=restart, **options), maxiter, callback)

    unit = 1 if callback is not None and callback_type in (None, "legacy") else max(restart, 1)
    engine = system.engine(max_iterations=maxiter * unit, batch=0 if callback is None else 1, **options)
    report = _each_iteration(callback, lambda progress: np.float64(progress.relative_residual))
    result = engine.solve(system.b, system.x0, report)
    return _returned(result, -(-result.iterations // unit))


def _cycle_by_cycle(system: _System, engine: Engine, cycles: int, callback: _Callback) -> tuple[Array, int]:
    x, cycle = system.x0, 0
    while True:
        result = engine.solve(system.b, x, None)
        x, cycle = Vectors("x", result.x), cycle + 1
        if result.iterations > 0:
            callback(1 * result.x)  # a copy, in any library
        if result.status != "iteration_limit" or cycle >= cycles:
            return _returned(result, cycle)


def minres(
    A: Any,
    b: Array,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Any = None,
    callback: _Callback | None = None,
    show: bool = False,
    check: bool = False,
    atol: float = 0.0,
    device: object = None,
) -> tuple[Array, int]:
    """MINRES on (A - shift I) x = b, for a Hermitian A and a definite M. `callback(xk)` follows each iteration.

    `show` prints how the solve ended, and `check` first tests A and M for symmetry.
    """
    system = _System(A, b, x0, M, device)
    if check:
        _check_hermitian("A", system.A, system.b.array)
    if check and M is not None:
        _check_hermitian("M", system.preconditioner(), system.b.array)
    if shift != 0:
        if isinstance(system.M, str):
            system.preconditioner()  # while there is a matrix to make it from
        A = system.A
        if isinstance(A, Matrix) and A._packed:  # whose products may have older values
            A = Matrix._of("A", A._source, A._dtype, A.device, A._threads)
        system.A = Function._of(
            "A", lambda x: A._multiply(x) - shift * x, A.shape, A._dtype, system.b.home, A.device, 0
        )
    result = system.solve(callback, solver="minres", rtol=rtol, atol=atol, max_iterations=system.limit(maxiter, 5))
    if show:
        print(result)
    return _returned(result, result.iterations)


def _check_hermitian(name: str, A: Operator, b: Array) -> None:
    """(Ab, Ab) must equal (b, AAb)."""
    y = A @ b
    square, other = complex((y.conj() * y).sum()), complex((b.conj() * (A @ y)).sum())
    if abs(square - other) > abs(square) * np.finfo(A._dtype).eps ** (1 / 3):
        raise ValueError(f"{name} isn't symmetric or Hermitian, but minres needs it to be")
