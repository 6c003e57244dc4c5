"""Work on an array in fixed pieces, so that the result does not depend on the thread count."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from nbsvm_cli.core.parallel import ordered_map

Result = TypeVar("Result")


def slices(length: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def map_chunks(work: Callable[[slice], Result], length: int, *, size: int, threads: int) -> Iterator[Result]:
    """Yield work(chunk) for each run of `size` out of `length` items, in order."""
    return ordered_map(work, slices(length, size), threads)
