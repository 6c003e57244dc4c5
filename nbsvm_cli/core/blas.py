"""BLAS's sums depend on how many threads it has. The command starts it with one; a caller's process may have more.

OpenBLAS, MKL and BLIS can be limited while they run. Accelerate obeys only VECLIB_MAXIMUM_THREADS, at its start.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from threadpoolctl import threadpool_limits

_lock, _limits, _users = Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so it lasts until the last thread that needs it is done."""
    global _users
    with _lock:
        _limits.enter_context(threadpool_limits(1, "blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()
