"""krylith.scipy beside scipy.sparse.linalg."""

import inspect
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse.linalg
from systems import convection, diffusion, random_vectors, residual, to_numpy

import krylith

A = diffusion(12)
b = random_vectors(144)
jacobi = scipy.sparse.diags(1 / A.diagonal())


@pytest.fixture(params=["bicgstab", "cg", "gmres", "minres"])
def method(request):
    return getattr(krylith.scipy, request.param)


def scipys(method):
    return getattr(scipy.sparse.linalg, method.__name__)


def test_signatures_extend_scipys(method):
    ours = inspect.signature(method).parameters
    for name, theirs in inspect.signature(scipys(method)).parameters.items():
        assert (ours[name].default, ours[name].kind) == (theirs.default, theirs.kind)


def test_every_kind_of_array(method, kind):
    given = kind.array(b[:, None])
    seen = []
    x, info = method(
        kind.matrix(A), given, given, M=kind.matrix(jacobi.tocsr()), callback=seen.append, device=kind.solves_on
    )
    assert (type(x), x.shape, info) == (type(given), (144,), 0)
    assert residual(A, b, x) <= 1e-5
    if method is not krylith.scipy.gmres:
        np.testing.assert_array_equal(to_numpy(seen[-1]), to_numpy(x))


@pytest.mark.parametrize("tolerance", [1e-2, 1e-6, 1e-12])
def test_rtol_and_atol(method, tolerance):
    for options in ({"rtol": tolerance}, {"rtol": 0, "atol": tolerance * np.linalg.norm(b)}):
        x, info = method(A, b, **options)
        assert info == 0
        assert tolerance / 10 < residual(A, b, x) <= tolerance


def test_unbounded_arguments(method):
    assert method(A, b, atol=np.inf, callback=pytest.fail)[1] == 0
    assert method(A, b, rtol=np.inf, callback=pytest.fail)[1] == 0
    assert method(A, b, maxiter=np.int32(2**30))[1] == 0


def test_x0(method):
    exact = np.linalg.solve(A.toarray(), b)
    x, info = method(A, b, exact, callback=pytest.fail)
    assert info == 0
    assert x is not exact
    np.testing.assert_array_equal(x, exact)
    np.testing.assert_allclose(method(A, b, "Mb", M=np.linalg.inv(A.toarray()), callback=pytest.fail)[0], exact)
    np.testing.assert_array_equal(method(A, b, "Mb", M="jacobi", maxiter=0)[0], jacobi @ b)


def test_a_guess_of_zero_costs_no_product(method):
    seen = []
    operator = scipy.sparse.linalg.LinearOperator(A.shape, lambda x: seen.append(x) or A @ x, dtype=float)
    x, info = method(operator, b, 0 * b, M=np.linalg.inv(A.toarray()))
    assert info == 0
    assert residual(A, b, x) <= 1e-5
    assert len(seen) <= 3
    np.testing.assert_array_less(0, np.linalg.norm(seen[0]))


def test_b_of_zero(method):
    x, info = method(A, np.zeros(144), b)
    assert (x.any(), info) == (False, 0)


@pytest.mark.parametrize("maxiter", [1, 3])
def test_maxiter_gives_scipys_x_and_info(method, maxiter):
    options = {"rtol": 1e-14, "maxiter": maxiter, **({"restart": 2} if method is krylith.scipy.gmres else {})}
    x, info = method(A, b, b / 10, **options)
    expected = scipys(method)(A, b, b / 10, **options)
    assert info == expected[1] == maxiter
    np.testing.assert_allclose(x, expected[0], atol=1e-12)


def test_no_iterations_are_no_success(method):
    assert method(A, b, maxiter=0)[1] > 0


@pytest.mark.parametrize("name", ["cg", "bicgstab", "minres"])
@pytest.mark.parametrize("M", [None, jacobi, scipy.sparse.linalg.aslinearoperator(jacobi), "jacobi"], ids=type)
def test_the_callback_gets_scipys_iterates(name, M):
    ours, theirs = [], []
    getattr(krylith.scipy, name)(A, b, rtol=1e-14, maxiter=8, M=M, callback=ours.append)
    M = jacobi if isinstance(M, str) else M
    getattr(scipy.sparse.linalg, name)(A, b, rtol=1e-14, maxiter=8, M=M, callback=lambda x: theirs.append(x.copy()))
    np.testing.assert_allclose(ours, theirs, atol=1e-10)


@pytest.mark.parametrize("callback_type", ["x", "pr_norm", "legacy"])
@pytest.mark.parametrize("maxiter", [3, None])
@pytest.mark.parametrize("restart", [4, None])
def test_gmres_callbacks_and_restarts(callback_type, maxiter, restart):
    def run(gmres):
        seen = []
        options = {"restart": restart, "maxiter": maxiter, "callback_type": callback_type}
        x, info = gmres(convection(12), b, rtol=1e-9, callback=lambda value: seen.append(1 * value), **options)
        return x, info, seen

    (x, info, seen), expected = run(krylith.scipy.gmres), run(scipy.sparse.linalg.gmres)
    assert info == expected[1]
    np.testing.assert_allclose(x, expected[0], atol=1e-12)
    np.testing.assert_allclose(seen, expected[2], atol=1e-12)
    assert type(seen[0]) is type(expected[2][0])


