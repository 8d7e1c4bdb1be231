"""Linear maps that both Krylith's solvers and SciPy's take."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeAlias

import numpy as np
import scipy.sparse.linalg

from krylith import _core
from krylith._arrays import Home, Vectors, executor, working_dtype
from krylith._claims import Claim
from krylith._libraries import NUMPY, Array, DType, library_of
from krylith._ranks import Ranks, together

if TYPE_CHECKING:

    class _LinearOperator(scipy.sparse.linalg.LinearOperator[Any]):
        """SciPy's stubs describe only the call that makes a LinearOperator from functions."""

        def __new__(cls, *args: Any, **kwargs: Any) -> Self: ...
        def __init__(self, dtype: DType, shape: tuple[int, int]) -> None: ...

else:
    _LinearOperator = scipy.sparse.linalg.LinearOperator

# Since then, `matvec` takes a batch of vectors along its last axis, and `matmat` a batch of blocks.
_SCIPY_TAKES_BATCHES = tuple(map(int, scipy.__version__.split(".")[:2])) >= (1, 18)


class Operator(_LinearOperator):
    """What a `Matrix`, a `Preconditioner` and a `Function` have in common.

    It is a SciPy LinearOperator, whose `@`, `matvec` and `rmatvec` also take CuPy's and PyTorch's arrays, and give the
    same kind.
    """

    _handle: _core.Operator
    _symbol = "A"  # in messages
    _packed = False
    _ranks: Ranks | None = None  # that its rows are split over

    def __init__(self, shape: tuple[int, int], dtype: DType, home: Home, device: object, threads: int) -> None:
        super().__init__(dtype, shape)
        self._dtype = dtype
        self._home = home
        self._threads = threads
        self._executor = executor(device, home.device, threads)
        self._devices = (home.device, self._executor.name)  # where an operand may be
        self._catching_up = threading.Lock()

    @property
    def device(self) -> str:
        """Where it works: "cpu" or "cuda:N"."""
        return self._devices[1]

    @property
    def name(self) -> str:
        """One word for what it is, such as "csr", "packed", "amg" or "callable"."""
        return self._handle.name

    def refresh(self) -> None:
        """Follows the matrix that it was made from, whose values have changed."""
        together(self._ranks, self._renew)

    def _renew(self) -> None:
        with Claim(writing=self._parts()):
            handle = self._handle
            self._reread()
            self._prepare()
            if self._handle is handle:
                handle.refresh()

    def matvec(self, x: Any) -> Any:
        """A @ x for a vector x. From SciPy 1.18, x may also be a batch of vectors, one in each row."""
        is_scipys = isinstance(x, np.matrix) or (_SCIPY_TAKES_BATCHES and library_of(x) is NUMPY and np.ndim(x) > 1)
        return super().matvec(x) if is_scipys and self._ranks is None else self._matvec(x)

    def rmatvec(self, x: Any) -> Any:
        """The same with A's conjugate transpose."""
        if type(x) is np.ndarray and x.ndim == 1:
            return self._product(x, is_adjoint=True)
        return super().rmatvec(x) if library_of(x) is NUMPY and self._ranks is None else self._rmatvec(x)

    # Over ranks, SciPy's own checks are passed by, since they would raise on one rank alone.

    def matmat(self, X: Any) -> Any:
        """A @ X for a block with a vector in each column."""
        return super().matmat(X) if self._ranks is None else self._matmat(X)

    def rmatmat(self, X: Any) -> Any:
        """The same with A's conjugate transpose."""
        return super().rmatmat(X) if self._ranks is None else self._rmatmat(X)

    def __matmul__(self, x: Any) -> Any:
        return self._product(x) if type(x) is np.ndarray and 0 < x.ndim <= 2 else super().__matmul__(x)

    def dot(self, x: Any) -> Any:
        """A @ x, where x may also be another operator or a scalar."""
        is_array = type(x) is np.ndarray or (library_of(x) is not NUMPY and not hasattr(x, "matvec"))
        return self._matmat(x) if is_array else super().dot(x)

    def _matvec(self, x: Any) -> Array:
        return _on_vectors(self._product, x, self.shape[1])

    def _rmatvec(self, x: Any) -> Array:
        return _on_vectors(self._adjoint_product, x, self.shape[0])

    def _matmat(self, X: Any) -> Array:
        return _on_blocks(self._product, X)

    def _rmatmat(self, X: Any) -> Array:
        return _on_blocks(self._adjoint_product, X)

    def _adjoint_product(self, given: Any) -> Array:
        return self._product(given, is_adjoint=True)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} can't be pickled or copied; make another from the same arrays")

    def _product(self, given: Any, *, is_adjoint: bool = False) -> Array:
        """With a vector, or a block with one in each column."""
        if self._ranks is None:
            return self._current_product(given, is_adjoint)
        return together(self._ranks, partial(self._current_product, given, is_adjoint))

    def _current_product(self, given: Any, is_adjoint: bool) -> Array:
        if not self._packed:
            self._catch_up()
        return self._multiply(given, is_adjoint=is_adjoint)

    def _multiply(self, given: Any, *, is_adjoint: bool = False) -> Array:
        """The same, without looking for a change to the matrix."""
        x = Vectors("x", given)
        rows, cols = self.shape[::-1] if is_adjoint else self.shape
        x.check_rows(cols, self._symbol, (rows, cols))
        is_in_parts = x.dtype.kind == "c" and self._dtype.kind != "c"
        if self._ranks is not None and self._ranks.any(is_in_parts) and not is_in_parts:
            raise TypeError(f"x is {x.dtype} here, but complex on another rank; convert it")
        if is_in_parts:
            real, imaginary = (self._multiply(part, is_adjoint=is_adjoint) for part in (x.array.real, x.array.imag))
            return real + 1j * imaginary
        operand = x.exported(self._symbol, self._dtype, self._devices, may_round=self._symbol == "M")
        y = x.home.empty((rows, *x.shape[1:]), self._dtype)
        with Claim(reading=self._parts()):
            self._prepare()
            self._handle.apply(operand, x.home.library.export(y), is_adjoint)
        return y

    def _parts(self) -> tuple[object, ...]:
        """Itself, and what it reads."""
        return (self,)

    def _prepare(self) -> None:
        """Before each use. Among other things, it orders that after the caller's writes to a GPU's values."""

    def _reread(self) -> None:
        """Brings the matrix's values up to date. That may replace the handle; if not, it needs a refresh."""

    def _is_stale(self) -> bool:
        """Whether a solve would miss a change to the matrix that it was made from."""
        return False

    def _catch_up(self) -> None:
        """Follows such a change. Threads that share it may all find one at once."""
        if self._is_stale():
            with Claim(reading=self._parts()), self._catching_up:
                if self._is_stale():
                    self._reread()


