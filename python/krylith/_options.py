"""Keyword arguments, as the library's options. It knows their names and checks their values."""

from collections.abc import Iterator, Mapping
from typing import Any, TypedDict

import numpy as np

from krylith import _core
from krylith._arrays import Vectors
from krylith._libraries import Array
from krylith._operators import Operator


class AmgOptions(TypedDict, total=False):
    """As krylith::AmgOptions."""

    block_size: int
    near_null_space: Array
    coarsening: str
    strength: float | None
    smoother: str
    smoothing_steps: int
    precision: str
    coarsest_rows: int


class BlockJacobiOptions(TypedDict, total=False):
    """As krylith::BlockJacobiOptions."""

    block_size: int


class FactorOptions(TypedDict, total=False):
    """As krylith::FactorOptions."""

    equilibration: bool
    matching: bool
    ordering: str
    drop_tolerance: float
    fill_limit: float
    pivot_threshold: float | None


class PreconditionerOptions(TypedDict, total=False):
    amg: AmgOptions
    block_jacobi: BlockJacobiOptions
    factor: FactorOptions


class Options(PreconditionerOptions, total=False):
    """As krylith::SolveOptions. None means the default, and `null_space` is "constant" or a block of vectors."""

    solver: str
    rtol: float | None
    atol: float
    max_iterations: int | None
    restart: int | None
    time_limit: float | None
    history: bool
    batch: int
    one_kernel: bool
    pack: bool
    null_space: Array
    allow_direct: bool
    mixed_precision: bool
    shadow_vectors: int
    mirror: str


_NAMES = (*_core.option_names(), "amg.near_null_space")


def _flattened(options: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in options.items():
        if isinstance(value, Mapping) or (value is None and key in PreconditionerOptions.__annotations__):
            yield from _flattened(value or {}, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def core_options(A: Operator, options: Mapping[str, Any]) -> _core.Options:
    core = _core.Options()
    vector_setters = {"null_space": core.set_null_space, "amg.near_null_space": core.set_near_null_space}
    for name, value in _flattened(options):
        if name not in _NAMES:
            raise TypeError(f"there is no option named {name!r}; choose from {', '.join(_NAMES)}")
        if value is None:
            continue
        if name in vector_setters and not isinstance(value, str):
            vectors = Vectors(name, value)
            vectors.check_rows(A.shape[1], "A", A.shape)
            vector_setters[name](A._handle, vectors.exported("A", A._dtype, A._devices, may_round=True))
        else:
            number = value.item() if getattr(value, "ndim", None) == 0 else value
            core.set(name, str(number).lower() if isinstance(number, bool | np.bool_) else str(number))
    return core
