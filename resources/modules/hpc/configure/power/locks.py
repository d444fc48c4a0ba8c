"""What keeps hpc-power and a renewal of keys out of each other's way."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def between_renewals(waits: bool) -> Iterator[bool]:
    """Gives whether no renewal is under way. None begins until the block has ended."""
    with open("/run/hpc-access.lock", "a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | (0 if waits else fcntl.LOCK_NB))
            is_free = True
        except BlockingIOError:
            is_free = False
        yield is_free
