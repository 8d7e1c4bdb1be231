"""The Python package beside SciPy and PyAMG, or beside CuPy."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from inputs import System
from races import Race

import krylith

ITERATIONS = 20


def products(A: Any, b: Any, block: Any, peer: str) -> Iterator[Race]:
    plain, packed, transposed = krylith.Matrix(A), krylith.Matrix(A, packed=True), A.T
    yield Race("product", peer, lambda: plain @ b, lambda: A @ b)
    yield Race("packed product", peer, lambda: packed @ b, lambda: A @ b)
    yield Race("transposed product", peer, lambda: plain.rmatvec(b), lambda: transposed @ b)
    yield Race("product with 8 columns", peer, lambda: plain @ block, lambda: A @ block)


def iterations(A: Any, b: Any, linalg: Any, peer: str, **limits: int) -> Iterator[Race]:
    """Each method makes the same steps as its peer. SciPy's `gmres` counts cycles."""

    def solve(library: Any, method: str, limit: int) -> Any:
        restart = {"restart": ITERATIONS} if method == "gmres" else {}
        library_limit = 1 if method == "gmres" and library is krylith.scipy else limit
        x = getattr(library, method)(A, b, rtol=1e-30, maxiter=library_limit, **restart)[0]
        return None if method == "bicgstab" else x  # whose rounding soon shows

    for method, limit in limits.items():
        ours, theirs = (functools.partial(solve, library, method, limit) for library in (krylith.scipy, linalg))
        yield Race(f"{method}, {ITERATIONS} iterations", peer, ours, theirs)

    def least_squares(by_peer: bool) -> None:
        """On the smallest system, rounding alone changes the tenth iterate by a tenth, so none is compared."""
        if by_peer:
            linalg.lsmr(A, b, atol=0, btol=0, conlim=0, maxiter=10)
        else:
            krylith.solve(A, b, solver="lsmr", preconditioner="none", rtol=1e-30, max_iterations=10)

    yield Race("lsmr, 10 iterations", peer, lambda: least_squares(False), lambda: least_squares(True))


def on_cpu(system: System, folder: Path) -> Iterator[Race]:
    import pyamg

    heat, transport, b = system.heat, system.transport, system.b
    linalg: Any = scipy.sparse.linalg
    block = np.random.default_rng(0).random((len(b), 8))
    waves = heat - scipy.sparse.diags_array(np.full(len(b), (30 + 3j) / len(b)))
    for name, A, right in (
        ("symmetric", heat, b),
        ("nonsymmetric", transport, b),
        ("complex", waves, b + 0j),
        ("8 columns", heat, block),
    ):
        ours = functools.partial(lambda A, right: krylith.solve(A, right).x, A, right)
        yield Race(f"solve, {name}", "spsolve", ours, functools.partial(linalg.spsolve, A, right))

    by_columns = transport.tocsc()
    solver, factors = krylith.Solver(transport, solver="direct"), linalg.splu(by_columns)
    inverse = solver.as_operator()
    yield Race("factorise again", "splu", solver.refresh, lambda: linalg.splu(by_columns))
    yield Race("solve by factors, unchecked", "splu", lambda: inverse @ b, lambda: factors.solve(b))
    yield Race(
        "gmres with ilut",
        "spilu",
        lambda: krylith.solve(transport, b, solver="gmres", preconditioner="ilut", rtol=1e-8).x,
        lambda: linalg.gmres(
            transport, b, rtol=1e-8, restart=30, M=linalg.LinearOperator(heat.shape, incomplete(by_columns).solve)
        )[0],
    )
    yield Race(
        "cg with amg",
        "PyAMG",
        lambda: krylith.solve(heat, b, solver="cg", preconditioner="amg", rtol=1e-8).x,
        lambda: pyamg.smoothed_aggregation_solver(heat).solve(b, tol=1e-8, accel="cg", maxiter=500),
    )
    yield from products(heat, b, block, "SciPy")
    yield from iterations(heat, b, linalg, "SciPy", cg=ITERATIONS, minres=ITERATIONS, bicgstab=ITERATIONS, gmres=1)
    for file, read in (("heat.mtx", scipy.io.mmread), ("heat.npz", scipy.sparse.load_npz)):
        ours, theirs = (
            functools.partial(lambda read, path: read(path).tocsr() @ b, one, folder / file)
            for one in (krylith.read_matrix, read)
        )
        yield Race(f"read {Path(file).suffix}", "SciPy", ours, theirs)


def incomplete(A: Any) -> Any:
    """With the ordering and the pivots that suit a matrix of this kind. SciPy's defaults give useless factors."""
    return scipy.sparse.linalg.spilu(
        A, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )


def on_gpu(system: System) -> Iterator[Race]:
    import cupy
    from cupyx.scipy.sparse import csr_matrix, linalg

    A, b = csr_matrix(scipy.sparse.csr_matrix(system.heat)), cupy.asarray(system.b)
    jacobi = csr_matrix(scipy.sparse.diags(1 / system.heat.diagonal(), format="csr"))
    races = [
        Race("solve", "CuPy's cg", lambda: krylith.solve(A, b).x, lambda: linalg.cg(A, b, rtol=1e-8, M=jacobi)[0]),
        *products(A, b, cupy.random.random((len(b), 8)), "CuPy"),
        *iterations(A, b, linalg, "CuPy", cg=ITERATIONS, gmres=ITERATIONS),
    ]
    for race in races:
        race.wait = cupy.cuda.Device().synchronize
        yield race
