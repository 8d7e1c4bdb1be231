"""A hot spot spreads through a plate whose edges stay cold, in implicit time steps that grow longer.

Each step solves (I + dt K) u_new = u. The pattern never changes, so one solver serves them all.
"""

from typing import Any

import numpy as np
import scipy.sparse

import krylith

n = 100
h = 1 / (n + 1)
second_difference = scipy.sparse.csr_array(2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)) / h**2
K: Any = scipy.sparse.kronsum(second_difference, second_difference)
identity = scipy.sparse.identity(n * n)

along = np.linspace(h, 1 - h, n)
spot = np.exp(-200 * (along - 0.3) ** 2)
u = np.outer(spot, spot).ravel()

# The slowest mode of K decays by a known factor in each step, which checks the answer.
mode = np.outer(np.sin(np.pi * along), np.sin(np.pi * along)).ravel()
eigenvalue = 8 * np.sin(np.pi * h / 2) ** 2 / h**2
expected = mode @ u

device = "cuda" if krylith.gpu_count() > 0 else "cpu"
solver = krylith.Solver(identity + 0.01 * K, solver="cg", preconditioner="amg", rtol=1e-10, device=device)
for dt in [0.010, 0.012, 0.015, 0.020, 0.025]:
    solver.update(identity + dt * K)
    result = solver.solve(u, x0=u)
    u = result.x
    expected /= 1 + dt * eigenvalue
    print(f"dt = {dt:5.3f}: {result.iterations:2} iterations on {result.device}, the hottest point is at {u.max():.4f}")

print(result.explanation)
np.testing.assert_allclose(mode @ u, expected, rtol=1e-8)
