"""Arrays that are still being written, on a stream of the caller's that doesn't wait for the default one."""

from contextlib import contextmanager

import pytest
from systems import diffusion, random_vectors, residual

import krylith

SPIN = 'extern "C" __global__ void spin() { for (auto end = clock64() + 30000000; clock64() < end;); }'


@contextmanager
def side_stream(kind):
    """Yields a function that holds the stream up for a while."""
    if kind.library == "torch":
        kind.module.cuda.synchronize()
        with kind.module.cuda.stream(kind.module.cuda.Stream()):
            yield lambda: kind.module.cuda._sleep(30_000_000)
    else:
        kind.module.cuda.Device().synchronize()
        spin = kind.module.RawKernel(SPIN, "spin")
        with kind.module.cuda.Stream(non_blocking=True):
            yield lambda: spin((1,), (1,), ())


A = diffusion(4)
b = random_vectors(16)


# The first round loads kernels, which waits for the whole device and would hide a fault.
ROUNDS = (2, 4, 8)


def test_b_and_the_values_are_awaited(gpu_kind):
    matrix, vector = gpu_kind.matrix(A), gpu_kind.array(b)
    solver = krylith.Solver(matrix)
    values = gpu_kind.values(matrix)
    with side_stream(gpu_kind) as delay:
        for factor in ROUNDS:
            delay()
            vector *= 4
            values *= 2
            assert residual(factor * A, factor**2 * b, solver.solve(vector).x) <= 1e-8


def test_the_values_are_awaited_when_b_is_another_librarys(gpu_kind):
    other = pytest.importorskip("cupy" if gpu_kind.library == "torch" else "torch")
    vector = other.array(b) if gpu_kind.library == "torch" else other.tensor(b, device="cuda")
    matrix = gpu_kind.matrix(A)
    solver = krylith.Solver(matrix)
    values = gpu_kind.values(matrix)
    with side_stream(gpu_kind) as delay:
        for factor in ROUNDS:
            delay()
            values *= 2
            assert residual(factor * A, b, solver.solve(vector).x) <= 1e-8


def test_an_update_is_awaited(gpu_kind):
    solver = krylith.Solver(gpu_kind.matrix(A))
    values, vector = gpu_kind.array(A.data), gpu_kind.array(b)
    with side_stream(gpu_kind) as delay:
        for factor in ROUNDS:
            delay()
            values *= 2
            solver.update(values)
            assert residual(factor * A, b, solver.solve(vector).x) <= 1e-8


def test_a_functions_product_is_awaited(gpu_kind):
    dense, vector = gpu_kind.array(A.toarray()), gpu_kind.array(b)
    with side_stream(gpu_kind) as delay:

        def multiply(x):
            delay()
            return dense @ x

        assert residual(A, b, krylith.solve(multiply, vector, solver="cg").x) <= 1e-8
