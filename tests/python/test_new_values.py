"""A matrix that changes while a solver has it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
from systems import Kind, convection, diffusion, random_vectors, residual, to_numpy

import krylith


def with_new_diagonal(A, seed):
    B = A.copy()
    B.setdiag(A.diagonal() * (1 + 10 * random_vectors(A.shape[0], seed=seed) ** 2))
    return B


EXACT = {"solver": "gmres", "preconditioner": "ilut", "factor": {"drop_tolerance": 0, "fill_limit": 100}}


@pytest.mark.parametrize("wrap", ["plain", "matrix", "packed"])
def test_update_renews_the_preconditioner_and_leaves_a_alone(kind, wrap):
    A, b = convection(), random_vectors(49)
    given = kind.matrix(A)
    operator = given if wrap == "plain" else krylith.Matrix(given, device=kind.solves_on, packed=wrap == "packed")
    solver = krylith.Solver(operator, device=kind.solves_on, **EXACT)
    for step in range(4):
        B = with_new_diagonal(A, step)
        solver.update(kind.matrix(B) if step == 2 else kind.array(B.data))
        result = solver.solve(kind.array(b))
        assert (result.iterations, result.warnings) == (1, ())
        assert residual(B, b, result.x) <= 1e-8
    np.testing.assert_array_equal(to_numpy(kind.values(given)), A.data)
    assert residual(A, b, krylith.solve(operator, kind.array(b)).x) <= 1e-8


def test_the_first_update_repacks_a_matrix_that_was_a_copy_already():
    A = convection().tocsc()
    solver = krylith.Solver(krylith.Matrix(A, packed=True))
    solver.update(2 * A.data)
    assert solver.solve(random_vectors(49)).warnings == ()


def test_only_the_first_update_sets_up_anew():
    A = convection()
    solver = krylith.Solver(A.tocsc())
    first = solver._engine._core
    solver.update(A.tocsc() * 2)
    assert solver._engine._core is first
    solver = krylith.Solver(A)
    solver.update(2 * A.data)
    second = solver._engine._core
    solver.update(3 * A)
    assert solver._engine._core is second


def test_update_follows_another_pattern():
    A, b = convection(), random_vectors(49)
    solver = krylith.Solver(A, **EXACT)
    for B in (2 * A, scipy.sparse.csr_array(A[::-1]), A @ A):
        solver.update(B)
        assert residual(B, b, solver.solve(b).x) <= 1e-8


def test_refresh_follows_values_that_changed_in_place(kind):
    A, b = convection(), random_vectors(49)
    given = kind.matrix(A)
    solver = krylith.Solver(given, device=kind.solves_on, **EXACT)
    B = with_new_diagonal(A, 1)
    kind.values(given)[:] = kind.array(B.data)
    assert residual(B, b, solver.solve(kind.array(b)).x) <= 1e-8
    solver.refresh()
    result = solver.solve(kind.array(b))
    assert result.iterations == 1
    assert residual(B, b, result.x) <= 1e-8


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_refresh_follows_a_matrix_whose_data_was_replaced(layout):
    A, b = convection().asformat(layout), random_vectors(49)
    M = krylith.Preconditioner(A, "ilut", factor=EXACT["factor"])
    solver = krylith.Solver(A, solver="gmres", preconditioner=M)
    for step in range(2):
        A.data = A.data * (1 + random_vectors(A.nnz, seed=step) / 10)
        solver.refresh()
        result = solver.solve(b)
        assert result.iterations == 1
        assert residual(A, b, result.x) <= 1e-8


def unsorted(A):
    B = A.copy()
    for row in map(slice, A.indptr[:-1], A.indptr[1:]):
        B.indices[row], B.data[row] = A.indices[row][::-1], A.data[row][::-1]
    return scipy.sparse.csr_array((B.data, B.indices, B.indptr))


def negate(A):
    A *= -1


def rebind(A):
    A.data = 2 * A.data


def swap_two(A):
    A.data[[0, -1]] = A.data[[-1, 0]]


@pytest.mark.parametrize("change", [negate, rebind, swap_two])
@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_array, scipy.sparse.coo_array, unsorted])
def test_a_solve_is_for_the_matrix_as_it_is_now(form, change):
    A, b = form(convection()), random_vectors(49)
    solver = krylith.Solver(A)
    for _ in range(2):
        change(A)
        assert residual(A.copy(), b, solver.solve(b).x) <= 1e-8


@pytest.mark.parametrize("form", [scipy.sparse.lil_array, scipy.sparse.dok_array, lambda A: A.toarray()])
def test_a_solve_follows_a_matrix_with_no_array_of_values(form):
    A, b = form(convection()), random_vectors(49)
    solver = krylith.Solver(A)
    A[3, 40] = 2
    assert residual(A, b, solver.solve(b).x) <= 1e-8


@pytest.mark.parametrize("layout", ["lil", "dok", "csc"])
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_a_solve_follows_an_entry_that_moved(layout):
    A, b = scipy.sparse.csr_array([[4.0, 0, 0], [0, 4, 0], [0, 1, 4]]).asformat(layout), random_vectors(3)
    solver = krylith.Solver(A)
    A[2, 1], A[2, 0] = 0, 1
    if layout == "csc":
        A.eliminate_zeros()
    assert residual(A, b, solver.solve(b).x) <= 1e-8


def test_a_solve_follows_new_coordinates():
    A, b = convection().tocoo(), random_vectors(49)
    solver = krylith.Solver(A)
    A.row, A.col = A.col, A.row
    assert residual(A, b, solver.solve(b).x) <= 1e-8


def test_a_solve_follows_a_copied_matrix_on_the_gpu(gpu_kind):
    A, b = convection(), random_vectors(49)
    given = gpu_kind.matrix(A)
    given = given.to_sparse_csc() if gpu_kind.library == "torch" else given.tocsc()
    solver = krylith.Solver(given)
    gpu_kind.values(given)[:] *= -1
    assert residual(-A, b, solver.solve(gpu_kind.array(b)).x) <= 1e-8


def test_a_change_anywhere_in_a_large_copied_matrix_is_seen():
    A, b = diffusion(200).tocsc(), random_vectors(40_000)
    solver = krylith.Solver(A)
    for row in (0, 20_000, 39_999):
        A[row, row] += 1
        assert residual(A, b, solver.solve(b).x) <= 1e-8


def test_an_update_copies_even_the_values_of_a_itself():
    A, b = convection(), random_vectors(49)
    solver = krylith.Solver(A)
    solver.update(A.data)
    A.data *= 5
    assert residual(convection(), b, solver.solve(b).x) <= 1e-8


def test_updated_values_are_copied():
    A, b = convection(), random_vectors(49)
    solver, values = krylith.Solver(A), 2 * A.data
    solver.update(values)
    values[:] = 1
    solver.refresh()
    assert residual(2 * A, b, solver.solve(b).x) <= 1e-8
    solver.update(3 * A.toarray())
    assert residual(3 * A, b, solver.solve(b).x) <= 1e-8


@pytest.mark.parametrize("kind", [Kind("numpy", "cpu"), Kind("cupy", "cuda")], ids=str, indirect=True)
def test_the_callers_library_may_sort_the_matrix(kind):
    A, b = diffusion(), random_vectors(49)
    given, vector = kind.matrix(unsorted(A)), kind.array(b)
    plain, updated = krylith.Solver(given, preconditioner="ic0"), krylith.Solver(given)
    packed = krylith.Matrix(given, packed=True)
    iterations = plain.solve(vector).iterations
    updated.update(2 * given.data)
    given.sort_indices()
    assert residual(2 * A, b, updated.solve(vector).x) <= 1e-8
    updated.update(3 * given.data)
    assert residual(3 * A, b, updated.solve(vector).x) <= 1e-8
    plain.refresh()
    assert plain.solve(vector).iterations == iterations
    packed.refresh()
    np.testing.assert_allclose(to_numpy(packed @ vector), A @ b)


def test_scipy_may_eliminate_zeros():
    A, b = diffusion(20), random_vectors(400)
    solver, matrix = krylith.Solver(A, preconditioner="amg"), krylith.Matrix(A)
    M, packed = krylith.Preconditioner(matrix, "chebyshev"), krylith.Matrix(A, packed=True)
    A.data[A.data < 0] *= np.arange((A.data < 0).sum()) % 3 > 0
    A.eliminate_zeros()
    assert residual(A, b, solver.solve(b).x) <= 1e-8
    for copy in (packed, M):
        with pytest.raises(RuntimeError, match=r"A has lost entries.*call refresh"):
            copy @ b
    packed.refresh()
    np.testing.assert_allclose(packed @ b, A @ b)
    np.testing.assert_allclose(matrix @ b, A @ b)
    np.testing.assert_array_equal(M @ b, krylith.Preconditioner(A, "chebyshev") @ b)


@pytest.mark.parametrize("threads", [0, 1])
def test_a_solver_follows_a_matrix_that_was_refreshed_elsewhere(threads):
    A, b = convection(), random_vectors(49)
    matrix = krylith.Matrix(A, threads=2)
    solver = krylith.Solver(matrix, threads=threads)
    rebind(A)
    matrix.refresh()
    assert residual(A, b, solver.solve(b).x) <= 1e-8


def strided(A):
    B = A.copy()
    B.data = np.repeat(A.data, 2)[::2]
    return B


FORMS = {
    **{name: getattr(scipy.sparse, f"{name}_array") for name in ("csr", "csc", "coo", "bsr", "dia", "lil", "dok")},
    "unsorted": unsorted,
    "strided": strided,
    "integers": lambda A: A.astype(int),
    "dense": lambda A: A.toarray(),
    "dense by columns": lambda A: A.toarray(order="F"),
    "list": lambda A: A.toarray().tolist(),
}


def double(A):
    if isinstance(A, list):
        A[:] = [[2 * value for value in row] for row in A]
    else:
        A *= 2


# A packed matrix that is out of date is passed over, which the result may tell.
@pytest.mark.filterwarnings("ignore:.*since it was packed")
@pytest.mark.parametrize("kind", [Kind("numpy", "cpu"), Kind("numpy", "cpu", "cuda")], ids=str, indirect=True)
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_solve_follows_the_source_of_a_matrix(kind, form, packed):
    A, b, identity = diffusion(), random_vectors(49), scipy.sparse.eye_array(49)
    given = form(A.copy())
    matrix = krylith.Matrix(given, packed=packed, device=kind.solves_on)
    shared, own = krylith.Solver(matrix), krylith.Solver(given, device=kind.solves_on)
    for solve, shift in [
        (lambda: krylith.solve(matrix, b).x, 0),
        (lambda: shared.solve(b).x, 0),
        (lambda: own.solve(b).x, 0),
        (lambda: krylith.Solver(matrix).solve(b).x, 0),
        (lambda: krylith.scipy.cg(matrix, b, rtol=1e-8)[0], 0),
        (lambda: krylith.scipy.gmres(matrix, b + 0j, rtol=1e-8)[0], 0),
        (lambda: krylith.scipy.minres(matrix, b, shift=1, rtol=1e-8)[0], 1),
    ]:
        double(given)
        A = 2 * A
        assert residual(A - shift * identity, b, solve()) <= 1e-8


def assert_multiplies_as(matrix, A, kind):
    X = random_vectors(49, 2)
    for product, expected in [
        (matrix.rmatvec(kind.array(X[:, 0])), A.conj().T @ X[:, 0]),
        (matrix @ kind.array(X[:, 0]), A @ X[:, 0]),
        (matrix @ kind.array(X), A @ X),
    ]:
        np.testing.assert_allclose(to_numpy(product), expected, atol=1e-12)


@pytest.mark.parametrize("kind", [Kind("numpy", "cpu"), Kind("numpy", "cpu", "cuda")], ids=str, indirect=True)
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_products_follow_the_source_unless_they_are_packed(kind, form):
    A = scipy.sparse.csr_array(np.round(10 * convection().toarray()))
    given = form(A.copy())
    matrix = krylith.Matrix(given, device=kind.solves_on)
    packed = krylith.Matrix(given, device=kind.solves_on, packed=True)
    for factor in (2, 4):
        double(given)
        assert_multiplies_as(matrix, factor * A, kind)
        assert_multiplies_as(packed, factor / 2 * A, kind)
        packed.refresh()
        assert_multiplies_as(packed, factor * A, kind)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dense"])
def test_a_matrix_follows_its_source_in_every_library(kind, layout):
    A, b = convection(), random_vectors(49)
    given = kind.matrix(A)
    if layout == "dense":
        given = kind.array(A.toarray())
    elif layout != "csr":
        given = getattr(given, f"to_sparse_{layout}" if kind.library == "torch" else f"to{layout}")()
    values = given if layout == "dense" else kind.values(given)
    matrix = krylith.Matrix(given, device=kind.solves_on)
    values *= 2
    assert_multiplies_as(matrix, 2 * A, kind)
    values *= 2
    assert residual(4 * A, b, krylith.solve(matrix, kind.array(b)).x) <= 1e-8


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("view", [lambda Z: Z.mH, lambda Z: Z.conj().imag], ids=["conjugate", "negative"])
def test_a_lazy_view_of_a_tensor_is_followed(device, view):
    kind = Kind("torch", device).require()
    Z, b = kind.array((1 + 2j) * convection(dtype=complex).toarray()), random_vectors(49)
    A = to_numpy(view(Z).resolve_conj().resolve_neg()).copy()
    solver, matrix = krylith.Solver(view(Z), **EXACT), krylith.Matrix(view(Z))
    Z *= 2
    solver.refresh()
    assert residual(2 * A, b, solver.solve(kind.array(b)).x) <= 1e-8
    Z *= 2
    assert residual(4 * A, b, solver.solve(kind.array(b)).x) <= 1e-8
    assert_multiplies_as(matrix, 4 * A, kind)
    solver.update(view(Z))
    Z *= 2
    assert residual(8 * A, b, solver.solve(kind.array(b)).x) <= 1e-8


def test_a_parameter_is_followed_outside_no_grad():
    kind = Kind("torch", "cpu").require()
    A, b = convection(), random_vectors(49)
    parameter = kind.module.nn.Parameter(kind.array(A.toarray()))
    with kind.module.no_grad():
        solver = krylith.Solver(parameter)
    parameter.data = 2 * parameter.data
    assert residual(2 * A, b, solver.solve(kind.array(b)).x) <= 1e-8


def test_a_tensor_that_is_transposed_in_place_is_followed():
    kind = Kind("torch", "cpu").require()
    tensor = kind.array(convection().toarray())
    matrix = krylith.Matrix(tensor)
    tensor.t_()
    assert_multiplies_as(matrix, convection().T, kind)


def test_a_matrix_that_is_a_preconditioner_is_followed():
    A, b = convection(), random_vectors(49)
    inverse = np.eye(49)
    solvers = [krylith.Solver(A, solver="gmres", preconditioner=M) for M in (inverse, krylith.Matrix(inverse))]
    inverse[:] = np.linalg.inv(A.toarray())
    assert [solver.solve(b).iterations for solver in solvers] == [1, 1]


def test_a_new_preconditioner_has_the_present_values():
    A, x = convection().tocsc(), random_vectors(49)
    matrix = krylith.Matrix(A)
    A *= 2
    np.testing.assert_allclose(krylith.Preconditioner(matrix, "jacobi") @ x, x / A.diagonal())


def test_a_change_that_cannot_be_followed_is_refused_each_time():
    A, b = convection().tocsc(), random_vectors(49)
    matrix = krylith.Matrix(A)
    A.data = 1j * A.data
    for use in (lambda: matrix @ b, lambda: krylith.solve(matrix, b)):
        with pytest.raises(TypeError, match="the new matrix is complex128 but A is float64"):
            use()
    A.resize((50, 50))
    with pytest.raises(ValueError, match=r"the new matrix has shape \(50, 50\) but A has \(49, 49\)"):
        matrix @ b


def test_threads_may_find_a_change_at_once():
    A, b = diffusion(100).tocsc(), random_vectors(10_000)
    matrix = krylith.Matrix(A)
    with ThreadPoolExecutor(4) as pool:
        for _ in range(5):
            A *= 2
            for y in pool.map(matrix.dot, 8 * [b]):
                np.testing.assert_allclose(y, A @ b, atol=1e-11)


def test_a_packed_matrix_describes_what_a_refresh_has_made_of_it():
    A = krylith.gallery("diffusion5", 30)
    packed = krylith.Matrix(A, packed=True)
    assert "symmetric half" in packed.describe()
    A.data[1] *= 2
    packed.refresh()
    assert "symmetric half" not in packed.describe()
