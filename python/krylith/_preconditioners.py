"""The library's preconditioners, by name."""

from typing import Any

from krylith import _core
from krylith._claims import Claim
from krylith._matrices import Matrix
from krylith._operands import system_operator
from krylith._operators import Operator
from krylith._options import GROUPS, core_options
from krylith._ranks import ranks_of, together
from krylith._results import AmgSummary, summary_of


class Preconditioner(Operator):
    """An approximation of A's inverse, for SciPy's solvers or for several of Krylith's.

    `name` is one of `preconditioner_names()`, and "auto" is what `solve` would try first. It takes the options that
    are in groups, such as `amg={"strength": 0.5}`. After changing A's values, call `refresh()`.
    """

    _symbol = "M"

    def __init__(self, A: Any, name: str = "auto", *, device: object = None, threads: int = 0, **options: Any) -> None:
        self._ranks = ranks_of(A)
        together(self._ranks, lambda: self._build(A, name, device, threads, options))

    def _build(self, A: Any, name: str, device: object, threads: int, options: dict[str, Any]) -> None:
        if strays := [key for key in options if key.partition(".")[0] not in GROUPS]:
            raise TypeError(f"a preconditioner has no option named {strays[0]!r}; choose from {', '.join(GROUPS)}")
        self._A = A = system_operator(A, device, threads, takes_ranks=True)
        super().__init__((A.shape[1], A.shape[0]), A._dtype, A._home, A.device, A._threads)
        self._options = core_options(A, {**options, "preconditioner": name})
        with Claim(reading=A._parts()):
            self._set_up()

    @property
    def amg_summary(self) -> AmgSummary | None:
        """The hierarchy, if this is AMG."""
        with Claim(reading=self._parts()):
            return summary_of(self._handle.amg_summary)

    def _is_made_from(self, A: Matrix) -> bool:
        return self._A is A or (isinstance(self._A, Matrix) and self._A._source is A._source)

    def _like_this_for(self, A: Matrix) -> "Preconditioner":
        """It is set up at its first use."""
        other = Preconditioner.__new__(Preconditioner)
        vars(other).update(vars(self), _A=A)
        return other

    def _set_up(self) -> None:
        self._A._prepare()
        self._handle = _core.make_preconditioner(self._A._handle, self._options)
        self._made_from = self._A._handle

    def _parts(self) -> tuple[object, ...]:
        return (self, *self._A._parts())

    def _prepare(self) -> None:
        self._A._prepare()
        if self._made_from is not self._A._handle:
            self._set_up()

    def _reread(self) -> None:
        self._A._reread()
        self._A._prepare()
        self._A._handle.refresh()
