"""Misuse raises a fitting exception, which names both sides."""

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator
from systems import Kind, diffusion, random_vectors

import krylith

A = diffusion()
b = random_vectors(49)


def damaged(array, index, value):
    B = A.copy()
    getattr(B, array)[index] = value
    return B


def shortened(array):
    B = A.copy()
    setattr(B, array, getattr(B, array)[:-1])
    return B


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"b": b[1:]}, ValueError, r"b has shape \(48,\) but A has shape \(49, 49\)"),
        ({"b": b[None]}, ValueError, r"b has shape \(1, 49\) but A has shape \(49, 49\)"),
        ({"b": b[:, None, None]}, ValueError, r"\(49, 1, 1\) but A has shape \(49, 49\)"),
        ({"b": 1.0}, ValueError, r"b has shape \(\) but A"),
        ({"A": A.astype("f4")}, TypeError, "b is float64 but A is float32; make both float64"),
        ({"b": b.astype(object)}, TypeError, "b is object but A is float64"),
        ({"b": b.astype(str)}, TypeError, r"b is <U\d+ but A is float64"),
        ({"b": np.nan * b}, ValueError, "b has an infinity or a NaN"),
        ({"x0": np.ones((49, 2))}, ValueError, r"x0 has shape \(49, 2\) but b has \(49,\)"),
        ({"x0": 1j * b}, TypeError, "x0 is complex128 but A is float64"),
        ({"A": A.astype(np.longdouble)}, TypeError, "A is float128, but must be float32, float64"),
        ({"A": b}, ValueError, r"A has shape \(49,\), but must be a matrix"),
        ({"A": "A.mtx"}, TypeError, "A is a str, but must be a matrix"),
        ({"A": None}, TypeError, "A is a NoneType"),
        ({"A": damaged("indices", 5, 49)}, ValueError, "49"),
        ({"A": damaged("indices", 5, -1)}, ValueError, "-1"),
        ({"A": damaged("indptr", 5, 10**6)}, ValueError, "row_offsets"),
        ({"A": shortened("indptr")}, ValueError, "49"),
        ({"A": shortened("data")}, ValueError, "values"),
        ({"A": lambda x: x[1:]}, ValueError, r"A @ x has shape \(48,\) but A has shape \(49, 49\)"),
        ({"A": lambda x: 1j * x}, TypeError, "A @ x is complex128 but x is float64"),
        ({"A": lambda x: None}, TypeError, "A returned None"),
        ({"A": aslinearoperator(A), "preconditioner": "amg"}, ValueError, "amg"),
        ({"preconditioner": diffusion(6)}, ValueError, r"M has shape \(36, 36\) but A has shape \(49, 49\)"),
        ({"preconditioner": 1j * A}, TypeError, "M is complex128 but A is float64"),
        ({"preconditioner": krylith.Preconditioner(1j * A)}, TypeError, "M is complex128 but A is float64"),
        ({"preconditioner": "ssor"}, ValueError, 'no preconditioner named "ssor"; choose from auto'),
        ({"solver": "sor"}, ValueError, 'no solver named "sor"; choose from auto'),
        ({"tol": 1e-3}, TypeError, "no option named 'tol'; did you mean 'rtol'"),
        ({"strength": 0.5}, TypeError, "did you mean 'amg.strength'"),
        ({"factors": {}}, TypeError, "no option named 'factors'; did you mean 'factor'"),
        ({"amg": True}, TypeError, "amg is True, but must be a dictionary"),
        ({"amg": {"levels": 3}}, TypeError, "no option named 'amg.levels'"),
        ({"rtol": "tight"}, ValueError, 'rtol is "tight", but must be a number'),
        ({"rtol": -1}, ValueError, "rtol is -1"),
        ({"null_space": np.ones(3)}, ValueError, r"null_space has shape \(3,\) but A has shape \(49, 49\)"),
        ({"device": "gpu"}, ValueError, "device is 'gpu', but must be"),
        ({"device": "cuda:99"}, ValueError, "there is no cuda:99"),
        ({"threads": None}, TypeError, "threads is None"),
        ({"threads": -1}, ValueError, "threads is -1"),
    ],
)
def test_solve(arguments, error, message):
    with pytest.raises(error, match=message):
        krylith.solve(**{"A": A, "b": b, **arguments})


