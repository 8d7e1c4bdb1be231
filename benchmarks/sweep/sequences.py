"""Times many right-hand sides, transposed solves, sequences of matrices and batches.

    python benchmarks/sweep/sequences.py columns transposed topology batches
    python benchmarks/sweep/sequences.py --device cuda --matrix A.npz columns transposed

Without a matrix, the first two take one of the sweep's. Everything on the CPU runs on one thread.
"""

import argparse
import contextlib
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from inputs import heat_and_transport

import krylith


class Device:
    def __init__(self, name: str) -> None:
        self.is_gpu = name == "cuda"
        self.options: dict[str, Any] = {} if self.is_gpu else {"threads": 1}
        self.array: Callable[[Any], Any] = np.asarray
        self.matrix: Callable[[Any], Any] = scipy.sparse.csr_array
        self.wait: Callable[[], None] = lambda: None
        if self.is_gpu:
            import cupy
            from cupyx.scipy.sparse import csr_matrix

            self.array, self.wait = cupy.asarray, cupy.cuda.Device().synchronize
            self.matrix = lambda A: csr_matrix(scipy.sparse.csr_matrix(A))

    def milliseconds(self, work: Callable[..., object], *arguments: Any, repeats: int = 3) -> float:
        """The best of the repeats."""
        times = []
        for _ in range(repeats):
            self.wait()
            start = time.perf_counter()
            work(*arguments)
            self.wait()
            times.append(1e3 * (time.perf_counter() - start))
        return min(times)


def columns(device: Device, A: Any) -> None:
    G, B = device.matrix(A), np.random.default_rng(0).normal(size=(16 if device.is_gpu else 200, A.shape[0])).T
    given = device.array(B)
    if not device.is_gpu:
        ours = device.milliseconds(lambda: krylith.solve(A, B, threads=1))
        theirs = device.milliseconds(lambda: scipy.sparse.linalg.splu(A.tocsc()).solve(B))
        print(f"200 columns: {ours:.0f} ms, {theirs:.0f} ms by SuperLU")
        return
    solver = krylith.Solver(G, guess_history=0, expected_solves=1)
    apart = device.milliseconds(lambda: [solver.solve(given[:, j]) for j in range(16)])
    together = device.milliseconds(solver.solve, given)
    print(f"16 columns after set-up: {together:.1f} ms, {apart:.1f} ms one by one: {together / apart:.2f}")


def transposed(device: Device, A: Any) -> None:
    solver = krylith.Solver(device.matrix(A), guess_history=0, expected_solves=1, **device.options)
    b = device.array(A @ np.random.default_rng(0).random(A.shape[0]))
    c = device.array(A.T @ np.random.default_rng(0).random(A.shape[0]))
    plain = device.milliseconds(solver.solve, b, repeats=4)
    first = device.milliseconds(lambda: solver.solve(c, transpose=True), repeats=1)
    later = device.milliseconds(lambda: solver.solve(c, transpose=True))
    results = solver.solve(b), solver.solve(c, transpose=True)
    methods = ", ".join(f"{result.iterations} of {result.solver} with {result.preconditioner}" for result in results)
    print(f"plain {plain:.1f} ms, transposed {first:.1f} ms and then {later:.1f}: {later / plain:.2f} ({methods})")