def _on_vectors(product: Callable[[Any], Array], x: Any, length: int) -> Array:
    shape = tuple(getattr(x, "shape", ()))
    if not _SCIPY_TAKES_BATCHES or len(shape) < 2 or shape == (length, 1):
        return product(x)
    if shape[-1] != length:
        raise ValueError(f"x has shape {shape}, but needs {length} entries along its last axis")
    return _on_rows(product, x)


def _on_blocks(product: Callable[[Any], Array], X: Any) -> Array:
    if not _SCIPY_TAKES_BATCHES or len(X.shape) <= 2:
        return product(X)
    return _on_rows(product, X.swapaxes(-1, -2)).swapaxes(-1, -2)


def _on_rows(product: Callable[[Any], Array], X: Array) -> Array:
    """On each vector along the last axis, all in one pass."""
    *batch, length = X.shape
    Y = product(X.reshape(math.prod(batch), length).T)
    return Y.T.reshape(*batch, Y.shape[0])


Product: TypeAlias = Callable[[Any], Any]


class Function(Operator):
    """A square operator from `function(x)`, which returns A @ x.

    `like` is a vector such as b. The function's x is a new array of that kind, length, dtype and device.
    With `device`, the solver works there, and each x and each product is copied across.
    `adjoint(x)` multiplies by A's conjugate transpose, and `refresh()` is called when a solver that uses it refreshes.
    """

    _refresh: Callable[[], object] | None = None

    def __init__(
        self,
        function: Product,
        like: Array,
        *,
        adjoint: Product | None = None,
        refresh: Callable[[], object] | None = None,
        device: object = None,
        threads: int = 0,
    ) -> None:
        model = Vectors("like", like)
        if len(model.shape) not in (1, 2):
            raise ValueError(f"like has shape {model.shape}, but must be a vector")
        shape = (model.shape[0], model.shape[0])
        super().__init__(shape, working_dtype("like", model.dtype), model.home, device, threads)
        self._refresh = refresh
        self._wrap(function, adjoint)

    @classmethod
    def _of(
        cls,
        symbol: str,
        source: Any,
        shape: tuple[int, int],
        dtype: DType,
        home: Home,
        device: object,
        threads: int,
        ranks: Ranks | None = None,
    ) -> "Function":
        """From a function or a LinearOperator."""
        self = cls.__new__(cls)
        Operator.__init__(self, shape, dtype, home, device, threads)
        self._symbol = symbol
        self._ranks = ranks
        self._refresh = source.refresh if isinstance(source, Operator) else None
        self._wrap(getattr(source, "matvec", source), getattr(source, "rmatvec", None))
        return self

    def _wrap(self, function: Product, adjoint: Product | None) -> None:
        # Closures over `self` would leave its memory to the cycle collector.
        symbol, (rows, cols), dtype, home, devices = self._symbol, self.shape, self._dtype, self._home, self._devices

        def new_input(length: int) -> tuple[Array, object]:
            x = home.empty((length,), dtype)
            return x, home.library.export(x)

        def checked(output: Any, name: str, shape: tuple[int, int]) -> object:
            if output is None:
                raise TypeError(f"{name} returned None, but must return {name} @ x")
            y = Vectors(f"{name} @ x", output.detach() if hasattr(output, "detach") else output)
            if y.shape not in ((shape[0],), (shape[0], 1)):
                raise ValueError(f"{y.name} has shape {y.shape} but {name} has shape {shape}")
            return y.exported("x", dtype, devices, may_round=True)

        is_first = self._ranks is None  # other ranks may wait for its messages

        def product(x: Array) -> object:
            # A solve from zero begins with A @ 0. The function may be costly, so it is spared that, as by SciPy.
            nonlocal is_first
            was_first, is_first = is_first, False
            if was_first and rows == cols and not (x != 0).any():
                return home.library.export(x)
            return checked(function(x), symbol, (rows, cols))

        def adjoint_product(x: Array) -> object:
            if adjoint is None:
                raise NotImplementedError(f"{symbol} has no transposed product; give it an adjoint or an rmatvec")
            return checked(adjoint(x), f"{symbol}.H", (cols, rows))

        self._callables = (new_input, product, adjoint_product)  # the handle only borrows them
        self._handle = _core.make_callable(self._executor, rows, cols, dtype.name, *self._callables)
        if self._ranks is not None:
            self._handle = _core.matrix_free(self._ranks.handle, self._handle)

    def _reread(self) -> None:
        if self._refresh is not None:
            self._refresh()