def test_a_refused_update_leaves_the_solver_as_it_was():
    solver = krylith.Solver(A, guess_history=0)
    expected = solver.solve(b).x
    for new, error, message in [
        (A.data[1:], ValueError, rf"\({A.nnz - 1},\) but A's values have shape \({A.nnz},\)"),
        (1j * A.data, TypeError, "new_values is complex128 but A is float64"),
        (1j * A, TypeError, "the new matrix is complex128 but A is float64"),
        (diffusion(6), ValueError, r"\(36, 36\) but A has \(49, 49\)"),
        (damaged("indices", 5, 49), ValueError, "49"),
    ]:
        with pytest.raises(error, match=message):
            solver.update(new)
        np.testing.assert_array_equal(solver.solve(b).x, expected)


def test_what_an_operator_cannot_do():
    with pytest.raises(TypeError, match=r"krylith.Function\(A, like=b\)"):
        krylith.Solver(lambda x: x)
    with pytest.raises(TypeError, match="no values to update"):
        krylith.Solver(aslinearoperator(A)).update(A.data)
    with pytest.raises(TypeError, match="no option named 'rtol'; choose from amg"):
        krylith.Preconditioner(A, rtol=3)
    with pytest.raises(NotImplementedError, match="A has no transposed product"):
        krylith.Function(lambda x: x, like=b).H @ b
    with pytest.raises(ValueError, match=r"x has shape \(48,\) but A has shape \(49, 49\)"):
        krylith.Matrix(A) @ b[1:]


def test_devices(gpu_kind):
    on_gpu = gpu_kind.matrix(A)
    with pytest.raises(ValueError, match="b is on cpu but A is on cuda:0"):
        krylith.solve(on_gpu, b)
    with pytest.raises(ValueError, match="b is on cuda:0 but A is on cpu"):
        krylith.solve(A, gpu_kind.array(b))
    with pytest.raises(ValueError, match="x0 is on cpu but A is on cuda:0"):
        krylith.solve(on_gpu, gpu_kind.array(b), b)
    with pytest.raises(ValueError, match="M is on cuda:0 but A is on cpu"):
        krylith.solve(A, b, preconditioner=on_gpu)
    with pytest.raises(ValueError, match="M is on cpu but A is on cuda:0"):
        krylith.solve(on_gpu, gpu_kind.array(b), preconditioner=krylith.Preconditioner(A))
    with pytest.raises(ValueError, match="A @ x is on cpu but x is on cuda:0"):
        krylith.solve(lambda x: b, gpu_kind.array(b))
    with pytest.raises(ValueError, match="new_values is on cpu but A is on cuda:0"):
        krylith.Solver(on_gpu).update(A.data)


def test_tensors_that_cannot_be_viewed():
    torch = Kind("torch", "cpu").require().module
    with pytest.raises(ValueError, match=r"b requires a gradient.*b.detach\(\)"):
        krylith.solve(A, torch.ones(49, requires_grad=True))
    with torch.no_grad():
        assert krylith.solve(A, torch.ones(49, requires_grad=True)).converged
    with pytest.raises(ValueError, match="b is on meta"):
        krylith.solve(A, torch.ones(49, device="meta"))
    with pytest.raises(TypeError, match="bfloat16"):
        krylith.solve(A, torch.ones(49, dtype=torch.bfloat16))


def test_bad_files(tmp_path):
    with pytest.raises(OSError, match=r"missing\.mtx"):
        krylith.read_matrix(tmp_path / "missing.mtx")
    (tmp_path / "bad.mtx").write_bytes(b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 \xff\xfe\n")
    with pytest.raises(OSError, match=r"bad\.mtx.*3"):
        krylith.read_matrix(tmp_path / "bad.mtx")


def test_exhausted_memory():
    huge = scipy.sparse.linalg.LinearOperator((2**58, 2**58), lambda x: x, dtype=float)
    with pytest.raises(MemoryError, match="out of memory on cpu"):
        krylith.Solver(huge, solver="cg", preconditioner="chebyshev")


def test_a_build_without_mpi_says_so(monkeypatch):
    monkeypatch.setattr(krylith._core, "has_mpi", False)
    with pytest.raises(RuntimeError, match="this build of Krylith has no MPI"):
        krylith.mpi.Matrix(None, np.eye(2))
