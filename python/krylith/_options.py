"""Keyword arguments, as the library's options. Their names, types and ranges all come from its table."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from krylith import _core
from krylith._arrays import Vectors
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
    """The options of `solve` and `Solver`. They also take arrays, as `null_space` and `amg.near_null_space`."""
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


_VECTOR_SETTERS = {"null_space": _core.Options.set_null_space, "amg.near_null_space": _core.Options.set_near_null_space}
_NAMES = dict.fromkeys([*(option.name for option in _core.list_options()), *_VECTOR_SETTERS])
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
        if name in _VECTOR_SETTERS and not isinstance(value, str):
            vectors = Vectors(name, value)
            vectors.check_rows(A.shape[1], "A", A.shape)
            _VECTOR_SETTERS[name](core, A._handle, vectors.exported("A", A._dtype, A._devices, may_round=True))
        else:
            number = value.item() if getattr(value, "ndim", None) == 0 else value
            core.set(name, str(number).lower() if isinstance(number, bool | np.bool_) else str(number))
    return core
