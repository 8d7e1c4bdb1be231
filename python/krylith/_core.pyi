"""What python/bindings defines. It trusts the package to have checked shapes and kept callables alive."""

from collections.abc import Callable
from os import PathLike
from typing import Any, TypeAlias, TypeVar

from numpy.typing import NDArray

_Buffer: TypeAlias = object  # a NumPy array or a DLPack capsule
_CsrArguments: TypeAlias = tuple[tuple[NDArray[Any], NDArray[Any], NDArray[Any]], tuple[int, int]]
_T = TypeVar("_T")

version: str
has_mpi: bool

class CurrentGpu:
    def __init__(self, device: int, /) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...

class Executor:
    @staticmethod
    def cpu(threads: int, /) -> Executor: ...
    @staticmethod
    def cuda(device: int, /) -> Executor: ...
    @property
    def name(self) -> str: ...

class Operator:
    @property
    def name(self) -> str: ...
    @property
    def amg_summary(self) -> AmgSummary | None: ...
    def apply(self, x: _Buffer, y: _Buffer, is_adjoint: bool, /) -> None: ...
    def refresh(self) -> None: ...

class Matrix(Operator):
    @property
    def description(self) -> str: ...
    nnz: int
    def assign_values(self, values: _Buffer, /) -> None: ...

class Options:
    def set(self, name: str, value: str, /) -> None: ...
    def for_one_solve(self, columns: int, /) -> Options: ...
    def set_null_space(self, A: Operator, vectors: _Buffer, /) -> None: ...
    def set_near_null_space(self, A: Operator, vectors: _Buffer, /) -> None: ...
    def set_fields(self, A: Operator, fields: _Buffer, /) -> None: ...
    def set_gradient(self, A: Operator, gradient: Matrix, /) -> None: ...
    def set_coordinates(self, A: Operator, coordinates: _Buffer, /) -> None: ...

class OptionInfo:
    name: str
    type: str
    choices: list[str]
    range: str
    value: str
    help: str

class AmgLevel:
    rows: int
    nnz: int

class AmgSummary:
    levels: list[AmgLevel]
    grid_complexity: float
    operator_complexity: float
    bytes: int
    block_size: int
    coarsening: str
    smoother: str
    precision: str
    warnings: list[str]
    has_vertex_level: bool
    has_recovered_rotations: bool
    is_upwinded: bool
    table: str

class Inertia:
    positive: int
    negative: int
    zero: int

class FactorSummary:
    method: str
    entries: int
    operations: float
    bytes: int
    in_float: bool
    on_host: bool
    is_singular: bool
    inertia: Inertia | None
    log_determinant: float
    sign: complex
    text: str

class Attempt:
    solver: str
    preconditioner: str
    options: list[OptionInfo]
    reason: str
    status: str | None
    cut_short: bool
    ending: str
    iterations: int
    relative_residual: float
    error_estimate: float
    normal_residual: float | None
    history: list[float]
    explanation: str

class Result:
    status: str
    explanation: str
    iterations: int
    relative_residual: float
    error_estimate: float
    accuracy_warning: str
    normal_residual: float | None
    removed_fraction: float
    condition_estimate: float
    history: list[float]
    solver: str
    preconditioner: str
    attempts: list[Attempt]
    amg_summary: AmgSummary | None
    factor_summary: FactorSummary | None
    warnings: list[str]

class BatchResult:
    statuses: bytes
    relative_residuals: bytes
    error_estimates: bytes
    solved_apart: int
    first_failure: str
    accuracy_warning: str

class Overrides:
    def set(self, name: str, value: str, /) -> None: ...

class Solver:
    def __init__(self, A: Operator, M: Operator | None, options: Options) -> None: ...
    def solve(
        self,
        b: _Buffer,
        guess: _Buffer | None,
        x: _Buffer,
        observer: Callable[[int, float, float], bool] | None,
        overrides: Overrides | None,
        by_rows: bool = False,
    ) -> Result: ...
    def as_operator(self) -> Operator: ...
    def store_current_x(self, x: _Buffer, /) -> None: ...
    def refresh(self) -> None: ...

def make_matrix(
    executor: Executor,
    rows: int,
    cols: int,
    dtype: str,
    row_offsets: _Buffer,
    columns: _Buffer,
    values: _Buffer,
    views: bool,
    packs: bool,
    /,
) -> Matrix: ...
def assemble_matrix(
    executor: Executor,
    rows: int,
    cols: int,
    dtype: str,
    row_indices: _Buffer,
    columns: _Buffer,
    values: _Buffer,
    packs: bool,
    /,
) -> Matrix: ...
def solve_batch(A: Matrix, values: _Buffer, b: _Buffer, x: _Buffer, options: Options, /) -> BatchResult: ...
def status_name(status: int, /) -> str: ...
def wait_for_stream(device: int, stream: int, /) -> None: ...
def checksum_in_place(words: _Buffer, /) -> int: ...
def make_callable(
    executor: Executor,
    rows: int,
    cols: int,
    dtype: str,
    new_input: Callable[[int], tuple[Any, _Buffer]],
    function: Callable[[Any], _Buffer],
    adjoint: Callable[[Any], _Buffer],
    /,
) -> Operator: ...
def make_preconditioner(A: Operator, options: Options, /) -> Operator: ...
def gallery(name: str, size: int, dtype: str, index_dtype: str, /) -> _CsrArguments: ...

class InputFile:
    def __init__(self, path: str | PathLike[str], options: dict[str, str], /) -> None: ...
    @property
    def is_complex(self) -> bool: ...
    def read_matrix(self, dtype: str, index_dtype: str, /) -> _CsrArguments: ...
    def read_dense(self, dtype: str, /) -> tuple[NDArray[Any], tuple[int, int]]: ...
    def right_hand_side(self) -> InputFile | None: ...
    def as_right_hand_side(self) -> InputFile: ...

def store_rigid_body_modes(coordinates: _Buffer, dtype: str, modes: _Buffer, /) -> None: ...
def amd_ordering(A: Matrix, /) -> NDArray[Any]: ...
def nested_dissection_ordering(A: Matrix, /) -> NDArray[Any]: ...
def checksum(host_bytes: _Buffer, threads: int, /) -> int: ...
def list_options() -> list[OptionInfo]: ...
def solver_names() -> list[str]: ...
def preconditioner_names() -> list[str]: ...
def gallery_names() -> list[str]: ...
def gpu_count() -> int: ...

# Only with MPI. A communicator is its Fortran handle.

class DistributedMatrix(Operator):
    first_row: int
    global_nnz: int

def together(comm: int, work: Callable[[], _T], /) -> _T: ...
def sum_over_ranks(comm: int, own: float, /) -> float: ...
def threads_of_rank(comm: int, /) -> int: ...
def distributed_matrix(comm: int, rows: Matrix, /) -> DistributedMatrix: ...
def matrix_free(comm: int, local: Operator, /) -> Operator: ...
