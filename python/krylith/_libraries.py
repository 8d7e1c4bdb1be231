"""What differs between NumPy with SciPy, CuPy and PyTorch. The last two are imported only by those who use them."""

import copy
import functools
import re
import sys
from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse

from krylith import _core

Array: TypeAlias = Any
"""A NumPy array, a CuPy array or a PyTorch tensor."""

DType: TypeAlias = np.dtype[Any]

DEFAULT_STREAM = 1  # DLPack's name for the stream that Krylith works on


class Library(ABC):
    @abstractmethod
    def plain(self, array: Any) -> Array:
        """A plain dense array. A list or a lazily conjugated tensor gives a copy, which doesn't follow it."""

    def requires_gradient(self, array: Any) -> bool:
        return False

    @abstractmethod
    def dtype(self, array: Any) -> DType: ...

    @abstractmethod
    def device(self, array: Any) -> str: ...

    @abstractmethod
    def address(self, array: Array) -> int: ...

    @abstractmethod
    def empty(self, shape: tuple[int, ...], dtype: DType, device: str) -> Array:
        """Column-major."""

    @abstractmethod
    def contiguous(self, array: Array, dtype: DType) -> Array:
        """The array itself, if it can be."""

    @abstractmethod
    def has_plain_strides(self, array: Array) -> bool:
        """Whether they are positive, and give each entry an aligned place of its own."""

    @abstractmethod
    def export(self, array: Array) -> object:
        """For the bindings. On a GPU, Krylith's stream now waits for this library's current one."""

    def fingerprint(self, array: Array, threads: int) -> object:
        """What `matches` needs to tell that an array has changed: a checksum on the host, and a copy on a GPU."""
        if self.device(array) != "cpu":
            return 1 * array
        host = np.asarray(self.export(array))
        return host.dtype, host.shape, host.strides, _core.checksum(host.ravel("K").view(np.uint8), threads)

    def matches(self, fingerprint: Any, array: Array, threads: int) -> bool:
        if self.device(array) == "cpu":
            return bool(fingerprint == self.fingerprint(array, threads))
        return fingerprint.shape == array.shape and bool((fingerprint == array).all())

    @abstractmethod
    def is_sparse(self, A: Any) -> bool: ...

    @abstractmethod
    def is_csr(self, A: Any) -> bool: ...

    def may_sort_itself(self, A: Any) -> bool:
        """SciPy and CuPy sort a CSR matrix in place, even in calls that only seem to read it."""
        return not getattr(A, "has_canonical_format", True)

    @abstractmethod
    def to_csr(self, A: Any) -> Any:
        """A sparse or dense matrix in CSR: the same object, if it is."""

    @abstractmethod
    def csr_arrays(self, A: Any) -> tuple[Array, Array, Array]:
        """The row offsets, the columns and the values."""

    @abstractmethod
    def values(self, A: Any) -> Array | None:
        """The array in which a sparse matrix stores its values, if it has one."""

    @abstractmethod
    def indices(self, A: Any) -> tuple[Array, ...]:
        """The arrays that say where those values lie."""

    @abstractmethod
    def coordinates(self, A: Any) -> tuple[Array, Array] | None:
        """The rows and the columns of those values, if A is a list of triplets."""

    @abstractmethod
    def to_dense(self, A: Any) -> Array: ...

    @abstractmethod
    def with_values(self, A: Any, values: Array) -> Any:
        """A sparse matrix like A, which stays as it is."""


