"""NVIDIA's batched solvers on CuPy's arrays. Each gives a function that does the whole solve, and returns X."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import cupy
import numpy as np


def by_cublas(A: Any, values: Any, B: Any) -> Callable[[], Any]:
    """Dense LU. Scattering the values into dense matrices counts, as it must precede each factorisation."""
    cublas, handle = cupy.cuda.cublas, cupy.cuda.device.get_cublas_handle()
    count, n = B.shape
    places = A.indices.astype(np.int64) * n + A.tocoo().row
    dense, X = cupy.empty((count, n * n)), cupy.empty_like(B)
    pivots, faults, fault = cupy.empty((count, n), np.int32), cupy.empty(count, np.int32), np.zeros(1, np.int32)
    matrices, sides = (array.data.ptr + cupy.arange(count) * array.strides[0] for array in (dense, X))

    def solve() -> Any:
        dense.fill(0)
        dense[:, places] = values
        X[...] = B
        factors = (matrices.data.ptr, n, pivots.data.ptr)
        cublas.dgetrfBatched(handle, n, *factors, faults.data.ptr, count)
        cublas.dgetrsBatched(handle, 0, n, 1, *factors, sides.data.ptr, n, fault.ctypes.data, count)
        return X

    return solve


def by_cudss(A: Any, values: Any, B: Any) -> Callable[[], Any]:
    """The uniform batch of cuDSS 1.0, with its analysis. Raises OSError if that isn't installed."""
    library = ctypes.CDLL("libcudss.so.1")
    double, int32, batch_size, all_phases = 1, 10, 18, 0x3F7
    X, n = cupy.zeros_like(B), c_int64(B.shape[1])

    def call(name: str, *arguments: Any) -> None:
        if status := getattr(library, f"cudss{name}")(*arguments):
            raise RuntimeError(f"cudss{name} returned {status}")

    handle, config, matrix, answers, sides = (c_void_p() for _ in range(5))
    offsets, columns, entries, x, b = (c_void_p(array.data.ptr) for array in (A.indptr, A.indices, values, X, B))
    call("Create", byref(handle))
    call("ConfigCreate", byref(config))
    call("ConfigSet", config, batch_size, byref(c_int(len(B))), c_size_t(4))
    nnz = c_int64(A.nnz)
    call("MatrixCreateCsr", byref(matrix), n, n, nnz, offsets, None, columns, entries, int32, int32, double, 0, 0, 0)
    for descriptor, array in ((answers, x), (sides, b)):
        call("MatrixCreateDn", byref(descriptor), n, c_int64(1), n, array, double, 0)

    def solve() -> Any:
        data = c_void_p()
        call("DataCreate", handle, byref(data))
        call("Execute", handle, all_phases, config, data, matrix, answers, sides)
        call("DataDestroy", handle, data)
        return X

    return solve
