"""The caller's dense arrays: where they are, and whether they fit an operator."""

import functools
import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from krylith import _core
from krylith._libraries import NUMPY, Array, DType, Library, library_of

SCALARS = tuple(np.dtype(name) for name in ("float32", "float64", "complex64", "complex128"))


class Home(NamedTuple):
    """Which library's arrays the caller works with, and on which device."""

    library: Library
    device: str

    @staticmethod
    def of(name: str, thing: Any) -> "Home":
        library = library_of(thing)
        if library is NUMPY:
            return _HOST
        device = library.device(thing)
        if device != "cpu" and not device.startswith("cuda:"):
            raise ValueError(f"{name} is on {device}, but must be on cpu or cuda")
        return Home(library, device)

    def empty(self, shape: tuple[int, ...], dtype: DType) -> Array:
        return self.library.empty(shape, dtype, self.device)


_HOST = Home(NUMPY, "cpu")


def executor(device: object, default: str, threads: int = 0) -> _core.Executor:
    """`device` is None or a name, or prints as one, as PyTorch's do."""
    if device is None or (str(device) == "cuda" and default != "cpu"):
        device = default
    if not isinstance(threads, int | np.integer):
        raise TypeError(f"threads is {threads!r}, but must be an integer; 0 lets OpenMP choose")
    if str(device) == "cpu":
        return _core.Executor.cpu(threads)
    if gpu := re.fullmatch(r"cuda(?::(\d{1,9}))?", str(device)):
        return _core.Executor.cuda(int(gpu[1] or 0))
    raise ValueError(f'device is {device!r}, but must be "cpu", "cuda" or "cuda:N"')


@functools.lru_cache
def working_dtype(name: str, dtype: DType) -> DType:
    """What to compute in, for values of this type."""
    working = np.dtype(np.float64) if dtype.kind in "biu" else np.dtype(dtype.name if dtype.kind in "fc" else dtype)
    if working not in SCALARS:
        raise TypeError(f"{name} is {dtype}, but must be float32, float64, complex64, complex128 or an integer")
    return working


@functools.lru_cache
def name_of(dtype: DType) -> str:
    """NumPy spells it out anew each time, which takes longer than a small product."""
    return dtype.name


def check_fits(name: str, dtype: DType, owner: str, owners_dtype: DType, *, may_round: bool = False) -> None:
    """Converting must lose nothing, or with `may_round` only precision."""
    if (
        dtype == owners_dtype
        or dtype.kind in "biu"
        or np.can_cast(dtype, owners_dtype, "same_kind" if may_round else "safe")
    ):
        return
    is_number = dtype.kind in "fc" and np.result_type(dtype, owners_dtype) in SCALARS
    mend = f"make both {np.result_type(dtype, owners_dtype)}" if is_number else f"convert {name}"
    raise TypeError(f"{name} is {dtype} but {owner} is {owners_dtype}; {mend}")


def check_device(name: str, device: str, owner: str, owners_devices: Collection[str]) -> None:
    if device not in owners_devices:
        where = " and ".join(sorted(set(owners_devices)))
        raise ValueError(f"{name} is on {device} but {owner} is on {where}; move one of them")


def check_detached(name: str, given: Any) -> None:
    if library_of(given).requires_gradient(given):
        raise ValueError(f"{name} requires a gradient, but Krylith computes none; pass {name}.detach()")


def densified(b: Any) -> Any:
    library = library_of(b)
    return library.to_dense(b) if library.is_sparse(b) else b


def dtype_of_answer(of_A: DType, of_b: DType) -> DType:
    """A real matrix solves for the two parts of a complex b."""
    return np.result_type(of_A, np.complex64) if of_b.kind == "c" else of_A


class Vectors:
    """A vector, or a block with one in each column."""

    shape: tuple[int, ...]

    def __init__(self, name: str, given: Any) -> None:
        self.name = name
        if type(given) is np.ndarray:  # the rest would take longer than a small product
            self.home, self.array, self.shape, self.dtype, self._is_list = _HOST, given, given.shape, given.dtype, False
            return
        self.home = Home.of(name, given)
        library = self.home.library
        if library.is_sparse(given):
            raise TypeError(f"{name} is sparse, but must be a dense array")
        check_detached(name, given)
        self.array = library.plain(given)
        self.shape = tuple(self.array.shape)
        self.dtype = library.dtype(self.array)
        self._is_list = library is NUMPY and not hasattr(given, "dtype")  # whose floats have no precision

    def check_rows(self, rows: int, owner: str, owners_shape: tuple[int, ...]) -> None:
        if len(self.shape) not in (1, 2) or self.shape[0] != rows:
            raise ValueError(
                f"{self.name} has shape {self.shape} but {owner} has shape {owners_shape}; "
                f"it needs ({rows},) or ({rows}, k)"
            )

    def check(self, owner: str, dtype: DType, devices: Collection[str], *, may_round: bool = False) -> None:
        check_device(self.name, self.home.device, owner, devices)
        check_fits(self.name, self.dtype, owner, dtype, may_round=may_round or self._is_list)

    def converted(self, owner: str, dtype: DType, devices: Collection[str], *, may_round: bool = False) -> Array:
        """The caller's own memory, where the library can view it."""
        if self.dtype == dtype and self.home.device in devices and self.home.library.has_plain_strides(self.array):
            return self.array
        self.check(owner, dtype, devices, may_round=may_round)
        return self.home.library.contiguous(self.array, dtype)

    def exported(self, owner: str, dtype: DType, devices: Collection[str], *, may_round: bool = False) -> object:
        return self.home.library.export(self.converted(owner, dtype, devices, may_round=may_round))
