"""Operators whose rows are split over the ranks of an mpi4py communicator, for `solve`, `Solver` and `Preconditioner`.

Rank 0 has the first rows, rank 1 the next, and so on, and a rank may have none. An operator's shape and its vectors
count this rank's rows. All ranks make each call on it or on its solver together, and an error on one is raised on all.
"""

from collections.abc import Callable

from krylith import _core, _matrices, _operators
from krylith._libraries import Array
from krylith._operators import Operator, Product
from krylith._ranks import Communicator, Ranks, together

__all__ = ["Function", "Matrix"]


class Matrix(Operator):
    """A square matrix, from this rank's rows as a matrix that is as wide as the whole.

    `rows` and `device` are as for `krylith.Matrix`, and each solve and product follows the present values of `rows`.
    With `threads=0`, the ranks of a node divide its cores.
    """

    _handle: "_core.DistributedMatrix"
    _ranks: Ranks

    def __init__(self, comm: Communicator, rows: object, *, device: object = None, threads: int = 0) -> None:
        self._ranks = Ranks(comm)
        together(self._ranks, lambda: self._build(rows, device, self._ranks.threads(threads)))

    @property
    def first_row(self) -> int:
        """The number of this rank's first row in the whole matrix, from 0."""
        return self._handle.first_row

    @property
    def global_nnz(self) -> int:
        """The number of stored entries on all ranks."""
        return self._handle.global_nnz

    def _build(self, rows: object, device: object, threads: int) -> None:
        self._rows = own = _matrices.Matrix(rows, device=device, threads=threads)
        super().__init__((own.shape[0], own.shape[0]), own._dtype, own._home, own.device, threads)
        self._distribute()

    def _distribute(self) -> None:
        self._handle = _core.distributed_matrix(self._ranks.handle, self._rows._handle)
        self._made_from = self._rows._handle

    def _prepare(self) -> None:
        self._rows._prepare()

    def _is_stale(self) -> bool:
        # The second holds if another rank failed after this one had read its rows again.
        return self._ranks.any(self._rows._is_stale() or self._made_from is not self._rows._handle)

    def _reread(self) -> None:
        self._rows._reread()
        if self._ranks.any(self._made_from is not self._rows._handle):
            self._distribute()


class Function(_operators.Function):
    """A square operator from `function(x)`, which takes this rank's rows of x and returns those of A @ x.

    It is called on all ranks together, even on one without rows, so it can exchange its own halo. It must not raise
    while another rank waits for its messages. The other arguments are those of `krylith.Function`.
    """

    def __init__(
        self,
        comm: Communicator,
        function: Product,
        like: Array,
        *,
        adjoint: Product | None = None,
        refresh: Callable[[], object] | None = None,
        device: object = None,
        threads: int = 0,
    ) -> None:
        self._ranks = ranks = Ranks(comm)
        build = super().__init__
        together(
            ranks,
            lambda: build(
                function, like, adjoint=adjoint, refresh=refresh, device=device, threads=ranks.threads(threads)
            ),
        )
