"""Systems that nothing in Krylith was tuned to: linear elements on a Delaunay mesh of random points, in their order."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
import scipy.spatial


@dataclass
class System:
    heat: Any  # symmetric and positive definite
    transport: Any  # the same with convection
    b: Any

    def save(self, folder: Path) -> None:
        scipy.io.mmwrite(folder / "heat.mtx", self.heat, symmetry="general")
        scipy.sparse.save_npz(folder / "heat.npz", self.heat, compressed=False)
        scipy.sparse.save_npz(folder / "transport.npz", self.transport, compressed=False)
        np.savetxt(folder / "b.txt", self.b)


def heat_and_transport(rows: int) -> System:
    rng = np.random.default_rng(rows)
    points = rng.random((rows, 2))
    triangles = scipy.spatial.Delaunay(points).simplices
    corners = points[triangles]
    sides = np.roll(corners, 1, axis=1) - np.roll(corners, 2, axis=1)  # opposite each corner
    areas = (sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 2
    is_sound = np.abs(areas) > 0.002 * (sides**2).sum(axis=(1, 2))  # the hull has slivers
    triangles, corners, sides, areas = triangles[is_sound], corners[is_sound], sides[is_sound], np.abs(areas[is_sound])

    def assembled(elements: Any) -> Any:
        places = np.repeat(triangles, 3, axis=1).ravel(), np.tile(triangles, 3).ravel()
        return scipy.sparse.csr_array((elements.ravel(), places), shape=(rows, rows))

    conductivity = 1 + 9 * corners[:, :, 0].mean(axis=1)
    stiffness = sides @ sides.transpose(0, 2, 1) * (conductivity / (4 * areas))[:, None, None]
    heat = assembled(stiffness) + scipy.sparse.eye_array(rows) * (20 / rows)
    wind = np.repeat(sides[:, None, :, 1], 3, axis=1) * 5
    return System(heat.tocsr(), (heat + assembled(wind)).tocsr(), rng.normal(size=rows))
