"""The library's preconditioners, by name."""

from typing import Any, Unpack

import numpy as np

from krylith import _core
from krylith._claims import claim
from krylith._libraries import Array
from krylith._operands import system_operator
from krylith._operators import Operator
from krylith._options import PreconditionerOptions, core_options

_DIAGONAL = ("none", "jacobi")
_HERMITIAN = ("fsai", "ic0")


class Preconditioner(Operator):
    """An approximation of A's inverse, for SciPy's solvers or for several of Krylith's.

    `name` is one of `preconditioner_names()`, and "auto" is what `solve` would try first. After changing A's values,
    call `refresh()`.
    """

    _symbol = "M"

    def __init__(
        self,
        A: Any,
        name: str = "auto",
        *,
        device: object = None,
        threads: int = 0,
        **options: Unpack[PreconditionerOptions],
    ) -> None:
        if strays := options.keys() - PreconditionerOptions.__annotations__.keys():
            groups = ", ".join(PreconditionerOptions.__annotations__)
            raise TypeError(f"a preconditioner has no option named {min(strays)!r}; choose from {groups}")
        self._A = A = system_operator(A, device, threads)
        super().__init__((A.shape[1], A.shape[0]), A._dtype, A._home, A.device, A._threads)
        self._options = core_options(A, {**options, "preconditioner": name})
        with claim(reading=A._parts()):
            self._set_up()

    def _set_up(self) -> None:
        self._A._prepare()
        self._handle = _core.make_preconditioner(self._A._handle, self._options)
        self._made_from = self._A._handle
        self._was_hermitian: bool | None = None

    def _parts(self) -> tuple[Operator, ...]:
        return (self, *self._A._parts())

    def _prepare(self) -> None:
        self._A._prepare()
        if self._made_from is not self._A._handle:
            self._set_up()

    def _reread(self) -> None:
        self._was_hermitian = None
        self._A._reread()
        self._A._prepare()
        self._A._handle.refresh()

    def _adjoint_product(self, given: Any) -> Array:
        if self.name in _DIAGONAL:
            return self._product(given.conj()).conj()
        if self.name == "chebyshev" and not self._is_hermitian():
            raise NotImplementedError("chebyshev has a transposed product only if A is Hermitian, and this A isn't")
        return self._product(given) if self.name in ("chebyshev", *_HERMITIAN) else super()._adjoint_product(given)

    def _is_hermitian(self) -> bool:
        """Whether (u, Mv) = (Mu, v) for two random vectors. It is found out once for each set-up or refresh."""
        with claim(reading=self._parts()):
            self._prepare()
            if self._was_hermitian is None:
                vectors = np.random.default_rng(0).standard_normal((self.shape[1], 2)).astype(self._dtype, order="F")
                images = np.empty_like(vectors)
                self._handle.apply(vectors, images, False)
                gram = vectors.T.astype(complex) @ images
                rounding = np.finfo(self._dtype).eps ** (2 / 3) * np.linalg.norm(images)
                self._was_hermitian = bool(np.abs(gram - gram.conj().T).max() <= rounding)
            return self._was_hermitian
