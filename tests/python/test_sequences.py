"""What a solver offers beyond one solve: transposes, limits, kinds of b, new values and batches."""

import numpy as np
import pytest
import scipy.sparse
from systems import DTYPES, convection, diffusion, random_vectors, residual, to_numpy

import krylith


def test_a_solve_has_its_own_transpose_and_limits(kind):
    A, b = convection(dtype="complex128"), random_vectors(49, dtype="complex128")
    solver = krylith.Solver(kind.matrix(A), device=kind.solves_on, guess_history=0, allow_direct=False)
    for transpose, matrix in ((True, A.T), ("conjugate", A.conj().T), (False, A)):
        assert residual(matrix, b, solver.solve(kind.array(b), transpose=transpose).x) <= 1e-8
    assert 1e-5 < residual(A.T, b, solver.solve(kind.array(b), transpose=True, rtol=1e-2).x) <= 1e-2
    with pytest.warns(krylith.ConvergenceWarning):
        assert solver.solve(kind.array(b), max_iterations=1).iterations == 1
    with pytest.raises(ValueError, match="must be false, true or conjugate"):
        solver.solve(kind.array(b), transpose="H")


def test_b_may_be_sparse_or_complex(kind):
    A, b = convection(), random_vectors(49, 2, dtype="complex128")
    assert residual(A, b, krylith.solve(kind.matrix(A), kind.array(b), device=kind.solves_on).x) <= 1e-8
    x = krylith.Solver(kind.matrix(A), device=kind.solves_on).solve(kind.matrix(A)).x
    np.testing.assert_allclose(to_numpy(x), np.eye(49), atol=1e-7)


@pytest.mark.parametrize("shares_matrix", [False, True])
def test_a_preconditioner_follows_an_update_of_its_own_matrix_only(shares_matrix):
    A, b = convection(), random_vectors(49)
    given = krylith.Matrix(A) if shares_matrix else A
    for source, follows in ((given, True), (A.copy(), False)):
        solver = krylith.Solver(given, solver="gmres", preconditioner=krylith.Preconditioner(source, "direct"))
        for seed in (1, 2):
            solver.update(A.data * (1 + 0.1 * random_vectors(A.nnz, seed=seed)))
            assert (solver.solve(b).iterations == 1) == follows


def test_triplets_are_assembled_again_into_the_same_pattern(kind):
    A, b = diffusion().tocoo(), random_vectors(49)
    rows, columns = np.r_[A.row, A.row[::-1]], np.r_[A.col, A.col[::-1]]

    def listed(values):
        if kind.library == "torch":
            return kind.module.sparse_coo_tensor(kind.array(np.stack([rows, columns])), kind.array(values), A.shape)
        sparse = pytest.importorskip("cupyx.scipy.sparse") if kind.library == "cupy" else scipy.sparse
        return sparse.coo_matrix((kind.array(values), (kind.array(rows), kind.array(columns))), A.shape)

    matrix = listed(np.r_[A.data, A.data[::-1]])
    assert krylith.Matrix(matrix).nnz == A.nnz
    solver = krylith.Solver(matrix, solver="direct", device=kind.solves_on)
    for share in (2, 4):
        solver.update(kind.array(np.r_[A.data, share * A.data[::-1]]))
        result = solver.solve(kind.array(b))
        assert result.iterations == 1
        assert residual((1 + share) * A, b, result.x) <= 1e-12


def batch(A, count, dtype="float64"):
    values = (A.data * (1 + 0.1 * random_vectors(count, A.nnz))).astype(dtype)
    return values, random_vectors(count, A.shape[0], dtype=dtype)


def with_data(A, values):
    B = A.copy()
    B.data = values
    return B


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_batch_stays_in_its_library(kind, dtype):
    A = convection(dtype=dtype)
    values, B = batch(A, 6, dtype)
    result = krylith.solve_batch(kind.matrix(A), kind.array(values), kind.array(B), device=kind.solves_on)
    assert type(result.x) is type(kind.array(B))
    assert (result.converged.all(), result.solved_apart) == (True, 0)
    for j in range(6):
        assert residual(with_data(A, values[j]), B[j], result.x[j]) <= 10 * np.finfo(dtype).eps


@pytest.mark.parametrize("form", ["csc", "coo"])
def test_a_batchs_values_are_in_the_order_of_its_patterns(form):
    A = convection().asformat(form)
    values, B = batch(A, 3)
    x = krylith.solve_batch(A, np.asfortranarray(values), B).x
    assert residual(with_data(A, values[2]), B[2], x[2]) <= 1e-14


def test_a_batch_names_its_first_failure_and_refuses_what_does_not_fit():
    A = convection()
    values, B = batch(A, 4)
    values[2, 5] = np.nan
    with pytest.warns(krylith.ConvergenceWarning, match="1 of 4 systems didn't converge; in system 2, .* isn't finite"):
        assert krylith.solve_batch(A, values, B).converged.tolist() == [True, True, False, True]
    with pytest.raises(ValueError, match=rf"they need \(k, {A.nnz}\) and \(k, 49\)"):
        krylith.solve_batch(A, values, B.T)
    with pytest.raises(TypeError, match="must be sparse"):
        krylith.solve_batch(A.toarray(), values, B)
    assert krylith.solve_batch(A, values[:0], B[:0]).x.shape == (0, 49)


def test_an_update_leaves_a_shared_preconditioner_to_its_other_solvers():
    A, b = convection(), random_vectors(49)
    M = krylith.Preconditioner(A, "direct")
    first, second = (krylith.Solver(A, solver="gmres", preconditioner=M) for _ in range(2))
    first.update(A.data * (2 + 0.2 * random_vectors(A.nnz)))
    assert first.solve(b).iterations == second.solve(b).iterations == 1


def test_an_adjoint_keeps_the_factors_that_its_solves_have_repaid():
    A = convection(40)
    solver = krylith.Solver(A, device="cpu")
    for round in range(2):
        A.data *= 1.5
        solver.refresh()
        results = [solver.solve(random_vectors(1600, seed=seed), transpose=True) for seed in range(20)]
        assert (results[0].solver == "direct") == (round == 1)
        np.testing.assert_allclose(A.T @ results[0].x, random_vectors(1600, seed=0), atol=1e-5)


def test_a_batch_warns_of_an_inaccurate_x():
    H = 1 / (1 + np.add.outer(np.arange(14), np.arange(14)))
    with pytest.warns(krylith.AccuracyWarning, match="in system 0"):
        krylith.solve_batch(scipy.sparse.csr_array(H), H.reshape(1, -1), H.sum(1)[None])


def test_repeated_booleans_stay_true():
    A = scipy.sparse.coo_array(([True, True, True], ([0, 0, 1], [0, 0, 1])))
    np.testing.assert_allclose(krylith.solve(A, np.ones(2)).x, 1)
