"""With the GIL released, a second thread or a callback could renew an object under a solve. That is refused."""

import threading
from collections.abc import Collection
from typing import TypeAlias

_Use: TypeAlias = tuple[Collection[object], Collection[object]]  # what is read, and what is written

_lock = threading.Lock()
_uses: dict[int, _Use] = {}


class Exclusive:
    """Any use of it writes it, as a solver writes its work vectors."""


def _disturbs(use: _Use, other: _Use) -> bool:
    reading, writing = use
    written = {*map(id, writing), *(id(each) for each in reading if isinstance(each, Exclusive))}
    return any(id(each) in written for objects in other for each in objects)


class Claim:
    """Many may read an object, or one may write it. As a generator, this would take as long as a small product."""

    __slots__ = ("_use",)

    def __init__(self, *, reading: Collection[object] = (), writing: Collection[object] = ()) -> None:
        self._use = (reading, writing)

    def __enter__(self) -> None:
        use = self._use
        with _lock:
            if _uses and any(_disturbs(use, other) or _disturbs(other, use) for other in list(_uses.values())):
                raise RuntimeError("this solver or one of its operators is at work, in a caller or another thread")
            _uses[id(self)] = use

    def __exit__(self, *exception: object) -> None:
        _uses.pop(id(self), None)

    __del__ = __exit__  # Ctrl-C may come on the way in or out
