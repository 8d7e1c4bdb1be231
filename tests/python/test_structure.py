import numpy as np
import pytest
import scipy.sparse
from systems import random_vectors

import krylith


def square_of_edges(side):
    """curl curl + 0.001 on the edges of a grid, with its gradient and coordinates."""
    along = scipy.sparse.diags([-1, 1], [0, 1], shape=(side - 1, side), dtype=np.int64)
    points, cells = scipy.sparse.identity(side, dtype=np.int64), scipy.sparse.identity(side - 1)
    gradient = scipy.sparse.vstack([scipy.sparse.kron(points, along), scipy.sparse.kron(along, points)]).tocsr()
    gradient.eliminate_zeros()
    curl = scipy.sparse.hstack([scipy.sparse.kron(along, cells), -scipy.sparse.kron(cells, along)])
    A = (curl.T @ curl + 1e-3 * scipy.sparse.identity(curl.shape[1])).tocsr()
    return A, gradient, np.indices((side, side)).reshape(2, -1).T


@pytest.mark.parametrize("dtype", [np.float64, np.complex64])
def test_ams_takes_a_mesh_of_integers_whatever_the_type_of_the_matrix(dtype):
    A, gradient, coordinates = square_of_edges(20)
    b = (A @ random_vectors(A.shape[0])).astype(dtype)
    mesh = {"gradient": gradient, "coordinates": coordinates}
    result = krylith.solve(A.astype(dtype), b, solver="cg", preconditioner="ams", rtol=1e-5, ams=mesh)
    assert result.converged
    assert result.iterations <= 20
    assert not result.warnings


def test_a_mesh_or_fields_of_the_wrong_kind_are_named():
    A, gradient, coordinates = square_of_edges(4)
    with pytest.raises(TypeError, match=r"block\.fields is float64"):
        krylith.Preconditioner(A, "block", block={"fields": np.zeros(A.shape[0])})
    with pytest.raises(ValueError, match="needs one for each of A's 24 rows"):
        krylith.Preconditioner(A, "block", block={"fields": [0, 1]})
    with pytest.raises(TypeError, match=r"ams\.gradient is complex128"):
        krylith.Preconditioner(A, "ams", ams={"gradient": 1j * gradient})
    with pytest.raises(ValueError, match=r"ams\.coordinates has shape \(16,\)"):
        krylith.Preconditioner(A, "ams", ams={"gradient": gradient, "coordinates": coordinates[:, 0]})


def test_the_options_of_a_reduced_solve_repeat_it():
    A = krylith.gallery("power_grid", 40)
    b = random_vectors(A.shape[0])
    first = krylith.solve(A, b, allow_direct=False)
    assert (first.solver, first.preconditioner, first.attempts[-1].options["reduce"]) == ("cg", "amg", True)
    np.testing.assert_array_equal(krylith.solve(A, b, **first.attempts[-1].options).x, first.x)
