"""Solving, once or again and again."""

import math
import warnings
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any, Literal, TypeAlias

import numpy as np

from krylith import _core
from krylith._arrays import Home, Vectors, densified, dtype_of_answer
from krylith._claims import Claim, Exclusive
from krylith._libraries import Array
from krylith._matrices import Matrix
from krylith._operands import preconditioning_operator, system_operator
from krylith._operators import Operator
from krylith._options import core_options, core_overrides
from krylith._preconditioners import Preconditioner
from krylith._ranks import ranks_of, together
from krylith._results import AccuracyWarning, ConvergenceWarning, Progress, Result, result_of

Callback: TypeAlias = Callable[[Progress], object]


class Engine(Exclusive):
    """The library's solver, with the operators that it works on."""

    def __init__(
        self, A: Operator, preconditioner: Any, home: Home, options: Mapping[str, Any], only_columns: int | None = None
    ) -> None:
        """With `only_columns`, it is for one solve of so many."""
        is_named = preconditioner is None or isinstance(preconditioner, str)
        if A._ranks is not None and A._ranks.any(is_named) and not is_named:
            raise ValueError("the preconditioner is an operator here, but not on every rank; all must have the same")
        self.A = A
        self.M = None if is_named else preconditioning_operator(preconditioner, A, home)
        name = ("none" if preconditioner is None else preconditioner) if is_named else "auto"
        self._options = core_options(A, {**options, "preconditioner": name})
        if only_columns is not None:
            self._options = self._options.for_one_solve(only_columns)
        self._handles: list[_core.Operator] = []
        self._setup_seconds = 0.0
        with Claim(reading=self.parts()):
            self._prepare()

    def parts(self) -> tuple[object, ...]:
        return tuple(part for operator in self._operators() for part in operator._parts())

    def solve(
        self,
        b: Vectors,
        x0: Vectors | None,
        callback: Callback | None,
        overrides: _core.Overrides | None = None,
        is_transposed: bool = False,
    ) -> Result:
        A = self.A
        name, size = ("A's transpose", A.shape[::-1]) if is_transposed else ("A", A.shape)
        b.check_rows(size[0], name, size)
        shape = (size[1], *b.shape[1:])
        if x0 is not None and x0.shape != shape:
            raise ValueError(f"x0 has shape {x0.shape} but b has {b.shape} and {name} has {size}; it needs {shape}")
        dtype = dtype_of_answer(A._dtype, b.dtype)
        rhs = b.exported("A", dtype, A._devices)
        guess = None if x0 is None else x0.exported("A", dtype, A._devices, may_round=True)
        x = b.home.empty(shape, dtype)
        with Claim(reading=self.parts(), writing=(self,)):
            start = perf_counter()
            if self._prepare():
                self.count_set_up(start)
                start = perf_counter()
            result = self._core.solve(rhs, guess, b.home.library.export(x), _observer(callback), overrides)
            solve_seconds = perf_counter() - start
            setup_seconds, self._setup_seconds = self._setup_seconds, 0.0
        return result_of(result, x, A.device, setup_seconds, solve_seconds)

    def count_set_up(self, start: float) -> None:
        """Adds the time since `start` to the next result's set-up. The library's calls return when they are done."""
        self._setup_seconds += perf_counter() - start

    def current_x(self, home: Home) -> Array:
        """For the callback of a solve with one right-hand side."""
        x = home.empty((self.A.shape[1],), self.A._dtype)
        self._core.store_current_x(home.library.export(x))
        return x

    def refresh(self) -> None:
        """After A has been brought up to date, by a caller who has claimed the parts."""
        if self.M is not None:
            self.M._reread()
        if self._prepare():
            # The new solver has its own preconditioner, but a packed A or a given M may still be the old.
            for operator in self._operators():
                operator._handle.refresh()
        else:
            self._core.refresh()

    def _operators(self) -> tuple[Operator, ...]:
        return (self.A,) if self.M is None else (self.A, self.M)

    def _prepare(self) -> bool:
        """Sets up if an operator has a new handle, and returns whether it did."""
        for operator in self._operators():
            operator._prepare()
        handles = [operator._handle for operator in self._operators()]
        if handles == self._handles:
            return False
        self._core = _core.Solver(self.A._handle, None if self.M is None else self.M._handle, self._options)
        self._handles = handles
        return True


class _Inverse(Operator):
    """A solver as an operator."""

    _symbol = "M"

    def __init__(self, engine: Engine) -> None:
        A = engine.A
        super().__init__((A.shape[1], A.shape[0]), A._dtype, A._home, A.device, A._threads)
        self._engine = engine
        self._ranks = A._ranks
        self._take_handle()

    def _take_handle(self) -> None:
        self._made_from = self._engine._core
        self._handle = self._made_from.as_operator()

    def _parts(self) -> tuple[object, ...]:
        return (self, self._engine, *self._engine.parts())

    def _prepare(self) -> None:
        self._engine._prepare()
        if self._made_from is not self._engine._core:
            self._take_handle()

    def _reread(self) -> None:
        for operator in self._engine._operators():
            operator._reread()


def _observer(callback: Callback | None) -> Callable[[int, float, float], bool] | None:
    if callback is None:
        return None

    def observe(iterations: int, relative_residual: float, seconds: float) -> bool:
        answer = callback(Progress(iterations, relative_residual, seconds))
        return answer is not False and answer is not np.False_

    return observe


def _guess(x0: Array | None) -> Vectors | None:
    return None if x0 is None else Vectors("x0", x0)


def _with_warnings(result: Result) -> Result:
    if not result.converged:
        warnings.warn(result.explanation, ConvergenceWarning, stacklevel=3)
    elif result.accuracy_warning:
        warnings.warn(result.accuracy_warning, AccuracyWarning, stacklevel=3)
    return result


