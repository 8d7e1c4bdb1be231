"""What a solve tells its caller."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from krylith import _core
from krylith._libraries import Array
from krylith._options import Value, as_keywords

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ConvergenceWarning(RuntimeWarning):
    """A solve ended without converging."""


class AccuracyWarning(RuntimeWarning):
    """A solve converged, but x may have a large error."""


class Progress(NamedTuple):
    """Where a solve stands. Each attempt counts its iterations from 0."""

    iterations: int
    relative_residual: float
    """The method's own estimate."""
    seconds: float


class AmgLevel(NamedTuple):
    rows: int
    nnz: int


@dataclass(frozen=True, kw_only=True)
class AmgSummary:
    """What an AMG hierarchy came to. It prints as a table."""

    levels: tuple[AmgLevel, ...]
    """From the finest."""
    grid_complexity: float
    """The rows of all levels, over the finest's."""
    operator_complexity: float
    """The same for entries."""
    bytes: int
    """The memory that it holds beside A's own."""
    block_size: int
    coarsening: str
    smoother: str
    precision: str
    warnings: tuple[str, ...]
    has_vertex_level: bool
    has_recovered_rotations: bool
    is_upwinded: bool
    table: str = field(repr=False)

    def __str__(self) -> str:
        return self.table


class Inertia(NamedTuple):
    """How many eigenvalues have each sign."""

    positive: int
    negative: int
    zero: int


