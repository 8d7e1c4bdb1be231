"""Times whole calls of CG with Jacobi from Python, beside SciPy's on the CPU and CuPy's on a GPU.

    python benchmarks/from_python.py cpu diffusion7:100
    python benchmarks/from_python.py cuda diffusion7:48 diffusion7:256

Each call starts from the library's own CSR matrix, and includes Krylith's set-up. The baseline's M is made beforehand.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import krylith

RTOL = 1e-8


def race(calls: dict[str, Callable[[], Any]], repeats: int, wait: Callable[[], None]) -> dict[str, tuple[float, Any]]:
    """The median seconds and the answer of each. They take turns, after a round that isn't counted."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    answers = {}
    for _ in range(repeats + 1):
        for name, call in calls.items():
            wait()
            start = time.perf_counter()
            answers[name] = call()
            wait()
            seconds[name].append(time.perf_counter() - start)
    return {name: (statistics.median(seconds[name][1:]), answers[name]) for name in calls}


def compare(device: str, matrix: str, repeats: int) -> None:
    name, size = matrix.split(":")
    A: Any = krylith.gallery(name, int(size))
    b = A @ np.random.default_rng(1).random(A.shape[1])
    M: Any = scipy.sparse.diags(1 / A.diagonal(), format="csr")
    baseline, cg, wait = "SciPy", scipy.sparse.linalg.cg, lambda: None
    if device == "cuda":
        import cupy
        from cupyx.scipy.sparse import csr_matrix, linalg

        A, b, M = csr_matrix(A), cupy.asarray(b), csr_matrix(M)
        baseline, cg, wait = "CuPy", linalg.cg, cupy.cuda.Device().synchronize

    calls: dict[str, Callable[[], Any]] = {
        f"{baseline}'s cg": lambda: cg(A, b, rtol=RTOL, M=M)[0],
        "krylith.solve": lambda: krylith.solve(A, b, solver="cg", preconditioner="jacobi", rtol=RTOL).x,
        'krylith.scipy.cg, M="jacobi"': lambda: krylith.scipy.cg(A, b, rtol=RTOL, M="jacobi")[0],
        f"krylith.scipy.cg, {baseline}'s M": lambda: krylith.scipy.cg(A, b, rtol=RTOL, M=M)[0],
    }
    results = race(calls, repeats, wait)
    for call, (seconds, x) in results.items():
        residual = float(np.linalg.norm(b - A @ x) / np.linalg.norm(b))
        speed_up = results[f"{baseline}'s cg"][0] / seconds
        print(f"{matrix:16} {call:30} {1e3 * seconds:10.2f} ms {speed_up:6.1f}x   residual {residual:.2e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("matrices", nargs="+", metavar="NAME:SIZE")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    for matrix in arguments.matrices:
        compare(arguments.device, matrix, arguments.repeats)


if __name__ == "__main__":
    main()
