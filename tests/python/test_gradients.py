"""krylith.jax and krylith.torch, against finite differences and dense solves."""

import importlib

import numpy as np
import pytest
from systems import convection, random_vectors

import krylith
from krylith import _core, _implicit

DOUBLES = ["float64", "complex128"]


@pytest.fixture
def set_ups(monkeypatch):
    """Counts the solvers that are made."""
    made, real = [], _core.Solver
    _implicit.forget_set_ups()
    monkeypatch.setattr(_core, "Solver", lambda *arguments: made.append(1) or real(*arguments))
    return made


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and krylith.gpu_count() == 0:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def jax(device):
    jax = pytest.importorskip("jax")
    for name in ("jax.test_util", "jax.experimental.sparse", "krylith.jax"):
        importlib.import_module(name)
    jax.config.update("jax_enable_x64", True)
    with jax.default_device(jax.devices(device)[0]):
        yield jax


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    importlib.import_module("krylith.torch")
    return torch


def dense_solve(A, values, b):
    B = A.copy()
    B.data = np.asarray(values)
    return np.linalg.solve(B.toarray(), b)


def batch_of(A, count):
    return A.data * (1 + 0.1 * random_vectors(count, A.nnz))


@pytest.mark.parametrize("dtype", DOUBLES)
@pytest.mark.parametrize("columns", [(), (2,)])
def test_jax_gradients_match_finite_differences(jax, dtype, columns):
    A, b = convection(3, dtype), random_vectors(9, *columns, dtype=dtype)
    solve = jax.jit(lambda values, b: krylith.jax.solve(A, b, values=values))
    np.testing.assert_allclose(solve(A.data, b), dense_solve(A, A.data, b), rtol=1e-6)
    jax.test_util.check_grads(solve, (A.data, b), order=2 if columns == () else 1, modes=["fwd", "rev"])


@pytest.mark.parametrize("axes", [(0, 0), (0, None), (None, 0)])
def test_jax_maps_over_values_and_right_hand_sides(jax, axes):
    A = convection(3)
    values, B = batch_of(A, 4), random_vectors(4, 9)

    def loss(values, b):
        return (krylith.jax.solve(A, b, values=values) ** 2).sum()

    gradient = jax.grad(loss, argnums=(0, 1))
    mapped = jax.jit(jax.vmap(gradient, axes))(*(a if i == 0 else a[0] for a, i in zip((values, B), axes, strict=True)))
    for j in range(4):
        one = gradient(*(a[j if i == 0 else 0] for a, i in zip((values, B), axes, strict=True)))
        for all_of_them, own in zip(mapped, one, strict=True):
            np.testing.assert_allclose(all_of_them[j], own, rtol=1e-5, atol=1e-9)


def test_jax_takes_its_own_sparse_matrices_with_their_padding(jax, device):
    A, b = convection(3), random_vectors(9)
    listed = jax.experimental.sparse.BCOO.fromdense(jax.numpy.array(A.toarray()), nse=A.nnz + 3)
    for matrix in (listed, jax.experimental.sparse.BCSR.from_scipy_sparse(A)):
        x = jax.jit(krylith.jax.solve)(matrix, b)
        assert x.devices() == {jax.devices(device)[0]}
        np.testing.assert_allclose(x, dense_solve(A, A.data, b), rtol=1e-6)


def test_jax_sets_up_once_for_a_whole_descent(jax, set_ups):
    A, b = convection(), random_vectors(49)
    gradient = jax.jit(jax.grad(lambda values: krylith.jax.solve(A, b, values=values, solver="direct").sum()))
    gradients = [np.asarray(gradient(A.data * step)) for step in (1, 2, 4)]
    assert len(set_ups) == 1
    np.testing.assert_allclose(gradients[0], 16 * gradients[2], rtol=1e-10)


def test_jax_raises_what_went_wrong(jax):
    A, b = convection(), random_vectors(49)
    with pytest.raises(Exception, match="iteration_limit"):
        np.asarray(krylith.jax.solve(A, b, solver="gmres", preconditioner="none", max_iterations=1))
    with pytest.raises(ValueError, match="for a batch, use vmap"):
        krylith.jax.solve(A, b, values=batch_of(A, 2))
    with pytest.raises(TypeError, match="null_space is an array"):
        krylith.jax.solve(A, b, null_space=b)
    with pytest.raises(ValueError, match="both triangles"):
        krylith.jax.solve(A, b, mirror="symmetric")


def test_jax_maps_over_systems_with_many_columns(jax, set_ups):
    A, B = convection(), random_vectors(49, 100)
    values = batch_of(A, 2)
    X = jax.vmap(lambda values: krylith.jax.solve(A, B, values=values))(values)
    np.testing.assert_allclose(X, [dense_solve(A, own, B) for own in values], atol=1e-6)
    assert set_ups


