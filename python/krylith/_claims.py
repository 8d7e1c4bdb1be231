"""With the GIL released, a second thread or a callback could renew an object under a solve. That is refused."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_claims: dict[object, tuple[set[int], set[int]]] = {}


class Exclusive:
    """Any use of it writes it, as a solver writes its work vectors."""


@contextmanager
def claim(*, reading: Collection[object] = (), writing: Collection[object] = ()) -> Iterator[None]:
    """Many may read an object, or one may write it."""
    reads, writes = set(map(id, reading)), set(map(id, writing))
    for each in reading:
        if isinstance(each, Exclusive):
            writes.add(id(each))
    ticket = object()
    try:
        with _lock:
            if _claims and any(
                writes & (read | written) or reads & written for read, written in list(_claims.values())
            ):
                raise RuntimeError("this solver or one of its operators is at work, in a caller or another thread")
            _claims[ticket] = (reads, writes)
        yield
    finally:
        _claims.pop(ticket, None)