class _NumPyAlike(Library):
    def dtype(self, array: Any) -> DType:
        dtype: DType = array.dtype
        return dtype

    def has_plain_strides(self, array: Array) -> bool:
        if array.ndim == 1 and array.strides[0] > 0:
            is_plain = array.strides[0] % array.itemsize == 0
        else:
            is_plain = array.flags.c_contiguous or array.flags.f_contiguous
        return bool(is_plain) and self.is_aligned(array)

    def is_aligned(self, array: Array) -> bool:
        return bool(self.address(array) % array.dtype.alignment == 0)

    def is_csr(self, A: Any) -> bool:
        return getattr(A, "format", None) == "csr"

    def csr_arrays(self, A: Any) -> tuple[Array, Array, Array]:
        return A.indptr, A.indices, A.data

    def values(self, A: Any) -> Array | None:
        return A.data if self.is_sparse(A) and A.format not in ("lil", "dok") else None

    def indices(self, A: Any) -> tuple[Array, ...]:
        if A.format == "coo":
            return A.row, A.col
        return (A.offsets,) if A.format == "dia" else (A.indptr, A.indices)

    def coordinates(self, A: Any) -> tuple[Array, Array] | None:
        return (A.row, A.col) if getattr(A, "format", None) == "coo" else None

    def to_dense(self, A: Any) -> Array:
        return A.toarray()

    def with_values(self, A: Any, values: Array) -> Any:
        B = copy.copy(A)
        B.data = values
        return B


class NumPy(_NumPyAlike):
    def plain(self, array: Any) -> Array:
        return np.asarray(array)

    def device(self, array: Any) -> str:
        return "cpu"

    def address(self, array: Array) -> int:
        return int(array.__array_interface__["data"][0])

    def empty(self, shape: tuple[int, ...], dtype: DType, device: str) -> Array:
        return np.empty(shape, dtype, order="F")

    def contiguous(self, array: Array, dtype: DType) -> Array:
        converted = np.asanyarray(array, dtype, order="C")
        return converted if converted.flags.aligned else converted.copy()

    def is_aligned(self, array: Array) -> bool:
        return bool(array.flags.aligned)

    def export(self, array: Array) -> object:
        return array

    def is_sparse(self, A: Any) -> bool:
        return type(A) is not np.ndarray and scipy.sparse.issparse(A)

    def to_csr(self, A: Any) -> Any:
        return A.tocsr() if self.is_sparse(A) else scipy.sparse.csr_array(A.astype(A.dtype.name, copy=False))


class CuPy(_NumPyAlike):
    """Leaving a `with` on one of CuPy's own devices would open a context on GPU 0, so this uses `CurrentGpu`."""

    def plain(self, array: Any) -> Array:
        return array

    def device(self, array: Any) -> str:
        if hasattr(array, "matvec"):  # a LinearOperator doesn't say
            return f"cuda:{sys.modules['cupy'].cuda.get_device_id()}"
        return f"cuda:{(array.data if self.is_sparse(array) else array).device.id}"

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def empty(self, shape: tuple[int, ...], dtype: DType, device: str) -> Array:
        cupy = sys.modules["cupy"]
        with _core.CurrentGpu(int(device.removeprefix("cuda:"))):
            return cupy.empty(shape, dtype, order="F")

    def contiguous(self, array: Array, dtype: DType) -> Array:
        with _core.CurrentGpu(array.device.id):
            return array.astype(dtype, order="C", copy=False)

    def export(self, array: Array) -> object:
        with _core.CurrentGpu(array.device.id):
            return array.__dlpack__(stream=DEFAULT_STREAM)

    def fingerprint(self, array: Array, threads: int) -> object:
        with _core.CurrentGpu(array.device.id):
            return super().fingerprint(array, threads)

    def matches(self, fingerprint: Any, array: Array, threads: int) -> bool:
        with _core.CurrentGpu(array.device.id):
            return super().matches(fingerprint, array, threads)

    def is_sparse(self, A: Any) -> bool:
        return hasattr(A, "tocsr")

    def to_csr(self, A: Any) -> Any:
        from cupyx.scipy.sparse import csr_matrix

        with _core.CurrentGpu((A.data if self.is_sparse(A) else A).device.id):
            return A.tocsr() if self.is_sparse(A) else csr_matrix(A if A.dtype.kind in "fc" else A.astype(float))