@dataclass(frozen=True, kw_only=True)
class FactorSummary:
    """What the direct solver's factors came to. For least squares, they are those of an augmented matrix."""

    method: str
    """cholesky, ldl or lu."""
    entries: int
    operations: float
    bytes: int
    in_float: bool
    """Whether they are in float, for mixed precision or since they wouldn't fit in double."""
    on_host: bool
    """Whether they are on the host, since they wouldn't fit A's GPU."""
    is_singular: bool
    inertia: Inertia | None
    """Of a real symmetric or a Hermitian matrix, unless it needed LU."""
    log_determinant: float
    sign: float | complex
    """The determinant is sign * exp(log_determinant), as for `numpy.linalg.slogdet`."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Attempt:
    """One try at a system, by one method with one preconditioner. Its figures are like those of a `Result`."""

    solver: str
    preconditioner: str
    options: dict[str, Value]
    """The keywords with which `solve` goes straight to this attempt, apart from arrays and operators."""
    reason: str
    """Why Krylith chose it. Empty if the caller did."""
    status: str | None
    """None if it couldn't be set up."""
    cut_short: bool
    """Whether the automatic choice found it too slow."""
    ending: str
    """How it ended, in a few words."""
    iterations: int
    relative_residual: float
    error_estimate: float
    normal_residual: float | None
    history: NDArray[np.float64]
    explanation: str

    def __str__(self) -> str:
        return self.explanation

    def __repr__(self) -> str:
        return f"<Attempt: {self.solver} with {self.preconditioner}, {self.ending}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """What a solve did. With several right-hand sides, each figure is the worst among them."""

    x: Array
    """The same kind of array as b, on the same device. It is always finite."""
    status: str
    """converged, iteration_limit, time_limit, stagnated, breakdown, indefinite, non_finite or cancelled."""
    iterations: int
    relative_residual: float
    """|b - Ax| / |b|, computed from x."""
    error_estimate: float
    """An estimate of |x - x*| / |x|, where x* is the exact solution."""
    solver: str
    preconditioner: str
    device: str
    warnings: tuple[str, ...]
    """What is suspect about the system, even if the solve converged."""
    accuracy_warning: str
    """The one among those that says that x may have a large error. Otherwise empty."""
    condition_estimate: float
    """A's condition number, which may be off by orders of magnitude."""
    normal_residual: float | None
    """For least squares, |A^H r| / (|A|_F |r|)."""
    removed_fraction: float
    """The share of b's norm that lay in `null_space`."""
    setup_seconds: float
    """Spent on setting up, `refresh` and `update` since the solver's previous solve."""
    solve_seconds: float
    """With the checks of x, and the set-up of any further attempts."""
    _details: _core.Result

    # These wait until they are asked for, since they take as long as a small solve.

    @cached_property
    def history(self) -> NDArray[np.float64]:
        """The relative residual after 0, 1, 2, ... iterations: true where it was checked, and estimated in between."""
        return np.array(self._details.history)

    @cached_property
    def explanation(self) -> str:
        """A few lines: what ran, why, how it ended, and what to try."""
        return self._details.explanation

    @cached_property
    def attempts(self) -> tuple[Attempt, ...]:
        """In order. There are several if the automatic choice had to fall back."""
        return tuple(map(_attempt_of, self._details.attempts))

    @cached_property
    def amg_summary(self) -> AmgSummary | None:
        """If the solver set AMG up itself."""
        return summary_of(self._details.amg_summary)

    @cached_property
    def factor_summary(self) -> FactorSummary | None:
        """If it made complete factors."""
        return _factors_of(self._details.factor_summary)

    def __getstate__(self) -> dict[str, object]:
        lazy = [name for name, member in vars(Result).items() if isinstance(member, cached_property)]
        return {name: getattr(self, name) for name in (*vars(self), *lazy) if name != "_details"}

    @property
    def converged(self) -> bool:
        """Whether x was checked, and is right: by its true residual and, unless a tolerance was named, its error."""
        return self.status == "converged"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the history with matplotlib, on `ax` or the current axes, and returns them."""
        if len(self.history) == 0:
            raise ValueError("this result has no history; solve without history=False")
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.gca()
        ax.semilogy(self.history, label=f"{self.solver}, preconditioner {self.preconditioner}")
        ax.set(xlabel="iteration", ylabel="relative residual")
        ax.legend()
        return ax

    def __str__(self) -> str:
        return self.explanation

    def __repr__(self) -> str:
        return f"<Result: {self.explanation.splitlines()[0]}>"


def summary_of(core: _core.AmgSummary | None) -> AmgSummary | None:
    if core is None:
        return None
    return AmgSummary(
        levels=tuple(AmgLevel(level.rows, level.nnz) for level in core.levels),
        grid_complexity=core.grid_complexity,
        operator_complexity=core.operator_complexity,
        bytes=core.bytes,
        block_size=core.block_size,
        coarsening=core.coarsening,
        smoother=core.smoother,
        precision=core.precision,
        warnings=tuple(core.warnings),
        has_vertex_level=core.has_vertex_level,
        has_recovered_rotations=core.has_recovered_rotations,
        is_upwinded=core.is_upwinded,
        table=core.table,
    )


def _factors_of(core: _core.FactorSummary | None) -> FactorSummary | None:
    if core is None:
        return None
    inertia = core.inertia
    return FactorSummary(
        method=core.method,
        entries=core.entries,
        operations=core.operations,
        bytes=core.bytes,
        in_float=core.in_float,
        on_host=core.on_host,
        is_singular=core.is_singular,
        inertia=None if inertia is None else Inertia(inertia.positive, inertia.negative, inertia.zero),
        log_determinant=core.log_determinant,
        sign=core.sign if core.sign.imag else core.sign.real,
        text=core.text,
    )


def _attempt_of(core: _core.Attempt) -> Attempt:
    return Attempt(
        solver=core.solver,
        preconditioner=core.preconditioner,
        options=as_keywords(core.options),
        reason=core.reason,
        status=core.status,
        cut_short=core.cut_short,
        ending=core.ending,
        iterations=core.iterations,
        relative_residual=core.relative_residual,
        error_estimate=core.error_estimate,
        normal_residual=core.normal_residual,
        history=np.array(core.history),
        explanation=core.explanation,
    )


def result_of(core: _core.Result, x: Array, device: str, setup_seconds: float, solve_seconds: float) -> Result:
    return Result(
        x=x,
        status=core.status,
        iterations=core.iterations,
        relative_residual=core.relative_residual,
        error_estimate=core.error_estimate,
        solver=core.solver,
        preconditioner=core.preconditioner,
        device=device,
        warnings=tuple(core.warnings),
        accuracy_warning=core.accuracy_warning,
        condition_estimate=core.condition_estimate,
        normal_residual=core.normal_residual,
        removed_fraction=core.removed_fraction,
        setup_seconds=setup_seconds,
        solve_seconds=solve_seconds,
        _details=core,
    )
