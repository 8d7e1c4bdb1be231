"""Every form that a system can be given in."""

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from systems import DTYPES, Kind, convection, diffusion, random_vectors, residual, to_numpy

import krylith


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(49,), (49, 1), (49, 3)])
def test_the_answer_is_the_kind_of_array_that_b_was(kind, dtype, shape):
    A, b = convection(dtype=dtype), random_vectors(*shape, dtype=dtype)
    given = kind.array(b)
    result = krylith.solve(kind.matrix(A), given, device=kind.solves_on)
    x = result.x
    assert (type(x), x.shape, x.dtype, x.device) == (type(given), given.shape, given.dtype, given.device)
    assert result.device.startswith(kind.solves_on or kind.device)
    assert result.converged
    assert result.relative_residual == pytest.approx(residual(A, b, x), rel=1e-3)
    assert result.relative_residual <= (1e-5 if np.finfo(dtype).bits == 32 else 1e-8)
    np.testing.assert_array_equal(to_numpy(given), b)


@pytest.mark.parametrize("flavour", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_scipy_format_solves_and_updates(layout, flavour):
    A, b = convection(6), random_vectors(36)
    given = getattr(scipy.sparse, f"{layout}_{flavour}")(A)
    solver = krylith.Solver(given)
    assert residual(A, b, solver.solve(b).x) <= 1e-8
    for factor in (2, 3):
        solver.update(factor * (given if layout in ("dok", "lil") else given.data))
        assert residual(factor * A, b, solver.solve(b).x) <= 1e-8


@pytest.mark.parametrize("layout", ["coo", "csc", "csr", "bsr", "dense"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_every_pytorch_layout_solves_and_updates(layout, device):
    kind = Kind("torch", device).require()
    A, b = convection(6), random_vectors(36)
    dense = kind.array(A.toarray())
    blocks = [(2, 2)] if layout == "bsr" else []
    given = dense if layout == "dense" else getattr(dense, f"to_sparse_{layout}")(*blocks)
    solver = krylith.Solver(given)
    assert residual(A, b, solver.solve(kind.array(b)).x) <= 1e-8
    for factor in (2, 3):
        solver.update(factor * (given if layout == "dense" else given.values()))
        assert residual(factor * A, b, solver.solve(kind.array(b)).x) <= 1e-8


@pytest.mark.parametrize("layout", ["coo", "csc", "csr", "dia", "dense"])
def test_every_cupy_format_solves_and_updates(layout):
    kind = Kind("cupy", "cuda").require()
    A, b = convection(6), random_vectors(36)
    if layout == "dense":
        given = kind.array(A.toarray())
    else:
        given = getattr(pytest.importorskip("cupyx.scipy.sparse"), f"{layout}_matrix")(A.asformat(layout))
    solver = krylith.Solver(given)
    assert residual(A, b, solver.solve(kind.array(b)).x) <= 1e-8
    for factor in (2, 3):
        solver.update(factor * (given if layout == "dense" else given.data))
        assert residual(factor * A, b, solver.solve(kind.array(b)).x) <= 1e-8


@pytest.mark.parametrize(
    ("offsets", "columns"), [("i8", "i8"), ("i4", "i8"), ("i8", "i4"), ("u2", "u1"), (">i4", ">i4")]
)
def test_every_index_type(offsets, columns):
    A, b = convection(), random_vectors(49)
    given = A.copy()
    given.indptr, given.indices = A.indptr.astype(offsets), A.indices.astype(columns)
    assert residual(A, b, krylith.solve(given, b).x) <= 1e-8


def test_unsorted_and_repeated_entries_stay_as_they_are():
    A = scipy.sparse.csr_array(([1.0, 3.0, 1.0, 2.0, 1.0], [1, 0, 0, 1, 0], [0, 3, 5]))
    np.testing.assert_allclose(krylith.solve(A, [6, 5]).x, [1, 2])
    assert A.indices.tolist() == [1, 0, 0, 1, 0]


def unaligned(b):
    view = np.zeros(b.nbytes + 1, np.uint8)[1:].view(b.dtype)
    view[:] = b
    return view


def read_only(b):
    return np.frombuffer(b.tobytes())


VIEWS = {
    "every other": lambda b: np.repeat(b, 2)[::2],
    "reversed": lambda b: b[::-1],
    "broadcast": lambda b: np.broadcast_to(b[0], b.shape),
    "broadcast columns": lambda b: np.broadcast_to(b[:, None], (len(b), 2)),
    "row-major": lambda b: np.stack([b, b**2], axis=1),
    "column-major": lambda b: np.stack([b, b**2]).T,
    "inside a block": lambda b: np.stack([b, b**2, b**3, b**4], axis=1)[:, 1::2],
    "overlapping": lambda b: np.lib.stride_tricks.sliding_window_view(np.append(b, 1), 2),
    "field of a record": lambda b: np.rec.fromarrays([b.astype("i4"), b])["f1"],
    "unaligned": unaligned,
    "big-endian": lambda b: b.astype(">f8"),
    "read-only": read_only,
    "narrower": lambda b: b.astype("f4"),
    "integers": lambda b: (10 * b).astype(int),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_any_numpy_array_gives_the_plain_ones_answer(view):
    A, b = convection(), view(random_vectors(49))
    plain = np.array(b, dtype=float, order="F")
    np.testing.assert_array_equal(krylith.solve(A, b, x0=b).x, krylith.solve(A, plain, x0=plain).x)


@pytest.mark.parametrize("view", ["every other", "unaligned", "big-endian", "read-only"])
def test_values_of_any_stride(view):
    A, b = convection(), random_vectors(49)
    given = A.copy()
    given.data = VIEWS[view](A.data)
    solver = krylith.Solver(given)
    assert residual(A, b, solver.solve(b).x) <= 1e-8
    solver.update(2 * A.data)
    assert residual(2 * A, b, solver.solve(b).x) <= 1e-8


def test_slices_of_every_library(kind):
    A, block = convection(), random_vectors(98, 4)
    for part in (np.s_[::2, 1], np.s_[49:, 1:3], np.s_[1::2, ::3], np.s_[1:50, 2:3]):
        x = krylith.solve(kind.matrix(A), kind.array(block)[part], device=kind.solves_on).x
        assert residual(A, block[part], x) <= 1e-8


def test_a_lazily_conjugated_tensor():
    kind = Kind("torch", "cpu").require()
    A, b = convection(dtype=complex), random_vectors(49, dtype=complex)
    assert residual(A, b.conj(), krylith.solve(A, kind.array(b).conj()).x) <= 1e-8
    assert residual(A, -b.imag, krylith.solve(A, kind.array(b).conj().imag).x) <= 1e-8


def test_dense_and_integer_matrices_and_lists():
    rows = [[4, 1, 0], [2, 5, 1], [0, 3, 6]]
    for A in (rows, np.array(rows), scipy.sparse.coo_array(rows), np.array(rows, dtype="f4"), np.array(rows, ">f8")):
        np.testing.assert_allclose(krylith.solve(A, [6.0, 15.0, 24.0]).x, [1, 2, 3], rtol=1e-4)


def test_empty_systems(kind):
    nothing = krylith.solve(kind.matrix(diffusion()), kind.array(np.zeros((49, 0))), device=kind.solves_on)
    assert nothing.x.shape == (49, 0)
    A = kind.matrix(scipy.sparse.csr_array((0, 0)))
    assert krylith.solve(A, kind.array(np.zeros(0)), device=kind.solves_on).x.shape == (0,)


def test_least_squares(kind):
    A, b = scipy.sparse.csr_array(convection()[:, :30]), random_vectors(49)
    result = krylith.solve(kind.matrix(A), kind.array(b), device=kind.solves_on, rtol=1e-12)
    np.testing.assert_allclose(to_numpy(result.x), np.linalg.lstsq(A.toarray(), b, rcond=None)[0], atol=1e-9)
    assert result.normal_residual <= 1e-12


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("shape", [(49, 30), (30, 49)])
def test_matrix_free_least_squares(dtype, shape):
    A, b = convection(dtype=dtype).toarray()[: shape[0], : shape[1]], random_vectors(shape[0], dtype=dtype)
    operator = LinearOperator(shape, lambda x: A @ x, lambda y: A.conj().T @ y, dtype=dtype)
    result = krylith.solve(operator, b, rtol=1e-12)
    np.testing.assert_allclose(result.x, np.linalg.lstsq(A, b, rcond=None)[0], atol=1e-9)
    with pytest.raises(NotImplementedError, match="rmatvec"):
        krylith.solve(LinearOperator(shape, lambda x: A @ x, dtype=dtype), b)


def test_functions_get_arrays_of_their_own_like_b(kind):
    A, b = diffusion(), random_vectors(49)
    dense, diagonal, given = kind.array(A.toarray()), kind.array(A.diagonal()), kind.array(b)
    seen = []

    def multiply(x):
        seen.append((x, to_numpy(x).copy()))
        return dense @ x

    def divide_in_place(x):
        x /= diagonal
        return x

    result = krylith.solve(multiply, given, solver="cg", preconditioner=divide_in_place, device=kind.solves_on)
    assert residual(A, b, result.x) <= 1e-8
    assert result.iterations == krylith.solve(A, b, solver="cg", preconditioner="jacobi").iterations
    assert seen
    for x, as_it_was in seen:
        assert (type(x), x.shape, x.device) == (type(given), given.shape, given.device)
        np.testing.assert_array_equal(to_numpy(x), as_it_was)


def test_linear_operators_and_matrices_as_preconditioners():
    A, b = diffusion(), random_vectors(49)
    inverse = np.linalg.inv(A.toarray())
    for M in (inverse, scipy.sparse.coo_array(inverse), aslinearoperator(inverse)):
        result = krylith.solve(aslinearoperator(A), b, preconditioner=M)
        assert (result.iterations, result.converged) == (1, True)


def test_a_linear_operator_with_an_inferred_integer_dtype_takes_bs():
    b = random_vectors(5, dtype="complex64")
    x = krylith.solve(LinearOperator((5, 5), lambda x: 2 * x), b).x
    assert x.dtype == b.dtype
    np.testing.assert_allclose(x, b / 2, rtol=1e-5)


def test_cupys_linear_operator():
    kind = Kind("cupy", "cuda").require()
    A, b = convection(), random_vectors(49)
    operator = pytest.importorskip("cupyx.scipy.sparse.linalg").aslinearoperator(kind.matrix(A))
    assert residual(A, b, krylith.solve(operator, kind.array(b)).x) <= 1e-8


def test_a_host_matrix_on_the_gpu_takes_vectors_from_either_side(gpu_kind):
    A, b = convection(), random_vectors(49)
    solver = krylith.Solver(A, device="cuda")
    for given in (b, gpu_kind.array(b)):
        x = solver.solve(given).x
        assert type(x) is type(given)
        assert residual(A, b, x) <= 1e-8