@pytest.mark.parametrize("dtypes", ["ff", "fd", "df", "dD", "Fd", "fF", "ll", "fl"])
def test_types_are_promoted_as_in_scipy(method, dtypes):
    matrix, vector = A.astype(dtypes[0]), (10 * b).astype(dtypes[1])
    for given in (matrix, scipy.sparse.linalg.aslinearoperator(matrix), krylith.Matrix(matrix)):
        x, info = method(given, vector, M=jacobi)
        assert (x.dtype, info) == (np.result_type(*(np.dtype(code.replace("l", "d")) for code in dtypes)), 0)
        assert residual(A, vector, x) <= 1e-5


def test_a_real_preconditioner_of_ours_for_a_complex_b(method):
    x, info = method(A, (1 + 2j) * b, M=krylith.Preconditioner(A, "ic0"))
    assert info == 0
    assert residual(A, (1 + 2j) * b, x) <= 1e-5


def test_a_breakdown_is_negative():
    swap = np.array([[0.0, 1.0], [1.0, 0.0]])
    assert krylith.scipy.cg(swap, [1, 0])[1] < 0


def test_an_unattainable_tolerance_is_no_success(method):
    x, info = method(A.astype("f4"), b.astype("f4"), rtol=1e-12)
    assert info > 0
    assert residual(A, b, x) <= 1e-6


@pytest.mark.parametrize("M", [None, "jacobi"])
def test_minres_shifts_checks_and_shows(capsys, M):
    x, info = krylith.scipy.minres(A, b, shift=5.3, M=M, check=True, show=True, rtol=1e-9)
    assert info == 0
    assert residual(A - 5.3 * scipy.sparse.identity(144), b, x) <= 1e-9
    assert capsys.readouterr().out.startswith("converged")
    with pytest.raises(ValueError, match="A isn't symmetric"):
        krylith.scipy.minres(convection(12), b, check=True)
    with pytest.raises(ValueError, match="M isn't symmetric"):
        krylith.scipy.minres(A, b, M=convection(12), check=True)


def test_misuse(method):
    with pytest.raises(ValueError, match=r"\(144, 100\), but must be square"):
        method(A[:, :100], b)
    with pytest.raises(ValueError, match=r"b has shape \(144, 2\) but A has \(144, 144\)"):
        method(A, np.ones((144, 2)))
    with pytest.raises(ValueError, match=r"x0 has shape \(3,\) but A has \(144, 144\)"):
        method(A, b, np.ones(3))
    with pytest.raises(ValueError, match=r"A has shape \(3, 144, 144\), but expected 2-D"):
        method(SimpleNamespace(shape=(3, 144, 144), matvec=pytest.fail), b)
    for atol in (-1, None, "legacy"):
        with pytest.raises(ValueError, match=f"atol is {atol!r}"):
            method(A, b, atol=atol)


def test_factors_are_of_the_matrix_as_it_was():
    A = krylith.gallery("diffusion5", 8)
    b = A @ np.ones(64)
    solve = krylith.scipy.factorized(A)
    A.data *= 2
    np.testing.assert_allclose(solve(b), 1, rtol=1e-13)


def test_an_ill_conditioned_system_gets_an_answer_and_a_warning():
    A = scipy.linalg.hilbert(12)
    with pytest.warns(krylith.AccuracyWarning):
        x = krylith.scipy.spsolve(A, np.ones(12))
    np.testing.assert_allclose(A @ x, 1, rtol=1e-6)


def test_factors_of_a_singular_matrix_solve_only_what_has_a_solution():
    A = np.array([[1.0, -1], [-1, 1]])
    with pytest.raises(RuntimeError):
        krylith.scipy.splu(A).solve([1, 0])
    with pytest.warns(scipy.sparse.linalg.MatrixRankWarning):
        assert np.isnan(krylith.scipy.spsolve(A, [1, 0])).all()


@pytest.mark.parametrize("name", ["lsqr", "lsmr"])
@pytest.mark.parametrize("wrap", [scipy.sparse.csr_array, scipy.sparse.linalg.aslinearoperator])
def test_damped_least_squares_from_a_guess_give_scipys_figures(name, wrap):
    rng = np.random.default_rng(0)
    A, b, x0 = rng.normal(size=(40, 12)), rng.normal(size=40), rng.normal(size=12)
    ours, theirs = (
        getattr(module, name)(wrap(A), b, 0.7, 1e-10, 1e-10, 1e8, 100, x0=x0)
        for module in (krylith.scipy, scipy.sparse.linalg)
    )
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-8)
    assert ours[1] == theirs[1] == 2
    assert ours[3] == pytest.approx(theirs[3])
