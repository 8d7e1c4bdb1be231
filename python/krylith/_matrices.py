"""The caller's matrices, as the library's."""

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from krylith import _core
from krylith._arrays import Home, Vectors, check_detached, check_device, check_fits, name_of, working_dtype
from krylith._libraries import Array, DType, library_of
from krylith._operators import Operator


class _Csr(NamedTuple):
    row_offsets: Array
    columns: Array
    values: Array


class _Triplets(NamedTuple):
    """The library assembles them, so that new values need no sorting."""

    rows: Array
    columns: Array
    values: Array


def _as_it_is_now(source: Any) -> Any:
    """A sparse matrix itself, and anything else as a dense one. That may be a copy, so it is never kept."""
    library = library_of(source)
    return source if library.is_sparse(source) else library.plain(source)


def checked_matrix(name: str, source: Any) -> Any:
    """The caller's object as a matrix, to read its shape and dtype from."""
    check_detached(name, source)
    A = _as_it_is_now(source)
    if not A.shape:
        raise TypeError(f"{name} is a {type(source).__name__}, but must be a matrix")
    if len(A.shape) != 2:
        raise ValueError(f"{name} has shape {tuple(A.shape)}, but must be a matrix")
    return A


class Matrix(Operator):
    """A matrix that Krylith's kernels multiply by.

    A is a sparse or dense matrix of SciPy, NumPy, CuPy or PyTorch. One in canonical CSR is viewed, and any other is
    copied, and read again before each use to look for a change. With `device`, it is copied there, and still takes
    vectors from where A is.

    With `packed`, it is a copy in the encoding whose product reads the fewest bytes, and its products see A's new
    values after `refresh()`. Otherwise they follow A by themselves, as every solve does.
    """

    _handle: _core.Matrix

    def __init__(self, A: Any, *, device: object = None, threads: int = 0, packed: bool = False) -> None:
        source = A._source if isinstance(A, Matrix) else A
        dtype = library_of(source).dtype(checked_matrix("A", source))
        self._build("A", source, working_dtype("A", dtype), device, threads, packed)

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return self._handle.nnz

    def describe(self) -> str:
        """In a line: how it is stored and multiplied, and why."""
        return self._handle.description

    @classmethod
    def _of(
        cls, symbol: str, source: Any, dtype: DType, device: object, threads: int, packed: bool = False
    ) -> "Matrix":
        self = cls.__new__(cls)
        self._build(symbol, source, dtype, device, threads, packed)
        return self

    def _build(self, symbol: str, source: Any, dtype: DType, device: object, threads: int, packed: bool) -> None:
        A = _as_it_is_now(source)
        rows, cols = A.shape
        super().__init__((int(rows), int(cols)), dtype, Home.of(symbol, source), device, threads)
        self._symbol = symbol
        self._packed = packed
        csr = self._arrays_of(A)
        self._load(csr, views=self.device == self._home.device and self._are_arrays_of(A, csr))
        # Asked only now that the indices have been checked.
        if self._viewed and self._home.library.may_sort_itself(A):
            self._load(csr, views=False)
        self._remember(source, A)

    def _arrays_of(self, source: Any) -> _Csr | _Triplets:
        library = self._home.library
        if tuple(source.shape) != self.shape:
            raise ValueError(f"the new matrix has shape {tuple(source.shape)} but {self._symbol} has {self.shape}")
        check_fits("the new matrix", library.dtype(source), self._symbol, self._dtype, may_round=self._symbol == "M")
        # Repeated booleans and integers add up by their own library's rules.
        places = library.coordinates(source) if library.dtype(source).kind in "fc" else None
        if places and max(*self.shape, len(places[0])) < np.iinfo(np.int32).max:
            rows, columns = (library.contiguous(indices, np.dtype(np.int32)) for indices in places)
            return _Triplets(rows, columns, library.contiguous(library.values(source), self._dtype))
        row_offsets, columns, values = library.csr_arrays(library.to_csr(source))
        is_narrow = library.dtype(row_offsets) == library.dtype(columns) == np.int32
        index = np.dtype(np.int32 if is_narrow else np.int64)
        return _Csr(*map(library.contiguous, (row_offsets, columns, values), (index, index, self._dtype)))

    def _are_arrays_of(self, source: Any, csr: _Csr | _Triplets) -> bool:
        library = self._home.library
        if not library.is_csr(source):
            return False
        arrays = library.csr_arrays(source)
        return all(map(operator.is_, csr, arrays)) or all(
            ours.shape == theirs.shape and library.address(ours) == library.address(theirs)
            for ours, theirs in zip(csr, arrays, strict=True)
        )

    def _load(self, csr: _Csr | _Triplets, *, views: bool) -> None:
        rows, columns, values = map(self._home.library.export, csr)
        arguments = (self._executor, self.shape[0], self.shape[1], name_of(self._dtype), rows, columns, values)
        if isinstance(csr, _Triplets):
            self._handle = _core.assemble_matrix(*arguments, self._packed)
        else:
            self._handle = _core.make_matrix(*arguments, views, self._packed)
        self._nnz = len(csr.values)
        self._form = type(csr)
        self._viewed = csr if views and isinstance(csr, _Csr) else None
        self._pattern = [] if views else self._fingerprints_of(csr[:2])

    def _fingerprints_of(self, arrays: Sequence[Array]) -> list[object]:
        return [self._home.library.fingerprint(array, self._threads) for array in arrays]

    def _all_match(self, fingerprints: Sequence[object], arrays: Sequence[Array]) -> bool:
        matches = partial(self._home.library.matches, threads=self._threads)
        return len(fingerprints) == len(arrays) and all(map(matches, fingerprints, arrays))

    def _remember(self, source: Any, A: Any) -> None:
        self._source = source
        self._has_own_values = False
        self._fingerprints = [] if self._viewed else self._fingerprints_of(self._stored_arrays(A))

    def _stored_arrays(self, A: Any) -> tuple[Array, ...]:
        library = self._home.library
        if not library.is_sparse(A):
            return (A,)
        if (values := library.values(A)) is None:
            return library.csr_arrays(library.to_csr(A))
        return (values, *library.indices(A))

    def _has_shrunk(self) -> bool:
        """SciPy's eliminate_zeros compacts the arrays in place."""
        return (viewed := self._viewed) is not None and self.device == "cpu" and viewed.row_offsets[-1] != self._nnz

    def _is_stale(self) -> bool:
        if self._has_own_values:
            return False
        if viewed := self._viewed:
            return (
                self._source.shape != self.shape or self._has_shrunk() or not self._are_arrays_of(self._source, viewed)
            )
        A = _as_it_is_now(self._source)
        return tuple(A.shape) != self.shape or not self._all_match(self._fingerprints, self._stored_arrays(A))

    def _take(self, A: Any) -> None:
        """Takes this matrix's values, in place if the pattern is the same, and never writes the caller's."""
        csr = self._arrays_of(A)
        self._fingerprints = []  # which match nothing, should this be cut short
        if self._viewed:
            if self._has_shrunk() or not self._are_arrays_of(A, self._viewed):
                self._load(csr, views=False)
        elif type(csr) is self._form and len(csr.values) == self._nnz and self._all_match(self._pattern, csr[:2]):
            self._handle.assign_values(self._home.library.export(csr.values))
        else:
            self._load(csr, views=False)

    def _follow(self, source: Any) -> None:
        A = _as_it_is_now(source)
        self._take(A)
        self._remember(source, A)

    def _check_alike(self, name: str, new: Any) -> None:
        check_device(name, Home.of(name, new).device, "A", (self._home.device,))
        if (library := library_of(new)) is not self._home.library:
            raise TypeError(f"{name} is {type(library).__name__}'s but A is {type(self._home.library).__name__}'s")

    def _as_new_matrix(self, new: Any) -> Any | None:
        """None if `new` is values for the source's pattern."""
        new = new._source if isinstance(new, Matrix) else new
        old = self._home.library.values(self._source)
        if old is not None and not library_of(new).is_sparse(new):
            shape = Vectors("new_values", new).shape
            if shape == tuple(old.shape) or shape != self.shape:
                return None
        self._check_alike("the new matrix", checked_matrix("the new matrix", new))
        return new

    def _take_values(self, new_values: Any) -> None:
        library = self._home.library
        values, old = Vectors("new_values", new_values), library.values(self._source)
        if old is not None and values.shape != tuple(old.shape):
            raise ValueError(f"new_values has shape {values.shape} but A's values have shape {tuple(old.shape)}")
        self._check_alike("new_values", values.array)
        converted = values.converted("A", self._dtype, (self._home.device,))
        source = library.with_values(self._source, converted)
        if self._viewed:  # even if these are the viewed values, since the caller may go on to change them
            self._load(self._arrays_of(source), views=False)
        else:
            self._take(source)
        self._has_own_values = True

    def _reread(self) -> None:
        if not self._has_own_values:
            self._follow(self._source)

    def _prepare(self) -> None:
        if self._has_shrunk():
            raise RuntimeError(f"{self._symbol} has lost entries since it was viewed; call refresh()")
        if (viewed := self._viewed) and self.device != "cpu":
            self._home.library.export(viewed.values)
