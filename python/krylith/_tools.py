"""What a preconditioner may need, and SciPy and CuPy don't give."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from krylith import _core
from krylith._arrays import Vectors, working_dtype
from krylith._libraries import Array
from krylith._matrices import Matrix


def amd_ordering(A: Any) -> NDArray[np.int32]:
    """The approximate minimum degree ordering p of the pattern of A + A.T, for a square matrix of any library.

    A factorisation of `A[p][:, p]` has little fill. It is found on the host, and so is a NumPy array.
    """
    matrix = Matrix(A)
    return _core.amd_ordering(matrix._handle)


def nested_dissection_ordering(A: Any) -> NDArray[np.int32]:
    """Like `amd_ordering`, by nested dissection, which gives large meshes less fill."""
    matrix = Matrix(A)
    return _core.nested_dissection_ordering(matrix._handle)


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