def solve(
    A: Any,
    b: Array,
    x0: Array | None = None,
    *,
    preconditioner: Any = "auto",
    device: object = None,
    threads: int = 0,
    callback: Callback | None = None,
    **options: Any,
) -> Result:
    """Solves Ax = b, or if A isn't square finds the least residual. Warns if that doesn't converge.

    Args:
        A: a sparse or dense matrix of SciPy, NumPy, CuPy or PyTorch; a LinearOperator; or a function that gives A @ x.
        b: a vector, or a block with one in each column. It may be sparse, and complex for a real A.
        x0: a guess, which isn't changed.
        preconditioner: one of `preconditioner_names()`, None, a `Solver`, or A's approximate inverse in any form.
        device: "cpu", "cuda" or "cuda:N", to copy the system there and x back. By default it is solved where it is.
        threads: on the CPU. With 0, OpenMP chooses.
        callback: is given a `Progress` between batches of iterations. It may return False, to cancel.
        options: such as `solver` (one of `solver_names()`), `rtol`, `atol` and `max_iterations`. See `list_options`.
    """

    def work() -> Result:
        start = perf_counter()
        rhs = Vectors("b", densified(b))
        operator = system_operator(A, device, threads, b=rhs, takes_ranks=True)
        rhs.check_rows(operator.shape[0], "A", operator.shape)  # before a long set-up
        dtype = dtype_of_answer(operator._dtype, rhs.dtype)
        rhs.check("A", dtype, operator._devices)
        columns = math.prod(rhs.shape[1:]) * (1 if dtype == operator._dtype else 2)
        engine = Engine(operator, preconditioner, rhs.home, {"history": True, **options}, columns)
        engine.count_set_up(start)
        return engine.solve(rhs, _guess(x0), callback)

    return _with_warnings(together(ranks_of(A), work))


class Solver:
    """Sets up once for A, and solves for one b after another. It takes the arguments of `solve`."""

    def __init__(
        self,
        A: Any,
        *,
        preconditioner: Any = "auto",
        device: object = None,
        threads: int = 0,
        callback: Callback | None = None,
        **options: Any,
    ) -> None:
        def set_up() -> Engine:
            start = perf_counter()
            operator = system_operator(A, device, threads, takes_ranks=True)
            engine = Engine(operator, preconditioner, operator._home, {"history": True, **options})
            engine.count_set_up(start)
            return engine

        self._engine = together(ranks_of(A), set_up)
        self._callback = callback
        self._shares_operator = self._engine.A is A

    def solve(
        self,
        b: Array,
        x0: Array | None = None,
        *,
        transpose: bool | Literal["conjugate"] = False,
        rtol: float | None = None,
        atol: float | None = None,
        max_iterations: int | None = None,
    ) -> Result:
        """Solves Ax = b for A as it is now. Warns if that doesn't converge.

        It starts from x0, or from zero, unless its earlier solutions give a better guess. With `transpose`, it solves
        with A's plain or conjugate transpose, on the same set-up. The limits are for this solve alone.
        """

        def work() -> Result:
            is_plain = transpose is False and rtol is None and atol is None and max_iterations is None
            limits = {"transpose": transpose, "rtol": rtol, "atol": atol, "max_iterations": max_iterations}
            overrides = None if is_plain else core_overrides(**limits)
            engine = self._engine
            if self._shares_operator:
                engine.A._catch_up()
            elif engine.A._is_stale():
                self.refresh()
            if engine.M is not None:
                engine.M._catch_up()
            return engine.solve(Vectors("b", densified(b)), _guess(x0), self._callback, overrides, bool(transpose))

        return _with_warnings(together(self._engine.A._ranks, work))

    def as_operator(self) -> Operator:
        """A's inverse as a LinearOperator, for a preconditioner. Krylith's own solvers take the `Solver` itself.

        Each product iterates from zero until the method's own estimate of the residual meets `rtol`, or until
        `max_iterations`, and isn't checked. The direct solver applies its factors once.
        """
        return _Inverse(self._engine)

    def refresh(self) -> None:
        """Follows a change to the matrix that it was given last. The option `on_refresh` says how."""
        together(self._engine.A._ranks, self._refresh)

    def _refresh(self) -> None:
        engine, start = self._engine, perf_counter()
        with Claim(writing=(engine, *engine.parts())):
            engine.A._reread()
            engine.refresh()
            engine.count_set_up(start)

    def update(self, new_values: Any) -> None:
        """Goes on with a copy of these values, in the order of `A.data`, or with another matrix of the same shape.

        A itself is never written. So the first update sets up anew, and later ones keep what depends only on the
        pattern. A `Preconditioner` that was made from the same matrix follows, as a copy that is this solver's own.
        """
        engine, start = self._engine, perf_counter()
        if engine.A._ranks is not None:
            raise TypeError(
                "A is split over MPI ranks, and has no update; change its rows in place, and call refresh()"
            )
        if not isinstance(A := engine.A, Matrix):
            raise TypeError(f"A is a {type(A).__name__}, which has no values to update; call refresh()")
        with Claim(writing=(engine, *engine.parts())):
            M = engine.M
            M_follows = isinstance(M, Preconditioner) and M._is_made_from(A)
            if self._shares_operator:
                A = Matrix._of("A", A._source, A._dtype, A.device, A._threads, A._packed)
            if (matrix := A._as_new_matrix(new_values)) is None:
                A._take_values(new_values)
            else:
                A._follow(matrix)
            engine.A, self._shares_operator = A, False
            if M_follows and isinstance(M, Preconditioner) and M._A is not A:
                engine.M = M._like_this_for(A)
            engine.refresh()
            engine.count_set_up(start)
