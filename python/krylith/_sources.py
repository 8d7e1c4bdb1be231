"""Matrices from files and from the gallery."""

from os import PathLike
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from krylith import _core


def gallery(
    name: str, size: int, *, dtype: DTypeLike = np.float64, index_dtype: DTypeLike = np.int32
) -> "scipy.sparse.csr_array[Any]":
    """A generated test matrix, such as `gallery("diffusion7", 100)`. `gallery_names()` lists them."""
    arrays, shape = _core.gallery(name, size, np.dtype(dtype).name, np.dtype(index_dtype).name)
    return scipy.sparse.csr_array(arrays, shape)


def read_matrix(
    path: str | PathLike[str],
    *,
    dtype: DTypeLike | None = None,
    index_dtype: DTypeLike = np.int32,
    petsc_scalar: str = "auto",
) -> "scipy.sparse.csr_array[Any]":
    """Reads any file that the `krylith` command does, by default as float64 or complex128. A bad one is an OSError.

    `petsc_scalar`, such as "complex64" or "float128", states the scalar type of the PETSc that wrote the file.
    """
    dtype_name = None if dtype is None else np.dtype(dtype).name
    arrays, shape = _core.read_matrix(path, dtype_name, np.dtype(index_dtype).name, petsc_scalar)
    return scipy.sparse.csr_array(arrays, shape)
