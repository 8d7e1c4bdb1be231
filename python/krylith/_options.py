"""Keyword arguments, as the library's options. Their names, types and ranges all come from its table."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from krylith import _core
from krylith._arrays import Vectors, check_fits
from krylith._libraries import library_of
from krylith._matrices import Matrix, checked_matrix
from krylith._operators import Operator

Value: TypeAlias = bool | int | float | str | None


class OptionInfo(NamedTuple):
    name: str
    """Such as "amg.strength", which is also given as `amg={"strength": ...}`."""
    type: str
    """flag, integer, number or choice."""
    choices: tuple[str, ...]
    range: str
    """Of an integer or a number, in words."""
    default: Value
    """None if Krylith chooses."""
    help: str


def list_options() -> list[OptionInfo]:
    """The options of `solve` and `Solver`.

    They also take arrays, as `null_space`, `amg.near_null_space`, `block.fields`, `ams.gradient` and `ams.coordinates`.
    """
    return [
        OptionInfo(option.name, option.type, tuple(option.choices), option.range, _value_of(option), option.help)
        for option in _core.list_options()
    ]


def _value_of(option: _core.OptionInfo) -> Value:
    if not option.value:
        return None
    if option.type == "flag":
        return option.value == "true"
    if option.type == "choice":
        return option.value
    return int(option.value) if option.type == "integer" else float(option.value)


def as_keywords(options: Iterable[_core.OptionInfo]) -> dict[str, Value]:
    """Without a choice that no name stands for, such as the caller's own null space."""
    return {each.name: _value_of(each) for each in options if each.type != "choice" or each.value in each.choices}


def _vectors_for(A: Operator, name: str, given: Any) -> object:
    vectors = Vectors(name, given)
    vectors.check_rows(A.shape[1], "A", A.shape)
    return vectors.exported("A", A._dtype, A._devices, may_round=True)


def _fields_for(A: Operator, name: str, given: Any) -> object:
    fields = Vectors(name, given)
    if fields.dtype.kind not in "biu" or len(fields.shape) != 1:
        raise TypeError(f"{name} is {fields.dtype} with shape {fields.shape}, but must be one integer for each unknown")
    return fields.home.library.export(fields.home.library.contiguous(fields.array, np.dtype(np.int32)))


def _gradient_for(A: Operator, name: str, given: Any) -> object:
    source = given._source if isinstance(given, Matrix) else given
    check_fits(name, library_of(source).dtype(checked_matrix(name, source)), "a mesh", _DOUBLE)
    return Matrix._of(name, source, _DOUBLE, A.device, 0)._handle


def _coordinates_for(A: Operator, name: str, given: Any) -> object:
    coordinates = Vectors(name, given)
    if len(coordinates.shape) != 2:
        raise ValueError(f"{name} has shape {coordinates.shape}, but needs (vertices, 2) or (vertices, 3)")
    return coordinates.exported("a mesh", _DOUBLE, (coordinates.home.device,))


_DOUBLE = np.dtype(np.float64)
_ARRAY_OPTIONS: dict[str, tuple[Callable[..., None], Callable[[Operator, str, Any], object]]] = {
    "null_space": (_core.Options.set_null_space, _vectors_for),
    "amg.near_null_space": (_core.Options.set_near_null_space, _vectors_for),
    "block.fields": (_core.Options.set_fields, _fields_for),
    "ams.gradient": (_core.Options.set_gradient, _gradient_for),
    "ams.coordinates": (_core.Options.set_coordinates, _coordinates_for),
}
_NAMES = dict.fromkeys([*(option.name for option in _core.list_options()), *_ARRAY_OPTIONS])
GROUPS = sorted({name[:end] for name in _NAMES for end, letter in enumerate(name) if letter == "."})


def _flattened(options: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in options.items():
        name = f"{prefix}{key}"
        if name in _NAMES:
            yield name, value
        elif name not in GROUPS:
            nested = [known for known in _NAMES if known.endswith(f".{name}")]
            close = nested or difflib.get_close_matches(name, [*_NAMES, *GROUPS], 1, cutoff=0.8)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise TypeError(f"there is no option named {name!r}{hint} (krylith.list_options() lists them)")
        elif isinstance(value, Mapping):
            yield from _flattened(value, f"{name}.")
        elif value is not None:
            raise TypeError(f"{name} is {value!r}, but must be a dictionary of options")


def core_options(A: Operator, options: Mapping[str, Any]) -> _core.Options:
    core = _core.Options()
    for name, value in _flattened(options):
        if value is None:
            continue
        if name in _ARRAY_OPTIONS and not isinstance(value, str):
            setter, converted = _ARRAY_OPTIONS[name]
            setter(core, A._handle, converted(A, name, value))
        else:
            core.set(name, _text_of(value))
    return core


def plain_options(options: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """Names with their values as text, for a caller that can't pass arrays on."""
    named = [(name, value) for name, value in _flattened(options) if value is not None]
    if arrays := [name for name, value in named if name in _ARRAY_OPTIONS and not isinstance(value, str)]:
        raise TypeError(f"{arrays[0]} is an array, but only numbers, switches and names can be options here")
    return tuple((name, _text_of(value)) for name, value in named)


def core_overrides(**options: object) -> _core.Overrides:
    core = _core.Overrides()
    for name, value in options.items():
        if value is not None:
            core.set(name, _text_of(value))
    return core


def _text_of(value: Any) -> str:
    number = value.item() if getattr(value, "ndim", None) == 0 else value
    return str(number).lower() if isinstance(number, bool | np.bool_) else str(number)
