"""One solver for many related solves: a moving load, many loads at once, new values, and an adjoint."""

import numpy as np
import scipy.sparse

import krylith

side = 24
A = krylith.gallery("diffusion7", side)
points = np.indices((side, side, side)).reshape(3, -1).T / side


def heater_at(x: float) -> np.ndarray:
    return np.asarray(np.exp(-((points - [x, 0.5, 0.5]) ** 2).sum(axis=1) / 0.04))


# Each solve starts from the best combination of the solutions before it.
solver = krylith.Solver(A)
counts = [solver.solve(heater_at(0.3 + 0.01 * step)).iterations for step in range(12)]
print("a moving load takes", counts, "iterations")

# The method is chosen for the number of columns.
loads = np.column_stack([heater_at(x) for x in np.linspace(0, 1, 20)])
print(krylith.solve(A, loads))

# Newton's method for A u + u^3 = b. The early steps needn't be solved well.
b, u = heater_at(0.5), np.zeros(side**3)
while (size := np.linalg.norm(residual := b - A @ u - u**3) / np.linalg.norm(b)) > 1e-9:
    solver.update(A + scipy.sparse.diags_array(3 * u**2))
    u += solver.solve(residual, rtol=min(0.1, float(size))).x

# The adjoint gives the sensitivity of u's mean to the load at every point, on the same set-up.
adjoint = solver.solve(np.full(side**3, 1 / side**3), transpose=True)
print(f"u's mean is {u.mean():.4f}, and gains up to {adjoint.x.max():.2e} for a unit load")
assert adjoint.converged
assert counts[-1] < counts[0] / 2
