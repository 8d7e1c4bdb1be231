"""Krylith as the inner solver of SciPy's eigsh, for the lowest modes of diffusion in a cube."""

from scipy.sparse.linalg import LinearOperator, eigsh

import krylith

A = krylith.gallery("diffusion7", 16)
solver = krylith.Solver(A, rtol=1e-10)  # for a shift sigma, give it A - sigma I
inverse = LinearOperator(A.shape, matvec=lambda b: solver.solve(b).x, dtype=A.dtype)

values, modes = eigsh(A, k=3, sigma=0, OPinv=inverse)
print("the lowest eigenvalues are", *(f"{value:.6g}" for value in values))
