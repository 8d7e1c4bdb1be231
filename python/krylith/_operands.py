"""Whatever the caller passes for A or M, as an Operator."""

from typing import Any

import numpy as np

from krylith._arrays import Home, Vectors, check_device, check_fits, executor, working_dtype
from krylith._libraries import DType, library_of
from krylith._matrices import Matrix, checked_matrix
from krylith._operators import Function, Operator
from krylith._ranks import ranks_of


def is_bare_function(thing: Any) -> bool:
    return callable(thing) and not hasattr(thing, "matvec")


def dtype_of(name: str, A: Any) -> DType | None:
    """None for a function, and for a LinearOperator that doesn't say."""
    if is_bare_function(A) or hasattr(A, "matvec"):
        return None if getattr(A, "dtype", None) is None else np.dtype(A.dtype)
    return library_of(A).dtype(checked_matrix(name, A))


def system_operator(
    A: Any,
    device: object,
    threads: int,
    *,
    b: Vectors | None = None,
    dtype: DType | None = None,
    takes_ranks: bool = False,
) -> Operator:
    """b stands in for what a function doesn't tell. `dtype` is at least as wide as A's."""
    ranks = ranks_of(A)
    if ranks is not None and not takes_ranks:
        raise TypeError("A is split over MPI ranks, but this works in one process; use krylith.solve or krylith.Solver")
    if dtype is None:
        dtype = dtype_of("A", A)
        # SciPy takes a LinearOperator's dtype from one product with integers, so an integer one means nothing.
        if b is not None and (dtype is None or (hasattr(A, "matvec") and dtype.kind in "biu")):
            dtype = working_dtype("b", b.dtype)
        dtype = working_dtype("A", np.dtype(float) if dtype is None else dtype)

    if isinstance(A, Operator):
        device = executor(device, A.device).name
        if dtype == A.dtype and device == A.device and threads in (0, A._threads):
            A._catch_up()
            return A
        if ranks is not None:
            raise ValueError("A is split over MPI ranks, and can't be moved; give device and threads where you make it")
        if isinstance(A, Matrix):
            return Matrix._of("A", A._source, dtype, device, threads or A._threads, A._packed)
        return Function._of("A", A, A.shape, dtype, A._home, device, threads)
    if hasattr(A, "matvec"):
        if len(A.shape) != 2:
            raise ValueError(f"A has shape {tuple(A.shape)}, but expected 2-D; solve a batch one system at a time")
        threads = threads if ranks is None else ranks.threads(threads)
        return Function._of("A", A, tuple(A.shape), dtype, Home.of("A", A), device, threads, ranks)
    if not callable(A):
        return Matrix._of("A", A, dtype, device, threads)
    if b is None:
        raise TypeError("A is a function, which doesn't tell its size or dtype; pass krylith.Function(A, like=b)")
    if not b.shape:
        raise ValueError("b has shape (), but must be a vector")
    return Function._of("A", A, (b.shape[0], b.shape[0]), dtype, b.home, device, threads)


def preconditioning_operator(M: Any, A: Operator, home: Home) -> Operator:
    """On A's device and in A's dtype. A function gets the arrays of `home`."""
    if hasattr(M, "as_operator"):
        M = M.as_operator()
    n = A.shape[1]
    is_matrix = not callable(M) and not hasattr(M, "matvec")
    if not is_bare_function(M) and (shape := tuple((checked_matrix("M", M) if is_matrix else M).shape)) != (n, n):
        raise ValueError(f"M has shape {shape} but A has shape {A.shape}; it needs {(n, n)}")
    if (dtype := dtype_of("M", M)) is not None:
        check_fits("M", dtype, "A", A._dtype, may_round=True)

    if isinstance(M, Operator):
        check_device("M", M.device, "A", A._devices)
        if M.dtype == A.dtype and M.device == A.device:
            M._catch_up()
            return M
        if isinstance(M, Matrix):
            return Matrix._of("M", M._source, A._dtype, A.device, A._threads, M._packed)
        home = M._home
    elif not is_bare_function(M):
        home = Home.of("M", M)
        check_device("M", home.device, "A", A._devices)
    if is_matrix:
        return Matrix._of("M", M, A._dtype, A.device, A._threads)
    return Function._of("M", M, (n, n), A._dtype, home, A.device, A._threads, A._ranks or ranks_of(M))
