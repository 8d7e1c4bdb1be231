"""A sparse solve that JAX can differentiate, compile and vectorise."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental import sparse
from jax.experimental.buffer_callback import buffer_callback

from krylith import _core, _implicit
from krylith._arrays import working_dtype
from krylith._implicit import forget_set_ups

__all__ = ["forget_set_ups", "solve"]

Array = jax.Array
_DLPACK_CUDA = 2


def solve(A: Any, b: Any, *, values: Any = None, **options: Any) -> Array:
    """Returns x with Ax = b, differentiable in A's values and in b. It raises if a solve doesn't converge.

    Args:
        A: a square BCOO or BCSR matrix, a SciPy matrix, or a pair of arrays with each entry's row and column.
        b: a vector, or a block with one in each column.
        values: stands for A's own values, and is needed with a pair. Repeated entries add up.
        options: those of `krylith.solve` that aren't arrays or functions, but for `mirror`, `device` and `threads`.
    """
    b = jnp.asarray(b)
    rows, columns, own_values, shape = _triplets_of(A, b)
    if values is None and own_values is None:
        raise TypeError("A is a pair of indices, so it needs `values`")
    values = jnp.asarray(own_values if values is None else values)
    _implicit.check_shapes(shape, len(rows), values.shape, b.shape)
    rows, columns = jnp.asarray(rows, jnp.int32), jnp.asarray(columns, jnp.int32)
    if isinstance(A, sparse.BCOO | sparse.BCSR):  # they pad with indices that are out of range
        is_entry = (rows < shape[0]) & (columns < shape[1])
        rows, columns, values = (jnp.where(is_entry, array, 0) for array in (rows, columns, values))
    dtype = working_dtype("A", jnp.result_type(values, b, float))
    values, block = values.astype(dtype), (b[None] if b.ndim == 1 else b.T).astype(dtype)
    settings = _implicit.encoded(options)

    def multiply(x: Array) -> Array:
        return jnp.zeros_like(x).at[:, rows].add(values * x[:, columns])

    def solve_with(transpose: bool, _: object, right: Array) -> Array:
        return _solver(transpose, settings)(rows, columns, values[None], right[None])[0]

    x: Array = jax.lax.custom_linear_solve(
        multiply, block, functools.partial(solve_with, False), functools.partial(solve_with, True)
    )
    return x[0] if b.ndim == 1 else x.T


def _triplets_of(A: Any, b: Array) -> tuple[Any, Any, Any, tuple[int, ...]]:
    if isinstance(A, tuple):
        rows, columns = map(jnp.asarray, A)
        are_integers = all(jnp.issubdtype(array.dtype, jnp.integer) for array in (rows, columns))
        if rows.shape != columns.shape or rows.ndim != 1 or not are_integers:
            raise ValueError("A is a pair, so it must be two integer vectors of one length")
        return rows, columns, None, (*b.shape[:1], *b.shape[:1])
    if not isinstance(A, sparse.BCOO | sparse.BCSR):
        return *_implicit.triplets_of(A), A.shape
    if A.n_batch > 0 or A.n_dense > 0 or A.ndim != 2:
        raise ValueError(f"A has shape {A.shape}, but must have two sparse axes and no others; for a batch, use vmap")
    listed = A.to_bcoo() if isinstance(A, sparse.BCSR) else A
    return listed.indices[:, 0], listed.indices[:, 1], listed.data, A.shape


@functools.cache
def _solver(transpose: bool, options: str) -> Callable[[Array, Array, Array, Array], Array]:
    """Its `values` is (systems, entries), and its b and x are (systems, right-hand sides, rows)."""

    def on_buffers(context: Any, x: Any, rows: Any, columns: Any, first: Any, b: Any, *values: Any) -> None:
        kind, number = x.__dlpack_device__()
        if kind == _DLPACK_CUDA:
            _core.wait_for_stream(number, context.stream)
        device = f"cuda:{number}" if kind == _DLPACK_CUDA else "cpu"
        A = _implicit.Triplets(device, x.shape[1], x.dtype.name, rows, columns, first)
        if values:
            _implicit.solve_many(A, values[0], b, x, transpose=transpose, options=options)
        else:
            _implicit.solve_one(A, b, x, transpose=transpose, options=options)

    @jax.custom_batching.custom_vmap
    def solve_all(rows: Array, columns: Array, values: Array, b: Array) -> Array:
        systems, count, order = b.shape
        if b.size == 0:
            return b
        if systems > 1 and not _implicit.suits_a_batch(systems, count, order):
            in_turn: Array = jax.lax.map(
                lambda one: solve_all(rows, columns, one[0][None], one[1][None])[0], (values, b)
            )
            return in_turn
        flat = b.reshape(systems * count, order)
        each = [jnp.repeat(values, count, axis=0)] if systems > 1 else []
        call = buffer_callback(on_buffers, jax.ShapeDtypeStruct(flat.shape, flat.dtype))
        x: Array = call(rows, columns, values[0], flat, *each)
        return x.reshape(b.shape)

    @solve_all.def_vmap
    def _(size: int, are_mapped: Sequence[bool], rows: Array, columns: Array, values: Array, b: Array) -> Any:
        if are_mapped[0] or are_mapped[1]:
            raise ValueError("vmap can't map over A's indices; the systems of a batch share one pattern")
        b = b if are_mapped[3] else jnp.broadcast_to(b, (size, *b.shape))
        _, systems, count, order = b.shape
        if are_mapped[2]:
            values = values.reshape(size * systems, values.shape[-1])
            return solve_all(rows, columns, values, b.reshape(size * systems, count, order)).reshape(b.shape), True
        x = solve_all(rows, columns, values, b.swapaxes(0, 1).reshape(systems, size * count, order))
        return x.reshape(systems, size, count, order).swapaxes(0, 1), True

    compiled: Callable[[Array, Array, Array, Array], Array] = jax.jit(solve_all)
    return compiled
