"""Tests that every rank runs, under mpiexec. Each rank knows the whole problem."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from mpi4py import MPI
from systems import convection, diffusion, random_vectors, residual, to_numpy

import krylith

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1
N = 49
cuts = {1: [0, N], 2: [0, 20, N], 3: [0, 20, 20, N]}[comm.size]
own = slice(*cuts[comm.rank : comm.rank + 2])
b = random_vectors(N)


def whole(x):
    return np.concatenate(comm.allgather(to_numpy(x)))


def gathering(rows):
    """A function that waits for every other rank's call."""
    return lambda x: rows @ whole(x)


def assert_solves(A, result, rhs=b, tolerance=1e-8):
    assert result.converged
    assert residual(A, rhs, whole(result.x)) <= tolerance
    assert len(set(comm.allgather((result.iterations, result.relative_residual)))) == 1


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_each_kind_of_array(kind, dtype):
    A, rhs = convection(dtype=dtype), random_vectors(N, 2, dtype=dtype)
    split = krylith.mpi.Matrix(comm, kind.matrix(A[own]), device=kind.solves_on)
    assert (split.shape, split.first_row, split.global_nnz) == ((len(b[own]),) * 2, own.start, A.nnz)
    np.testing.assert_allclose(whole(split @ kind.array(rhs[own])), A @ rhs, atol=1e-4)
    assert_solves(A, krylith.solve(split, kind.array(rhs[own]), rtol=1e-5), rhs, 1e-5)


def with_long_indices(rows):
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    return rows


FORMS = [scipy.sparse.csr_array, with_long_indices, scipy.sparse.coo_array, scipy.sparse.csc_array]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("refreshes", [False, True])
def test_new_values_on_one_rank(form, refreshes):
    A = diffusion()
    rows = form(A[own])
    solver = krylith.Solver(krylith.mpi.Matrix(comm, rows), solver="gmres", preconditioner="amg")
    assert_solves(A, solver.solve(b[own]))
    rows.data *= 2 if is_last else 1
    if refreshes:
        solver.refresh()
    assert_solves(scipy.sparse.vstack(comm.allgather(rows)), solver.solve(b[own]))


def test_a_new_pattern_on_one_rank():
    rows = diffusion()[own]
    split = krylith.mpi.Matrix(comm, rows)
    solver = krylith.Solver(split, preconditioner=krylith.Preconditioner(split, "ilu0"))
    if is_last:
        rows.data[0] = 0
        rows.eliminate_zeros()
    assert_solves(scipy.sparse.vstack(comm.allgather(rows)), solver.solve(b[own]))
    assert split.global_nnz == diffusion().nnz - 1


def test_a_complex_b_and_a_guess_for_a_real_matrix():
    A, rhs = diffusion(), random_vectors(N, dtype="complex128")
    split = krylith.mpi.Matrix(comm, A[own])
    np.testing.assert_allclose(whole(split @ rhs[own]), A @ rhs)
    assert_solves(A, krylith.solve(split, rhs[own], x0=rhs[own]), rhs)


def test_a_function_with_each_kind_of_preconditioner():
    A = diffusion()
    split = krylith.mpi.Matrix(comm, A[own])
    function = krylith.mpi.Function(comm, gathering(A[own]), like=b[own])
    plain = krylith.solve(function, b[own], solver="gmres")
    assert_solves(A, plain)
    inverse = np.linalg.inv(A.toarray())
    for M in [
        krylith.Preconditioner(split, "amg"),
        krylith.Preconditioner(function, "chebyshev"),
        krylith.Solver(split, solver="cg", preconditioner="jacobi", rtol=1e-3),
        gathering(inverse[own]),
        inverse[own, own],
    ]:
        result = krylith.solve(function, b[own], solver="gmres", preconditioner=M)
        assert_solves(A, result)
        assert result.iterations < plain.iterations


def test_a_function_is_called_on_a_rank_whose_x_is_zero():
    A, guess = diffusion(), np.eye(N)[-1]
    function = krylith.mpi.Function(comm, gathering(A[own]), like=b[own])
    assert_solves(A, krylith.solve(function, b[own], x0=guess[own]))


def test_a_functions_hooks():
    A, refreshes = convection(), []
    function = krylith.mpi.Function(
        comm, gathering(A[own]), b[own], adjoint=gathering(A.T.tocsr()[own]), refresh=lambda: refreshes.append(1)
    )
    np.testing.assert_allclose(whole(function.rmatvec(b[own])), A.T @ b)
    krylith.Solver(function).refresh()
    assert refreshes == [1]


