"""The solves behind `krylith.torch` and `krylith.jax`, on plain buffers.

A framework passes only arrays from a solve to its adjoint. So set-ups are kept here, and found again by checksums.
"""

import json
import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from krylith import _core
from krylith._arrays import executor
from krylith._options import core_overrides, plain_options
from krylith._results import AccuracyWarning

MOST_SET_UPS = 2


class Triplets(NamedTuple):
    """A square matrix in contiguous buffers on one device. The indices are 32-bit."""

    device: str
    order: int
    dtype: str
    rows: object
    columns: object
    values: object

    def assembled(self) -> _core.Matrix:
        size = self.order
        return _core.assemble_matrix(
            executor(self.device, "cpu"), size, size, self.dtype, self.rows, self.columns, self.values, False
        )


@dataclass(eq=False)
class _SetUp:
    pattern: object
    values: int
    matrix: _core.Matrix
    solver: _core.Solver
    awaits_adjoint: bool = False


_lock = threading.Lock()
_set_ups: list[_SetUp] = []  # the latest is last


def encoded(options: Mapping[str, Any]) -> str:
    """A result mustn't depend on the solves before it by more than rounding, or finite differences would be noise."""
    if options.get("mirror") not in (None, "none"):
        raise ValueError("a differentiable solve takes no `mirror`; give the entries of both triangles")
    return json.dumps(plain_options({"expected_solves": 2, "on_refresh": "renew", **options, "guess_history": 0}))


def _decoded(options: str) -> _core.Options:
    core = _core.Options()
    for name, value in json.loads(options):
        core.set(name, value)
    return core


def triplets_of(A: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of a SciPy matrix, in the order of its `data`."""
    if getattr(A, "format", None) not in ("csr", "csc", "coo"):
        raise TypeError(f"A is a {type(A).__name__}, but must be a sparse matrix in CSR, CSC or COO")
    listed = A.tocoo()
    return listed.row, listed.col, listed.data


def check_shapes(A: tuple[int, ...], entries: int, values: tuple[int, ...], b: tuple[int, ...]) -> None:
    if len(A) != 2 or A[0] != A[1]:
        raise ValueError(f"A has shape {A}, but must be square")
    if values != (entries,):
        raise ValueError(f"values has shape {values} but A has {entries} entries; for a batch, use vmap")
    if len(b) not in (1, 2) or b[0] != A[0]:
        raise ValueError(f"b has shape {b} but A has shape {A}; it needs ({A[0]},) or ({A[0]}, k)")


def forget_set_ups() -> None:
    """Frees the set-ups that were kept for adjoints and later solves."""
    with _lock:
        _set_ups.clear()


def _take_set_up(A: Triplets, options: str) -> _SetUp:
    """One for the same matrix, or else a spare one for its pattern, or a new one. It is the caller's alone."""
    pattern = (*A[:3], options, _core.checksum_in_place(A.rows), _core.checksum_in_place(A.columns))
    values = _core.checksum_in_place(A.values)
    with _lock:
        is_full = len(_set_ups) >= MOST_SET_UPS
        alike = [each for each in _set_ups if each.pattern == pattern]
        usable = [each for each in alike if each.values == values] or [
            each for each in alike if is_full or not each.awaits_adjoint
        ]
        found = usable[0] if usable else None
        if found or is_full:
            _set_ups.remove(found or _set_ups[0])
    if found is None:
        matrix = A.assembled()
        return _SetUp(pattern, values, matrix, _core.Solver(matrix, None, _decoded(options)))
    if found.values != values:
        found.matrix.assign_values(A.values)
        found.solver.refresh()
        found.values = values
    return found


def solve_one(A: Triplets, b: object, x: object, *, transpose: bool, options: str) -> None:
    """Each row of b is a right-hand side. A silent failure would spoil an optimisation, so it raises."""
    set_up = _take_set_up(A, options)
    result = set_up.solver.solve(b, None, x, None, core_overrides(transpose=transpose), by_rows=True)
    set_up.awaits_adjoint = not transpose
    with _lock:
        _set_ups[:] = [*_set_ups, set_up][-MOST_SET_UPS:]
    if result.status != "converged":
        raise RuntimeError(result.explanation)
    if result.accuracy_warning:
        warnings.warn(result.accuracy_warning, AccuracyWarning, stacklevel=2)


def solve_many(first: Triplets, values: object, b: object, x: object, *, transpose: bool, options: str) -> None:
    """With a row of `values` and of b for each system."""
    pattern = first._replace(rows=first.columns, columns=first.rows) if transpose else first
    result = _core.solve_batch(pattern.assembled(), values, b, x, _decoded(options))
    if result.first_failure:
        raise RuntimeError(result.first_failure)
    if result.accuracy_warning:
        warnings.warn(result.accuracy_warning, AccuracyWarning, stacklevel=2)


def suits_a_batch(systems: int, columns: int, order: int) -> bool:
    """A batch factorises once for each column, which can cost more than a solver for each system."""
    return systems > 1 and (columns <= 4 or columns * order <= 4000)
