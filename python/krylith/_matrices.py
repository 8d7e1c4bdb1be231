"""The caller's matrices, as the library's."""

from typing import Any, NamedTuple

import numpy as np

from krylith import _core
from krylith._arrays import Home, Vectors, check_device, check_fits, working_dtype
from krylith._libraries import Array, DType, library_of
from krylith._operators import Operator


class _Csr(NamedTuple):
    row_offsets: Array
    columns: Array
    values: Array
    is_callers: bool  # whether the values are the caller's own array


def as_matrix_source(name: str, A: Any) -> Any:
    """A sparse matrix as it is, and anything else as a dense one."""
    library = library_of(A)
    source = A if library.is_sparse(A) else library.adopt(name, A)
    if len(source.shape) != 2:
        found = f"has shape {tuple(source.shape)}" if source.shape else f"is a {type(A).__name__}"
        raise (ValueError if source.shape else TypeError)(f"{name} {found}, but must be a matrix or an operator")
    return source


class Matrix(Operator):
    """A matrix that Krylith's kernels multiply by.

    A is a sparse or dense matrix of SciPy, NumPy, CuPy or PyTorch. One in CSR is viewed, and any other is copied.
    With `device`, it is copied there, and still takes vectors from where A is. With `packed`, it is held in the
    encoding whose product reads the fewest bytes. After changing A's values, call `refresh()`.
    """

    _handle: _core.Matrix

    def __init__(self, A: Any, *, device: object = None, threads: int = 0, packed: bool = False) -> None:
        source = A._source if isinstance(A, Matrix) else as_matrix_source("A", A)
        self._build("A", source, working_dtype("A", library_of(source).dtype(source)), device, threads, packed=packed)

    @property
    def nnz(self) -> int:
        """The number of stored entries."""
        return len(self._pattern[1])

    def describe(self) -> str:
        """In a line: how it is stored and multiplied, and why."""
        return self._handle.description

    @classmethod
    def _of(cls, symbol: str, source: Any, dtype: DType, device: object, threads: int, **how: bool) -> "Matrix":
        self = cls.__new__(cls)
        self._build(symbol, source, dtype, device, threads, **how)
        return self

    def _build(
        self,
        symbol: str,
        source: Any,
        dtype: DType,
        device: object,
        threads: int,
        *,
        packed: bool = False,
        copies_values: bool = False,
    ) -> None:
        rows, cols = source.shape
        super().__init__((int(rows), int(cols)), dtype, Home.of(symbol, source), device, threads)
        self._symbol = symbol
        self._packed = packed
        self._source = source
        self._load(self._csr_of(source), copies_values=copies_values)

    def _csr_of(self, source: Any) -> _Csr:
        library = self._home.library
        if tuple(source.shape) != self.shape:
            raise ValueError(f"the new matrix has shape {tuple(source.shape)} but {self._symbol} has {self.shape}")
        csr = library.to_csr(source)
        row_offsets, columns, values = library.csr_arrays(csr)
        check_fits("the new matrix", library.dtype(values), self._symbol, self._dtype, may_round=self._symbol == "M")
        is_narrow = library.dtype(row_offsets) == library.dtype(columns) == np.int32
        index = np.dtype(np.int32 if is_narrow else np.int64)
        plain = library.contiguous(values, self._dtype)
        is_callers = csr is source and library.address(plain) == library.address(values)
        return _Csr(library.contiguous(row_offsets, index), library.contiguous(columns, index), plain, is_callers)

    def _load(self, csr: _Csr, *, copies_values: bool) -> None:
        views_values = csr.is_callers and not copies_values and self.device == self._home.device
        row_offsets, columns, values = map(self._home.library.export, csr[:3])
        self._handle = _core.make_matrix(
            self._executor, *self.shape, self._dtype.name, row_offsets, columns, values, not views_values, self._packed
        )
        self._pattern = csr[:2]
        self._viewed_values = csr.values if views_values else None

    def _has_pattern_of(self, csr: _Csr) -> bool:
        address = self._home.library.address
        return len(csr.values) == self.nnz and all(
            ours.shape == theirs.shape and (address(ours) == address(theirs) or bool((ours == theirs).all()))
            for ours, theirs in zip(self._pattern, csr[:2], strict=True)
        )

    def _follow(self, source: Any) -> bool:
        """Takes this matrix's values, and never writes the caller's. Returns whether the handle is still the same."""
        library = self._home.library
        csr = self._csr_of(source)
        viewed = self._viewed_values
        is_kept = self._has_pattern_of(csr) and (
            viewed is None or library.address(viewed) == library.address(csr.values)
        )
        if not is_kept:
            self._load(csr, copies_values=True)
        elif viewed is None:
            self._handle.assign_values(library.export(csr.values))
        self._source = source
        self._await_values()
        return is_kept

    def _source_with(self, new: Any) -> Any:
        """`new` is a matrix, or the values for the one at hand."""
        library = self._home.library
        if isinstance(new, Matrix):
            new = new._source
        old = library.values(self._source)
        if old is None or library_of(new).is_sparse(new):
            name, source = "the new matrix", as_matrix_source("the new matrix", new)
        else:
            values = Vectors("new_values", new)
            if values.shape != tuple(old.shape):
                raise ValueError(f"new_values has shape {values.shape} but A's values have shape {tuple(old.shape)}")
            name, source = values.name, values.converted("A", self._dtype, (self._home.device,))
        check_device(name, Home.of(name, source).device, "A", (self._home.device,))
        if library_of(source) is not library:
            raise TypeError(f"{name} is {type(library_of(source)).__name__}'s but A is {type(library).__name__}'s")
        return library.with_values(self._source, source) if name == "new_values" else source

    def _reread(self) -> bool:
        return self._follow(self._source)

    def _await_values(self) -> None:
        if self._viewed_values is not None and self.device != "cpu":
            self._home.library.export(self._viewed_values)

    def _rmatmat(self, X: Any) -> Array:
        return self._product(X, is_adjoint=True)