class PyTorch(Library):
    def plain(self, array: Any) -> Array:
        return array.detach().resolve_conj().resolve_neg()

    def requires_gradient(self, array: Any) -> bool:
        return bool(array.requires_grad and sys.modules["torch"].is_grad_enabled())

    def dtype(self, array: Any) -> DType:
        name = str(array.dtype).removeprefix("torch.")
        if not re.fullmatch(r"bool|u?int(8|16|32|64)|float(16|32|64)|complex(64|128)", name):
            raise TypeError(f"a tensor is {name}, but must be float32, float64, complex64 or complex128")
        return np.dtype(name)

    def device(self, array: Any) -> str:
        return str(array.device)

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def empty(self, shape: tuple[int, ...], dtype: DType, device: str) -> Array:
        torch = sys.modules["torch"]
        return torch.empty_strided(shape, (1, shape[0])[: len(shape)], dtype=getattr(torch, dtype.name), device=device)

    def contiguous(self, array: Array, dtype: DType) -> Array:
        return array.to(getattr(sys.modules["torch"], dtype.name)).contiguous()

    def has_plain_strides(self, array: Array) -> bool:
        return bool(array.stride(0) > 0 if array.ndim == 1 else array.is_contiguous() or array.T.is_contiguous())

    def export(self, array: Array) -> object:
        if not array.is_cuda:
            return array.numpy()
        with sys.modules["torch"].cuda.device(array.device):
            return array.__dlpack__(stream=DEFAULT_STREAM)

    def is_sparse(self, A: Any) -> bool:
        return self._layout(A) != "strided"

    def is_csr(self, A: Any) -> bool:
        return self._layout(A) == "sparse_csr"

    def to_csr(self, A: Any) -> Any:
        if self._layout(A) in ("sparse_bsr", "sparse_bsc"):
            A = A.to_sparse_coo()
        return A if self.is_csr(A) else A.to_sparse_csr()

    def csr_arrays(self, A: Any) -> tuple[Array, Array, Array]:
        return A.crow_indices(), A.col_indices(), self.plain(A.values())

    def values(self, A: Any) -> Array | None:
        if not self.is_sparse(A):
            return None
        return self.plain(A._values() if self._layout(A) == "sparse_coo" else A.values())

    def indices(self, A: Any) -> tuple[Array, ...]:
        if self._layout(A) == "sparse_coo":
            return (A._indices(),)
        by_rows = self._layout(A) in ("sparse_csr", "sparse_bsr")
        return (A.crow_indices(), A.col_indices()) if by_rows else (A.ccol_indices(), A.row_indices())

    def coordinates(self, A: Any) -> tuple[Array, Array] | None:
        is_list = self._layout(A) == "sparse_coo" and A.dense_dim() == 0
        return (A._indices()[0], A._indices()[1]) if is_list else None

    def to_dense(self, A: Any) -> Array:
        return A.to_dense()

    def with_values(self, A: Any, values: Array) -> Any:
        torch = sys.modules["torch"]
        if self._layout(A) == "sparse_coo":
            return torch.sparse_coo_tensor(A._indices(), values, A.shape, check_invariants=False)
        return torch.sparse_compressed_tensor(
            *self.indices(A), values, A.shape, layout=A.layout, device=A.device, check_invariants=False
        )

    @staticmethod
    def _layout(A: Any) -> str:
        return str(A.layout).removeprefix("torch.")


NUMPY = NumPy()
_BY_PACKAGE = {"cupy": (_CUPY := CuPy()), "cupyx": _CUPY, "torch": PyTorch()}


def library_of(thing: Any) -> Library:
    """Of an array, a sparse matrix or a LinearOperator, or of a subclass of one."""
    kind: Any = type(thing)
    return _library_of_type(kind)


@functools.lru_cache
def _library_of_type(kind: type) -> Library:
    packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((_BY_PACKAGE[package] for package in packages if package in _BY_PACKAGE), NUMPY)
