"""The MPI ranks that an operator's rows are split over. They must all take the same way through the package."""

import sys
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from krylith import _core

T = TypeVar("T")


class Communicator(Protocol):
    """Such as mpi4py's `MPI.COMM_WORLD`."""

    def py2f(self) -> int: ...


class Ranks:
    """It asks for the handle at each call, so that a communicator that has been freed is an error."""

    def __init__(self, comm: Communicator) -> None:
        if not _core.has_mpi:
            raise RuntimeError("this build of Krylith has no MPI; install MPI, and build Krylith from source")
        if not hasattr(comm, "py2f"):
            raise TypeError(f"comm is a {type(comm).__name__}, but must be a communicator of mpi4py")
        self._comm = comm

    @property
    def handle(self) -> int:
        MPI = sys.modules.get("mpi4py.MPI")
        if MPI is not None and (not MPI.Is_initialized() or MPI.Is_finalized()):  # it would abort in the conversion
            raise ValueError("MPI isn't running; use krylith.mpi between MPI.Init and MPI.Finalize")
        return self._comm.py2f()

    def any(self, holds: bool) -> bool:
        return _core.sum_over_ranks(self.handle, float(holds)) > 0

    def threads(self, asked: int) -> int:
        """By default, the ranks of a node divide its cores."""
        return asked or _core.threads_of_rank(self.handle)


def ranks_of(operator: Any) -> Ranks | None:
    """Also of a sum, a product or a transpose that SciPy has made, whose parts are its `args`."""
    if not hasattr(operator, "matvec"):
        return None
    parts = getattr(operator, "args", ())
    of_parts = map(ranks_of, parts if isinstance(parts, tuple) else ())
    own = getattr(operator, "_ranks", None)
    return own if isinstance(own, Ranks) else next(filter(None, of_parts), None)


def together(ranks: Ranks | None, work: Callable[[], T]) -> T:
    """Returns work(), or raises on every rank."""
    return work() if ranks is None else _core.together(ranks.handle, work)
