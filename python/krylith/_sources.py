"""Matrices from files and from the gallery."""

from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

from krylith import _core

Path: TypeAlias = str | PathLike[str]


def gallery(
    name: str, size: int, *, dtype: DTypeLike = np.float64, index_dtype: DTypeLike = np.int32
) -> "scipy.sparse.csr_array[Any]":
    """A generated test matrix, such as `gallery("diffusion7", 100)`. `gallery_names()` lists them."""
    arrays, shape = _core.gallery(name, size, np.dtype(dtype).name, np.dtype(index_dtype).name)
    return scipy.sparse.csr_array(arrays, shape)


def _open(path: Path, options: dict[str, str | int | None]) -> _core.InputFile:
    return _core.InputFile(path, {name: str(value) for name, value in options.items() if value is not None})


def _name_for(dtype: DTypeLike | None, file: _core.InputFile) -> str:
    return np.dtype((complex if file.is_complex else float) if dtype is None else dtype).name


def _matrix_in(file: _core.InputFile, dtype: DTypeLike | None, index_dtype: DTypeLike) -> "scipy.sparse.csr_array[Any]":
    arrays, shape = file.read_matrix(_name_for(dtype, file), np.dtype(index_dtype).name)
    return scipy.sparse.csr_array(arrays, shape)


def _vectors_in(file: _core.InputFile, dtype: DTypeLike | None) -> NDArray[Any]:
    values, shape = file.read_dense(_name_for(dtype, file))
    return values if 1 in shape else values.reshape(shape, order="F")


def read_matrix(
    path: Path, *, dtype: DTypeLike | None = None, index_dtype: DTypeLike = np.int32, **options: str | int | None
) -> "scipy.sparse.csr_array[Any]":
    """Reads any file that the `krylith` command does, by default as float64 or complex128. A bad one is an OSError.

    The options settle what a file leaves open, or limit its size: `variable`, `rhs_variable`, `layout`, `index_base`,
    `petsc_scalar`, `max_order`, `max_line_length` and `max_decompressed_bytes`.
    """
    return _matrix_in(_open(path, options), dtype, index_dtype)


def read_dense(path: Path, *, dtype: DTypeLike | None = None, **options: str | int | None) -> NDArray[Any]:
    """The same for a right-hand side or a table. One row or one column becomes a vector."""
    file = _open(path, options)
    return _vectors_in(file if options.get("variable") else file.as_right_hand_side(), dtype)


def read_system(
    path: Path, *, dtype: DTypeLike | None = None, index_dtype: DTypeLike = np.int32, **options: str | int | None
) -> "tuple[scipy.sparse.csr_array[Any], NDArray[Any] | None]":
    """A file's matrix, and the right-hand side that is stored with it, or None."""
    file = _open(path, options)
    A, stored = _matrix_in(file, dtype, index_dtype), file.right_hand_side()
    return A, None if stored is None else _vectors_in(stored, dtype)
