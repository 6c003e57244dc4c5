"""Ordered maps over threads and over forked processes. Results never depend on the number of workers."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import copy_context
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from nbsvm_cli.core import cgroups
from nbsvm_cli.core.options import option_name
from nbsvm_cli.errors import NbsvmError

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    """Return the cores that this process may run on, or fewer under a CPU quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(allowed, cgroups.cores()))


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Yield work(item) in order, a few items ahead. Errors, of `items` too, come in order as well."""
    if threads == 1:
        yield from map(work, items)
        return
    failures: list[Exception] = []
    source = _until_failure(items, failures)
    head = list(islice(source, 2))
    if len(head) < 2 or not (pool := _pool(threads - 1)):  # small inputs skip the pool and its imports
        yield from map(work, chain(head, source))
    else:
        pending: deque[tuple[Future[Result], Item]] = deque()

        def next_result() -> Result:
            """Rather than wait, do what no other thread has begun. One more thread would only get in their way."""
            for place in range(len(pending)):
                if pending[0][0].done():
                    break
                future, item = pending[place]
                if future.cancel():
                    pending[place] = _done_here(work, item), item
            return pending.popleft()[0].result()

        try:
            for item in chain(head, source):
                pending.append((_submit(pool, work, item), item))
                if len(pending) > 2 * threads:
                    yield next_result()
            while pending:
                yield next_result()
            pool.shutdown()  # a fork may follow, which wants no other threads
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
    if failures:
        raise failures[0]


def prompt_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `ordered_map`, for items that may be slow to come: no result waits for the next item."""
    import threading
    from concurrent.futures import ThreadPoolExecutor
    from queue import Queue

    failures: list[Exception] = []
    pending: Queue[Future[Result] | None] = Queue(2 * threads)
    pool = ThreadPoolExecutor(threads)

    def submit_all() -> None:
        for future in _until_failure((_submit(pool, work, item) for item in items), failures):
            pending.put(future)
        pending.put(None)

    threading.Thread(target=submit_all, daemon=True).start()
    while future := pending.get():
        yield future.result()
    pool.shutdown()
    if failures:
        raise failures[0]


def _pool(threads: int) -> "ThreadPoolExecutor | None":
    """Once the main thread has ended, Python gives no pool, though a caller's own threads may still be at work."""
    try:
        from concurrent.futures import ThreadPoolExecutor
    except RuntimeError:
        return None
    return ThreadPoolExecutor(threads)


def _done_here(work: Callable[[Item], Result], item: Item) -> "Future[Result]":
    from concurrent.futures import Future

    done: Future[Result] = Future()
    try:
        done.set_result(work(item))
    except Exception as error:
        done.set_exception(error)
    return done


def _submit(pool: "ThreadPoolExecutor", work: Callable[[Item], Result], item: Item) -> "Future[Result]":
    try:
        return pool.submit(copy_context().run, work, item)
    except RuntimeError as error:
        if "interpreter shutdown" in str(error):  # as in `_pool`
            return _done_here(work, item)
        raise NbsvmError(f"{error}: the machine limits memory or threads. Lower {option_name('threads')}.") from None


def _until_failure(items: Iterable[Item], failures: list[Exception]) -> Iterator[Item]:
    try:
        yield from items
    except Exception as error:
        failures.append(error)


_inherited: list[Callable[[Any], Any]] = []


def forked_map(work: Callable[[Item], Result], items: Sequence[Item], processes: int) -> Iterator[Result]:
    """Like `ordered_map`, in forked processes, which inherit `work` and its data without a copy."""
    if min(processes, len(items)) <= 1:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(processes, len(items)), context, _start_worker, (work,)) as pool:
        try:
            yield from pool.map(_run_inherited, items)
        except BrokenProcessPool:
            raise NbsvmError("a worker process died, perhaps for lack of memory. Try again with --threads 1.") from None


def _start_worker(work: Callable[[Any], Any]) -> None:
    import multiprocessing
    import threading

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    _inherited.append(work)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_inherited(item: Any) -> Any:
    return _inherited[0](item)
