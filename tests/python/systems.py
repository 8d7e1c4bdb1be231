"""Small systems, and the kinds of array that they can be given in."""

from dataclasses import dataclass

import numpy as np
import pytest
import scipy.sparse

import krylith

DTYPES = ["float32", "float64", "complex64", "complex128"]


def diffusion(side=7, dtype="float64"):
    """Hermitian and definite, with an uneven diagonal and a condition number below 20."""
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    A = scipy.sparse.kronsum(line, line) + scipy.sparse.diags(1.0 + np.arange(side**2) % 5)
    if np.dtype(dtype).kind == "c":
        A = A + 0.2j * (scipy.sparse.eye(side**2, k=1) - scipy.sparse.eye(side**2, k=-1))
    A = scipy.sparse.csr_array(A, dtype=dtype)
    A.eliminate_zeros()
    return A


def convection(side=7, dtype="float64"):
    return scipy.sparse.csr_array(diffusion(side, dtype) + 0.7 * scipy.sparse.eye(side**2, k=1), dtype=dtype)


def random_vectors(*shape, dtype="float64", seed=1):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def to_numpy(x):
    return x.cpu().numpy() if hasattr(x, "cpu") else x.get() if hasattr(x, "get") else x


def residual(A, b, x):
    """The worst column's, by SciPy in double."""
    return np.max(np.linalg.norm(b - A.astype(complex) @ to_numpy(x), axis=0) / np.linalg.norm(b, axis=0))


@dataclass
class Kind:
    """`solves_on` is for arrays that stay on the host while a GPU solves."""

    library: str
    device: str
    solves_on: str | None = None

    def __str__(self):
        return f"{self.library}-{self.device}" + (f"-on-{self.solves_on}" if self.solves_on else "")

    def require(self):
        if "cuda" in (self.device, self.solves_on) and krylith.gpu_count() == 0:
            pytest.skip("no GPU")
        self.module = pytest.importorskip(self.library)
        return self

    def array(self, x):
        return self.module.tensor(x, device=self.device) if self.library == "torch" else self.module.array(x)

    def matrix(self, A):
        if self.library == "torch":
            return self.module.sparse_csr_tensor(*map(self.array, (A.indptr, A.indices, A.data)), A.shape)
        return pytest.importorskip("cupyx.scipy.sparse").csr_matrix(A) if self.library == "cupy" else A.copy()

    def values(self, A):
        return A.values() if self.library == "torch" else A.data


KINDS = [
    Kind("numpy", "cpu"),
    Kind("numpy", "cpu", "cuda"),
    Kind("torch", "cpu"),
    Kind("torch", "cuda"),
    Kind("cupy", "cuda"),
]
