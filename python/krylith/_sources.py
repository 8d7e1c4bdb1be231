"""Matrices from files and from the gallery, and near-null vectors from a mesh."""

from os import PathLike
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike

from krylith import _core
from krylith._arrays import Vectors, working_dtype
from krylith._libraries import Array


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


def rigid_body_modes(coordinates: Array) -> Array:
    """The motions that don't strain a body, which AMG needs as `near_null_space` in elasticity.

    `coordinates` has a row of 2 or 3 for each node. The result is the same kind of array, with a row for each unknown,
    node by node. Its 3 or 6 columns are the translations, then the rotations about the centroid.
    """
    nodes = Vectors("coordinates", coordinates)
    if len(nodes.shape) != 2 or nodes.shape[1] not in (2, 3):
        raise ValueError(f"coordinates has shape {nodes.shape}, but needs (nodes, 2) or (nodes, 3)")
    (count, axes), dtype, home = nodes.shape, working_dtype("coordinates", nodes.dtype), nodes.home
    modes = home.empty((count * axes, 3 if axes == 2 else 6), dtype)
    given = nodes.exported("the modes", dtype, (home.device,))
    _core.store_rigid_body_modes(given, dtype.name, home.library.export(modes))
    return modes
