"""Times the direct solver: a whole solve, a second factorisation, and one solve with the factors.

    python benchmarks/direct_solver.py cuda A.npz B.mtx
    python benchmarks/direct_solver.py cpu --threads 2 A.npz

Each starts from CSR arrays on the device, and the best of the repeats counts. If NAME_b.npy lies beside the matrix, it
is the right-hand side.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import krylith


def measure(device: str, path: Path, threads: int, repeats: int) -> str:
    A: Any = krylith.read_matrix(path)
    given = path.with_name(f"{path.stem}_b.npy")
    b = np.load(given) if given.exists() else A @ np.random.default_rng(1).random(A.shape[1])
    wait: Callable[[], None] = lambda: None  # noqa: E731
    if device == "cuda":
        import cupy
        from cupyx.scipy.sparse import csr_matrix

        A, b, wait = csr_matrix(A), cupy.asarray(b), cupy.cuda.Device().synchronize

    def best(call: Callable[[], object]) -> float:
        seconds = []
        for _ in range(repeats):
            wait()
            start = time.perf_counter()
            call()
            wait()
            seconds.append(time.perf_counter() - start)
        return min(seconds)

    options: dict[str, Any] = {"solver": "direct"} | ({"threads": threads} if threads else {})
    whole = best(lambda: krylith.solve(A, b, **options))
    solver = krylith.Solver(A, **options)
    again = best(solver.refresh)
    inverse = solver.as_operator()
    one = best(lambda: inverse @ b)
    result = solver.solve(b)
    residual = float(np.linalg.norm(b - A @ result.x) / np.linalg.norm(b))
    return (
        f"{path.stem:12} whole {whole:7.3f} s, again {again:7.3f} s, one solve {1e3 * one:6.1f} ms; {result.status} at "
        f"{residual:.0e}; {str(result.factor_summary).splitlines()[0]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("matrices", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    for path in arguments.matrices:
        print(measure(arguments.device, path, arguments.threads, arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
