"""A sparse solve that PyTorch can differentiate, compile and vectorise."""

from typing import Any

import torch
from torch import Tensor

from krylith import _implicit
from krylith._implicit import forget_set_ups
from krylith._libraries import library_of

__all__ = ["forget_set_ups", "solve"]


def solve(A: Any, b: Tensor, *, values: Tensor | None = None, **options: Any) -> Tensor:
    """Returns x with Ax = b, differentiable in A's values and in b. Raises RuntimeError if a solve doesn't converge.

    Args:
        A: a square sparse tensor in CSR or COO, a SciPy matrix, or a pair of tensors with each entry's row and column.
        b: a vector, or a block with one in each column.
        values: stands for A's own values, and is needed with a pair. Repeated entries add up.
        options: those of `krylith.solve` that aren't arrays or functions, but for `mirror`, `device` and `threads`.
    """
    if not isinstance(b, Tensor) or not isinstance(values, Tensor | None):
        raise TypeError("b and `values` must be tensors")
    rows, columns, own_values, shape = _triplets_of(A, b, needs_values=values is None)
    if values is None:
        if own_values is None:
            raise TypeError("A is a pair of indices, so it needs `values`")
        values = own_values
    _implicit.check_shapes(shape, len(rows), tuple(values.shape), tuple(b.shape))
    if not rows.device == columns.device == values.device == b.device:
        raise ValueError(f"A's indices are on {rows.device}, its values on {values.device} and b on {b.device}")
    dtype = torch.promote_types(values.dtype, b.dtype)
    if dtype not in (torch.float32, torch.float64, torch.complex64, torch.complex128):
        raise TypeError(f"A and b are {dtype}, but must be float32, float64, complex64 or complex128")
    block = (b[None] if b.ndim == 1 else b.T).to(dtype)
    x: Tensor = _Solve.apply(rows.int(), columns.int(), values.to(dtype)[None], block[None], False, _encoded(**options))
    return x[0, 0] if b.ndim == 1 else x[0].T


@torch.compiler.assume_constant_result
def _encoded(**options: Any) -> str:
    return _implicit.encoded(options)


def _triplets_of(A: Any, b: Tensor, *, needs_values: bool) -> tuple[Tensor, Tensor, Tensor | None, tuple[int, ...]]:
    if isinstance(A, tuple):
        rows, columns = A
        if rows.shape != columns.shape or rows.ndim != 1 or rows.is_floating_point() or columns.is_floating_point():
            raise ValueError("A is a pair, so it must be two integer vectors of one length")
        return rows, columns, None, (*b.shape[:1], *b.shape[:1])
    if not isinstance(A, Tensor):
        rows, columns, values = (torch.tensor(array, device=b.device) for array in _implicit.triplets_of(A))
        return rows, columns, values, A.shape
    # The values are cloned, as torch.compile can't trace a view of a sparse tensor.
    if A.layout == torch.sparse_csr and A.ndim == 2:
        rows = torch.repeat_interleave(A.crow_indices().diff(), output_size=len(A.col_indices()))
        return rows, A.col_indices(), A.values().clone(), tuple(A.shape)
    if A.layout == torch.sparse_coo and A.ndim == 2:
        if needs_values:  # given ones are in the order of the indices as they stand
            A = A.coalesce()
        rows, columns = A._indices().clone()
        return rows, columns, A.values().clone() if needs_values else None, tuple(A.shape)
    raise TypeError(f"A is {A.layout} with shape {tuple(A.shape)}, but must be a sparse matrix in CSR or COO")


# Below, `values` is (systems, entries), and b and x are (systems, right-hand sides, rows).


@torch.library.custom_op("krylith::solve", mutates_args=())
def _solve(rows: Tensor, columns: Tensor, values: Tensor, b: Tensor, transpose: bool, options: str) -> Tensor:
    library = library_of(b)
    x = b.new_empty(b.shape)
    if x.numel() == 0:
        return x
    systems, count, order = b.shape

    def exported(array: Tensor) -> object:
        array = library.plain(array).contiguous()
        buffer = library.export(array)  # which also waits for PyTorch's stream
        return array if array.is_cuda else buffer  # a DLPack capsule can be read only once

    A = _implicit.Triplets(
        str(b.device), order, library.dtype(b).name, exported(rows), exported(columns), exported(values[0])
    )
    if _implicit.suits_a_batch(systems, count, order):
        each = exported(values.repeat_interleave(count, 0) if count > 1 else values)
        _implicit.solve_many(
            A, each, exported(b.flatten(0, 1)), exported(x.flatten(0, 1)), transpose=transpose, options=options
        )
        return x
    for j in range(systems):
        one = A._replace(values=exported(values[j]))
        _implicit.solve_one(one, exported(b[j]), exported(x[j]), transpose=transpose, options=options)
    return x


@_solve.register_fake
def _(rows: Tensor, columns: Tensor, values: Tensor, b: Tensor, transpose: bool, options: str) -> Tensor:
    return b.new_empty(b.shape)


@_solve.register_vmap
def _(
    info: Any, axes: Any, rows: Tensor, columns: Tensor, values: Tensor, b: Tensor, *settings: Any
) -> tuple[Tensor, int]:
    if axes[0] is not None or axes[1] is not None:
        raise ValueError("vmap can't map over A's indices; the systems of a batch share one pattern")
    b = b.expand(info.batch_size, *b.shape) if axes[3] is None else b.movedim(axes[3], 0)
    if axes[2] is None:
        b = b.movedim(0, 1)
        return _solve(rows, columns, values, b.flatten(1, 2), *settings).reshape(b.shape), 1
    return _solve(rows, columns, values.movedim(axes[2], 0).flatten(0, 1), b.flatten(0, 1), *settings).reshape(
        b.shape
    ), 0


class _Solve(torch.autograd.Function):
    """An operator's own rule for gradients wouldn't serve `torch.func`."""

    generate_vmap_rule = True

    @staticmethod
    def forward(rows: Tensor, columns: Tensor, values: Tensor, b: Tensor, transpose: bool, options: str) -> Tensor:
        x: Tensor = _solve(rows, columns, values, b, transpose, options)
        return x

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        rows, columns, values, _, ctx.transpose, ctx.options = inputs
        ctx.save_for_backward(rows, columns, values, output)

    @staticmethod
    def backward(ctx: Any, of_x: Tensor) -> tuple[Tensor | None, ...]:
        rows, columns, values, x = ctx.saved_tensors
        conjugate_of_b = _Solve.apply(rows, columns, values, _conjugate(of_x), not ctx.transpose, ctx.options)
        of_values = None
        if ctx.needs_input_grad[2]:
            left, right = (x, conjugate_of_b) if ctx.transpose else (conjugate_of_b, x)
            of_values = _conjugate(-(left.index_select(2, rows) * right.index_select(2, columns)).sum(1))
        return None, None, of_values, _conjugate(conjugate_of_b), None, None


def _conjugate(x: Tensor) -> Tensor:
    return torch.complex(x.real, -x.imag) if x.is_complex() else x