def test_scipys_sums_and_products_stay_distributed():
    A = convection()
    split = krylith.mpi.Matrix(comm, A[own])
    function = krylith.mpi.Function(comm, gathering(A[own]), like=b[own])
    assert_solves(2 * A + A @ A.T, krylith.solve(2 * function + split @ split.H, b[own]))


def test_a_communicator_of_some_ranks():
    part = comm.Split(comm.rank)
    A = (comm.rank + 1) * diffusion()
    split = krylith.mpi.Matrix(part, A)
    assert residual(A, b, krylith.solve(split, b).x) <= 1e-8
    part.Free()
    with pytest.raises(ValueError, match="MPI_COMM_NULL"):
        krylith.solve(split, b)


def test_a_failure_warns_the_caller_on_each_rank():
    with pytest.warns(krylith.ConvergenceWarning) as caught:
        krylith.solve(
            krylith.mpi.Matrix(comm, diffusion()[own]), b[own], solver="cg", preconditioner=None, max_iterations=2
        )
    assert [warning.filename for warning in caught] == [__file__]


def test_a_bad_argument_on_one_rank_is_an_error_on_all():
    A = diffusion()
    split = krylith.mpi.Matrix(comm, A[own])
    solver = krylith.Solver(split)

    def check(call, good, bad, error, text):
        with pytest.raises(error if is_last else ValueError, match=text):
            call(bad if is_last else good)

    check(lambda rows: krylith.mpi.Matrix(comm, rows), A[own], "A", TypeError, "must be a matrix")
    check(lambda rows: krylith.mpi.Matrix(comm, rows), A[own], A[own][:, 1:], ValueError, "48 columns")
    check(lambda like: krylith.mpi.Function(comm, abs, like), b[own], 1.0, ValueError, "must be a vector")
    check(lambda name: krylith.Preconditioner(split, **{name: None}), "amg", "gma", TypeError, "no option named")
    check(lambda name: krylith.Solver(split, **{name: 1e-3}), "rtol", "tol", TypeError, "no option named")
    check(lambda count: krylith.Solver(split, threads=count), 0, 1000, ValueError, "can't be moved")
    check(lambda M: krylith.Solver(split, preconditioner=M), abs, np.eye(2), ValueError, "M has shape")
    for call in (solver.solve, split.matvec, split.rmatvec, split.matmat, lambda x: krylith.solve(split, x)):
        check(call, b[own, None], b[:3, None], ValueError, "has shape")
    if comm.size > 1:
        check(lambda rows: krylith.mpi.Matrix(comm, rows), A[own], A[own].astype("f"), ValueError, "scalar type")
        check(lambda M: krylith.Solver(split, preconditioner=M), None, abs, ValueError, "not on every rank")
        check(split.matvec, b[own] + 1j, b[own], TypeError, "complex on another rank")
    assert_solves(A, solver.solve(b[own]))


@pytest.mark.parametrize("where", ["preconditioner", "callback"])
def test_an_exception_reaches_all_ranks(where):
    A, fails = diffusion(), is_last

    def mine(x):
        if fails:
            raise KeyError("mine")
        return x

    function = krylith.mpi.Function(comm, gathering(A[own]), like=b[own])
    solver = krylith.Solver(function, solver="gmres", **{where: mine})
    with pytest.raises(KeyError if is_last else RuntimeError, match="mine"):
        solver.solve(b[own])
    fails = False
    assert_solves(A, solver.solve(b[own]))


def test_what_works_in_one_process_refuses():
    split = krylith.mpi.Matrix(comm, diffusion()[own])
    with pytest.raises(TypeError, match="works in one process"):
        krylith.scipy.cg(split, b[own])
    with pytest.raises(TypeError, match="change its rows in place"):
        krylith.Solver(split).update(diffusion()[own])
    with pytest.raises(TypeError, match="must be a communicator"):
        krylith.mpi.Matrix(0, diffusion())


def test_the_page_on_mpi():
    [program] = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/distributed.md").read_text(), re.S
    )
    A = diffusion()
    names = {"krylith": krylith, "comm": comm, "rows": A[own], "b": b[own], "multiply": gathering(A[own])}
    exec(program, names)
    assert_solves(A, names["result"])
    assert_solves(A, names["matrix_free"])