def cantilever(nx: int, ny: int, steps: int) -> Iterator[tuple[Any, Any]]:
    """The systems of a topology optimisation by SIMP in plane stress, with a contrast of 1e9 (Sigmund, 2001)."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    element = np.zeros((8, 8))
    for point in corners / np.sqrt(3):
        dx, dy = (corners * (1 + corners[:, ::-1] * point[::-1])).T / 4
        strain = np.stack([np.kron(dx, [1, 0]), np.kron(dy, [0, 1]), np.kron(dy, [1, 0]) + np.kron(dx, [0, 1])])
        element += strain.T @ np.array([[1, 0.3, 0], [0.3, 1, 0], [0, 0, 0.35]]) @ strain / 0.91
    first = (np.arange(nx)[:, None] * (ny + 1) + np.arange(ny)).ravel()
    unknowns = (2 * (first[:, None] + [0, ny + 1, ny + 2, 1])[:, :, None] + [0, 1]).reshape(-1, 8)
    places = np.repeat(unknowns, 8, axis=1).ravel(), np.tile(unknowns, 8).ravel()
    held, order = 2 * (ny + 1), 2 * (nx + 1) * (ny + 1)
    b = np.zeros(order - held)
    b[-ny - 1] = -1
    along, across = (scipy.sparse.diags([1.0, 2.0, 1.0], [-1, 0, 1], (n, n)) for n in (nx, ny))
    blur = scipy.sparse.kron(along, across, "csr")
    density = np.full(nx * ny, 0.4)
    for _ in range(steps):
        stiffness = np.outer(1e-9 + density**3, element).ravel()
        A = scipy.sparse.csr_array((stiffness, places), shape=(order, order))[held:, held:]
        yield A, b
        u = np.r_[np.zeros(held), krylith.solve(A, b, solver="direct").x][unknowns]
        gain = blur @ (density**3 * ((u @ element) * u).sum(axis=1)) / blur.sum(axis=1).A1 / np.maximum(density, 1e-3)
        low, high, new = 0.0, 1e9, density
        while high - low > 1e-4 * high:
            price = (low + high) / 2
            new = np.clip(np.clip(density * np.sqrt(np.maximum(gain, 0) / price), density - 0.2, density + 0.2), 0, 1)
            low, high = (price, high) if new.mean() > 0.4 else (low, price)
        density = new


def sequence(device: Device, systems: list[tuple[Any, Any]], policies: dict[str, dict[str, Any]]) -> None:
    on_device = [(device.matrix(A), device.array(b)) for A, b in systems]

    def solve_all(options: dict[str, Any]) -> None:
        solver = krylith.Solver(on_device[0][0], **options, **device.options)
        for step, (A, b) in enumerate(on_device):
            if step > 0:
                solver.update(A)
            if not solver.solve(b).converged:
                raise RuntimeError(f"step {step} didn't converge")

    for name, options in policies.items():
        print(f"  {name:20}{device.milliseconds(solve_all, options, repeats=2):8.0f} ms", flush=True)


POLICIES: dict[str, dict[str, Any]] = {
    "no settings": {},
    **{action: {"on_refresh": action} for action in ("renew", "rebuild")},
    "direct": {"solver": "direct"},
}


def batch_of(rows: int, count: int) -> tuple[Any, Any, Any]:
    A, rng = heat_and_transport(rows).transport, np.random.default_rng(0)
    values = A.data * rng.uniform(0.5, 2, (count, 1))
    values[:, A.indices == A.tocoo().row] *= rng.uniform(1, 1.1, (count, rows))
    return A, values, rng.normal(size=(count, rows))


def batches(device: Device) -> None:
    for rows in (30, 100, 300, 1000):
        A, values, B = batch_of(rows, 2000 if device.is_gpu else 60_000 // rows)
        on_device = device.matrix(A), device.array(values), device.array(B)
        ours = device.milliseconds(partial(krylith.solve_batch, **device.options), *on_device, repeats=10)
        line = f"{len(B)} systems of {rows} rows: {ours:.2f} ms"
        if device.is_gpu:
            from batch_peers import by_cublas, by_cudss

            X = krylith.solve_batch(*on_device).x
            for name, peer in (("cuBLAS", by_cublas), ("cuDSS", by_cudss)):
                with contextlib.suppress(OSError):
                    solve = peer(*on_device)
                    line += f", {device.milliseconds(solve, repeats=10):.2f} ms by {name}"
                    line += f" (differs by {float(abs(solve() - X).max() / abs(X).max()):.0e})"
        else:
            dense = np.zeros((len(B), rows, rows))
            dense[:, A.tocoo().row, A.indices] = values
            each = [scipy.sparse.csr_array((own, A.indices, A.indptr)).tocsc() for own in values]
            by_numpy = device.milliseconds(np.linalg.solve, dense, B[..., None])
            by_superlu = device.milliseconds(lambda *pairs: list(map(scipy.sparse.linalg.spsolve, *pairs)), each, B)
            line += f", {by_numpy:.2f} ms by NumPy, {by_superlu:.2f} ms by SuperLU"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="+", choices=["columns", "transposed", "topology", "batches"])
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--matrix", nargs="+", default=[None])
    arguments = parser.parse_args()
    device = Device(arguments.device)
    for task in arguments.tasks:
        if task == "topology":
            sequence(device, list(cantilever(180, 60, 40)), POLICIES)
        elif task == "batches":
            batches(device)
        else:
            for path in arguments.matrix:
                A = krylith.read_matrix(path) if path else heat_and_transport(29_000).transport
                (columns if task == "columns" else transposed)(device, A)


if __name__ == "__main__":
    main()
