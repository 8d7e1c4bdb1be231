"""Krylith's matrices and preconditioners in other people's solvers."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse.linalg
from systems import DTYPES, Kind, convection, diffusion, random_vectors, residual, to_numpy

import krylith


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("packed", [False, True])
def test_products(kind, dtype, packed):
    A = scipy.sparse.csr_array(convection(dtype=dtype)[:, :30])
    matrix = krylith.Matrix(kind.matrix(A), packed=packed, device=kind.solves_on)
    assert (matrix.shape, matrix.dtype, matrix.nnz) == (A.shape, A.dtype, A.nnz)
    assert matrix.name == ("packed" if packed else "csr")
    for x in (random_vectors(30, dtype=dtype), random_vectors(30, 3, dtype=np.result_type(dtype, "F"))):
        given = kind.array(x)
        y = matrix @ given
        assert (type(y), y.dtype) == (type(given), given.dtype)
        np.testing.assert_allclose(to_numpy(y), A @ x, atol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("packed", [False, True])
def test_scipys_algebra_of_operators(packed):
    A, X = scipy.sparse.csr_array(convection(dtype=complex)[:, :30]), random_vectors(49, 2, dtype=complex)
    matrix = krylith.Matrix(A, packed=packed)
    np.testing.assert_allclose(matrix.H @ X, A.conj().T @ X)
    np.testing.assert_allclose(matrix.T @ X[:, 0], A.T @ X[:, 0])
    np.testing.assert_allclose(X.T @ matrix, X.T @ A)
    np.testing.assert_allclose((2 * matrix @ matrix.H) @ X, 2 * A @ A.conj().T @ X)


takes_batches = np.lib.NumpyVersion(scipy.__version__) >= "1.18.0"


@pytest.mark.skipif(not takes_batches, reason="SciPy takes batches from 1.18")
@pytest.mark.parametrize("cols", [49, 30, 1])
@pytest.mark.parametrize("batch", [(49,), (2,), (2, 3), (0,)])
def test_a_batch_of_rows(kind, cols, batch):
    A = scipy.sparse.csr_array(convection(dtype=complex)[:, :cols])
    matrix, dense = krylith.Matrix(kind.matrix(A), device=kind.solves_on), A.toarray()
    X, Y = random_vectors(*batch, cols, dtype=complex), random_vectors(*batch, 49, dtype=complex)
    blocks = random_vectors(*batch, cols, 2, dtype=complex)
    for given, product, expected in [
        (X, matrix.matvec, X @ dense.T),
        (Y, matrix.rmatvec, Y @ dense.conj()),
        (blocks, matrix.dot, dense @ blocks),
    ]:
        found = product(kind.array(given))
        assert (type(found), tuple(found.shape)) == (type(kind.array(given)), expected.shape)
        np.testing.assert_allclose(to_numpy(found), expected, atol=1e-12)
    with pytest.raises(ValueError, match="shape"):
        matrix.matvec(kind.array(np.ones((49, 7))))


@pytest.mark.skipif(not takes_batches, reason="SciPy takes batches from 1.18")
@pytest.mark.parametrize("derive", [lambda A: A, lambda A: A.H, lambda A: A.T, lambda A: 2 * A @ A.H + A])
def test_batches_in_scipys_algebra_of_operators(derive):
    A = convection(dtype=complex)
    X = random_vectors(2, 49, 49, dtype=complex)
    for ours in (krylith.Matrix(A), krylith.Preconditioner(A, "jacobi"), krylith.Preconditioner(A, "ic0")):
        theirs = scipy.sparse.linalg.aslinearoperator(ours @ np.eye(49))
        for method in ("matvec", "rmatvec", "matmat", "rmatmat", "dot", "rdot"):
            for x in (X, X[0]):
                expected = getattr(derive(theirs), method)(x)
                np.testing.assert_allclose(getattr(derive(ours), method)(x), expected, atol=1e-11)


@pytest.mark.skipif(takes_batches, reason="SciPy takes batches from 1.18")
def test_matvec_takes_columns_where_scipy_takes_no_batches():
    A, X = convection(), random_vectors(49, 49)
    np.testing.assert_allclose(krylith.Matrix(A).matvec(X), A @ X, atol=1e-12)


@pytest.mark.filterwarnings("ignore:Calling `r?matvec` on 'column vectors':FutureWarning")
def test_matvec_takes_one_column(kind):
    A, x = convection(), random_vectors(49, 1)
    matrix = krylith.Matrix(kind.matrix(A), device=kind.solves_on)
    np.testing.assert_allclose(to_numpy(matrix.matvec(kind.array(x))), A @ x, atol=1e-12)
    np.testing.assert_allclose(to_numpy(matrix.rmatvec(kind.array(x))), A.T @ x, atol=1e-12)


@pytest.mark.parametrize(
    "method", ["bicg", "bicgstab", "cg", "cgs", "gmres", "lgmres", "lsmr", "lsqr", "minres", "qmr"]
)
@pytest.mark.parametrize("packed", [False, True])
def test_a_matrix_in_scipys_solvers(method, packed):
    A, b = diffusion(), random_vectors(49)
    solve = getattr(scipy.sparse.linalg, method)
    np.testing.assert_allclose(solve(krylith.Matrix(A, packed=packed), b)[0], solve(A, b)[0], atol=1e-6)


@pytest.mark.parametrize("name", [name for name in krylith.preconditioner_names() if name != "none"])
@pytest.mark.parametrize("kind", [Kind("numpy", "cpu"), Kind("numpy", "cpu", "cuda")], ids=str, indirect=True)
def test_a_preconditioner_speeds_scipys_solver_up(kind, name):
    A, b = diffusion(20), random_vectors(400)

    def iterations(M):
        norms = []
        x, info = scipy.sparse.linalg.gmres(A, b, M=M, callback=norms.append, callback_type="pr_norm")
        assert info == 0
        assert residual(A, b, x) <= 1e-5
        return len(norms)

    assert iterations(krylith.Preconditioner(A, name, device=kind.solves_on)) < iterations(None)


@pytest.mark.parametrize("name", krylith.preconditioner_names()[1:])
def test_a_preconditioners_adjoint(name):
    A = diffusion(dtype=complex) if name in ("fsai", "ic0") else convection(dtype=float if name == "amg" else complex)
    M = krylith.Preconditioner(A, name, amg={"precision": "double", "coarsest_rows": 10})
    np.testing.assert_allclose(M.H @ np.eye(49), (M @ np.eye(49)).conj().T, atol=1e-14)
    assert scipy.sparse.linalg.bicg(A, random_vectors(49), M=M)[1] == 0


@pytest.mark.parametrize("name", ["chebyshev", "ilu0"])
def test_the_adjoint_follows_a_refresh(name):
    A = diffusion()
    M = krylith.Preconditioner(A, name)
    before = M.H @ np.eye(49)
    A.data[:] = np.where(A.data < 0, np.linspace(-1, 0, A.nnz), A.data)
    M.refresh()
    np.testing.assert_allclose(M.H @ np.eye(49), (M @ np.eye(49)).T, atol=1e-14)
    assert not np.allclose(M.H @ np.eye(49), before)


def test_a_preconditioner_in_float_serves_a_solve_in_double():
    A, b = diffusion(20), random_vectors(400)
    M = krylith.Preconditioner(A.astype("f4"), "amg")
    assert residual(A, b, scipy.sparse.linalg.cg(A, b, M=M, rtol=1e-10)[0]) <= 1e-10
    assert residual(A, b, krylith.solve(A, b, preconditioner=M, rtol=1e-10).x) <= 1e-10


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_a_solver_as_a_preconditioner(kind, dtype):
    A, b = convection(12, dtype), random_vectors(144, dtype=dtype)
    given, seen = kind.matrix(A), []
    inner = krylith.Solver(
        given, solver="bicgstab", preconditioner="jacobi", rtol=1e-2, callback=seen.append, device=kind.solves_on
    )
    inner.solve(kind.array(b))
    seen.clear()
    result = krylith.solve(given, kind.array(b), preconditioner=inner, rtol=1e-10, device=kind.solves_on)
    assert residual(A, b, result.x) <= 1e-10
    # A Python function would be named "callable".
    assert (result.solver, result.preconditioner, seen) == ("fgmres", "bicgstab", [])
    assert result.iterations <= 6


@pytest.mark.parametrize("layout", ["csr", "coo"])
def test_a_direct_solver_as_a_preconditioner_follows_refresh_and_its_own_update(layout):
    A, b = convection().asformat(layout), random_vectors(49)
    factors = krylith.Solver(A, solver="direct")
    outer = krylith.Solver(A, solver="gmres", preconditioner=factors, rtol=1e-10)
    assert outer.solve(b).iterations == 1
    A.data[A.data > 0] *= 2
    assert krylith.solve(A, b, solver="gmres", preconditioner=factors, rtol=1e-10).iterations > 1
    outer.refresh()
    assert outer.solve(b).iterations == 1
    factors.update(diffusion().asformat(layout))
    assert outer.solve(b).iterations > 1
    del factors
    outer.update(diffusion().asformat(layout))
    assert outer.solve(b).iterations == 1


@pytest.mark.parametrize("method", ["direct", "gmres"])
def test_a_solver_in_scipys_algebra_of_operators(method):
    A = convection(dtype=complex)
    inverse = krylith.Solver(A, solver=method, rtol=1e-12).as_operator()
    np.testing.assert_allclose(inverse @ A.toarray(), np.eye(49), atol=1e-10)
    np.testing.assert_allclose(inverse.H @ A.conj().T.toarray(), np.eye(49), atol=1e-10)


def test_factors_in_float_serve_a_solve_in_double_and_are_refreshed_with_it():
    A, b = convection(), random_vectors(49)
    single = A.astype("f4")
    solver = krylith.Solver(A, solver="fgmres", preconditioner=krylith.Solver(single, solver="direct"), rtol=1e-10)
    for matrix in (A, single):
        matrix.data[matrix.data > 0] *= 2
    solver.refresh()
    result = solver.solve(b)
    assert residual(A, b, result.x) <= 1e-10
    assert result.iterations <= 2


def test_in_cupys_solver():
    kind = Kind("cupy", "cuda").require()
    A, b = diffusion(20), random_vectors(400)
    matrix = krylith.Matrix(kind.matrix(A), packed=True)
    cg = pytest.importorskip("cupyx.scipy.sparse.linalg").cg
    x, info = cg(matrix, kind.array(b), M=krylith.Preconditioner(matrix, "amg"), maxiter=10)
    assert info == 0
    assert residual(A, b, x) <= 1e-5


def test_refresh(kind):
    A, x = convection(), random_vectors(49)
    given = kind.matrix(A)
    matrix = krylith.Matrix(given, packed=True, device=kind.solves_on)
    jacobi = krylith.Preconditioner(given, "jacobi", device=kind.solves_on)
    kind.values(given)[:] *= 3
    matrix.refresh()
    jacobi.refresh()
    np.testing.assert_allclose(to_numpy(matrix @ kind.array(x)), 3 * A @ x)
    np.testing.assert_allclose(to_numpy(jacobi @ kind.array(x)), x / (3 * A.diagonal()))


def test_a_function_in_a_solver(kind):
    A, b = diffusion(), random_vectors(49)
    dense = kind.array(A.toarray())
    function = krylith.Function(lambda x: dense @ x, like=kind.array(b), device=kind.solves_on)
    solver = krylith.Solver(function, solver="cg", preconditioner="chebyshev")
    assert residual(A, b, solver.solve(kind.array(b)).x) <= 1e-8
    dense *= 2
    solver.refresh()
    assert residual(2 * A, b, solver.solve(kind.array(b)).x) <= 1e-8


def test_a_function_with_an_adjoint_and_a_refresh(kind):
    A, b = convection(dtype=complex).toarray(), random_vectors(49, dtype=complex)
    dense = kind.array(A)
    function = krylith.Function(
        lambda x: dense @ x,
        like=kind.array(b),
        adjoint=lambda x: dense.conj().T @ x,
        refresh=lambda: dense.__imul__(2),
        device=kind.solves_on,
    )
    np.testing.assert_allclose(to_numpy(function.rmatvec(kind.array(b))), A.conj().T @ b)
    solver = krylith.Solver(function, solver="lsmr")
    solver.refresh()
    assert residual(2 * A, b, solver.solve(kind.array(b)).x) <= 1e-6


@pytest.mark.parametrize("ordering", [krylith.amd_ordering, krylith.nested_dissection_ordering])
def test_an_ordering_leaves_the_hub_of_a_star_until_last(kind, ordering):
    star = 50 * np.eye(40)
    star[0, 1:] = star[1:, 0] = 1
    order = ordering(kind.matrix(scipy.sparse.csr_array(star)))
    assert sorted(order) == list(range(40))
    assert np.count_nonzero(np.linalg.cholesky(star[order][:, order])) == 40 + 39
    with pytest.raises(ValueError, match="square"):
        ordering(star[1:])


def test_the_gallery_packs_into_diagonals():
    A = krylith.gallery("diffusion7", 12, dtype="f4", index_dtype="i8")
    assert (A.shape, A.dtype, A.nnz) == ((12**3, 12**3), np.float32, 7 * 12**3 - 6 * 12**2)
    assert "diffusion7" in krylith.gallery_names()
    assert "diagonals" in krylith.Matrix(A, packed=True).describe()


def test_a_petsc_scalar_can_be_stated(tmp_path):
    row = np.array([4, -1 + 1j], ">c8")
    (tmp_path / "A").write_bytes(np.array([1211216, 1, 2, 2, 2, 0, 1], ">i4").tobytes() + row.tobytes())
    with pytest.raises(OSError, match=r"look like complex64.*petsc_scalar"):
        krylith.read_matrix(tmp_path / "A")
    np.testing.assert_array_equal(krylith.read_matrix(tmp_path / "A", petsc_scalar="complex64").toarray(), [row])


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_read_matrix(tmp_path, dtype):
    A = convection(dtype=dtype)
    scipy.io.mmwrite(tmp_path / "A.mtx", A)
    read = krylith.read_matrix(tmp_path / "A.mtx")
    assert read.dtype == dtype
    np.testing.assert_allclose(read.toarray(), A.toarray(), rtol=1e-15)