def torch_system(torch, device, dtype="float64", columns=()):
    A, b = convection(3, dtype), random_vectors(9, *columns, dtype=dtype)
    listed = A.tocoo()
    pattern = (torch.tensor(listed.row, device=device), torch.tensor(listed.col, device=device))
    return A, pattern, *(torch.tensor(array, device=device, requires_grad=True) for array in (A.data, b))


@pytest.mark.parametrize("dtype", DOUBLES)
@pytest.mark.parametrize("columns", [(), (2,)])
def test_torch_gradients_match_finite_differences(torch, device, dtype, columns):
    A, pattern, values, b = torch_system(torch, device, dtype, columns)

    def solve(values, b):
        return krylith.torch.solve(pattern, b, values=values)

    x = solve(values, b)
    assert x.device == b.device
    np.testing.assert_allclose(x.detach().cpu(), dense_solve(A, A.data, b.detach().cpu()), rtol=1e-6)
    assert torch.autograd.gradcheck(solve, (values, b))
    # On a GPU, PyTorch adds up the gradient of a gather in no fixed order.
    assert torch.autograd.gradgradcheck(solve, (values, b), fast_mode=True, nondet_tol=1e-12)


@pytest.mark.parametrize("layout", ["csr", "coo", "scipy"])
def test_torch_differentiates_through_a_sparse_tensor(torch, device, layout, set_ups):
    A, pattern, values, b = torch_system(torch, device)
    if layout == "scipy":
        x = krylith.torch.solve(A, b, values=values)
    elif layout == "coo":
        x = krylith.torch.solve(torch.sparse_coo_tensor(torch.stack(pattern), values, A.shape), b)
    else:
        offsets = torch.tensor(A.indptr, device=device)
        x = krylith.torch.solve(torch.sparse_csr_tensor(offsets, pattern[1], values, A.shape), b)
    dense = torch.zeros(A.shape, dtype=values.dtype, device=device).index_put(pattern, values)
    expected = torch.autograd.grad(torch.linalg.solve(dense, b).square().sum(), (values, b))
    torch.testing.assert_close(torch.autograd.grad(x.square().sum(), (values, b)), expected)
    assert len(set_ups) == 1


@pytest.mark.parametrize("axes", [(0, 0), (0, None), (None, 0)])
def test_torch_maps_over_values_and_right_hand_sides(torch, device, axes):
    A, pattern, _, _ = torch_system(torch, device)
    batches = [torch.tensor(array, device=device) for array in (batch_of(A, 4), random_vectors(4, 9))]
    gradient = torch.func.grad(lambda values, b: krylith.torch.solve(pattern, b, values=values).square().sum(), (0, 1))
    mapped = torch.vmap(gradient, axes)(*(a if i == 0 else a[0] for a, i in zip(batches, axes, strict=True)))
    for j in range(4):
        one = gradient(*(a[j if i == 0 else 0] for a, i in zip(batches, axes, strict=True)))
        torch.testing.assert_close(tuple(each[j] for each in mapped), one)


def test_torch_takes_values_in_the_order_of_an_uncoalesced_tensor(torch, device):
    A, pattern, values, b = torch_system(torch, device)
    backwards = torch.sparse_coo_tensor(torch.stack(pattern).flip(1), values.detach().flip(0), A.shape)
    x = krylith.torch.solve(backwards, b, values=values.flip(0))
    np.testing.assert_allclose(x.detach().cpu(), dense_solve(A, A.data, b.detach().cpu()), rtol=1e-6)


def test_torch_maps_over_systems_with_many_columns(torch, device):
    A, B = convection(), random_vectors(49, 100)
    values, on_device = batch_of(A, 2), torch.tensor(B, device=device)
    X = torch.vmap(lambda values: krylith.torch.solve(A, on_device, values=values))(torch.tensor(values, device=device))
    np.testing.assert_allclose(X.cpu(), [dense_solve(A, own, B) for own in values], atol=1e-6)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning", "ignore::FutureWarning")
def test_torch_compiles_it_into_one_graph(torch, device):
    _, pattern, values, b = torch_system(torch, device)

    def loss(values, b):
        return krylith.torch.solve(pattern, 2 * b, values=values, rtol=1e-12).square().sum()

    compiled = torch.compile(loss, fullgraph=True)
    expected = torch.autograd.grad(loss(values, b), (values, b))
    torch.testing.assert_close(torch.autograd.grad(compiled(values, b), (values, b)), expected)
