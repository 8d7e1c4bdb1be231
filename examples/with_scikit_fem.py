"""Krylith as scikit-fem's solver, for -div grad u = 1 in a cube with u = 0 on its walls."""

from typing import Any

import numpy as np
import skfem
from skfem.models.poisson import laplace, unit_load

import krylith


def by_krylith(A: Any, b: Any, **options: Any) -> Any:
    return krylith.solve(A, b, **options).x  # which warns if it fails


points = np.linspace(0, 1, 21)
basis = skfem.Basis(skfem.MeshTet.init_tensor(points, points, points), skfem.ElementTetP1())
system = skfem.condense(laplace.assemble(basis), unit_load.assemble(basis), D=basis.get_dofs())

u = skfem.solve(*system, solver=by_krylith)
print(f"u is {u.max():.4f} at the centre")
