"""Times whole solves of your own systems, with no settings or by the direct solver.

    python benchmarks/whole_solves.py cuda A.npz B.mtx
    python benchmarks/whole_solves.py cpu --direct --threads 2 A.npz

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


class Problem:
    def __init__(self, path: Path, device: str, threads: int, repeats: int) -> None:
        self.A: Any = krylith.read_matrix(path)
        given = path.with_name(f"{path.stem}_b.npy")
        self.b = np.load(given) if given.exists() else self.A @ np.random.default_rng(1).random(self.A.shape[1])
        self.options: dict[str, Any] = {"threads": threads} if threads else {}
        self.repeats = repeats
        self.wait: Callable[[], None] = lambda: None
        if device == "cuda":
            import cupy
            from cupyx.scipy.sparse import csr_matrix

            self.A, self.b, self.wait = csr_matrix(self.A), cupy.asarray(self.b), cupy.cuda.Device().synchronize

    def best(self, call: Callable[[], Any]) -> tuple[float, Any]:
        """The least seconds that a call took, and the last one's answer."""
        seconds = []
        for _ in range(self.repeats):
            self.wait()
            start = time.perf_counter()
            answer = call()
            self.wait()
            seconds.append(time.perf_counter() - start)
        return min(seconds), answer

    def solve(self, **options: Any) -> tuple[float, krylith.Result]:
        return self.best(lambda: krylith.solve(self.A, self.b, **(self.options | options)))

    def ending(self, result: krylith.Result) -> str:
        residual = float(np.linalg.norm(self.b - self.A @ result.x) / np.linalg.norm(self.b))
        return f"{result.status} at {residual:.0e}"


def with_no_settings(problem: Problem) -> str:
    whole, result = problem.solve()
    course = ", then ".join(f"{one.solver} with {one.preconditioner}, {one.iterations}" for one in result.attempts)
    if len(result.attempts) > 1:
        course += f"; the last alone takes {problem.solve(**result.attempts[-1].options)[0]:.3f} s"
    return f"whole {whole:7.3f} s; {problem.ending(result)}; {course}"


def by_direct_solver(problem: Problem) -> str:
    whole, result = problem.solve(solver="direct")
    solver = krylith.Solver(problem.A, solver="direct", **problem.options)
    again, _ = problem.best(solver.refresh)
    inverse = solver.as_operator()
    one, _ = problem.best(lambda: inverse @ problem.b)
    return (
        f"whole {whole:7.3f} s, again {again:7.3f} s, one solve {1e3 * one:6.1f} ms; {problem.ending(result)}; "
        f"{str(result.factor_summary).splitlines()[0]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("matrices", nargs="+", type=Path)
    parser.add_argument("--direct", action="store_true", help="also time a second factorisation, and one solve")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    measure = by_direct_solver if arguments.direct else with_no_settings
    for path in arguments.matrices:
        problem = Problem(path, arguments.device, arguments.threads, arguments.repeats)
        print(f"{path.stem:12} {measure(problem)}", flush=True)


if __name__ == "__main__":
    main()
