"""Where a command's work runs. This is one machine; `ClusterRunner` overrides it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from nbsvm_cli.core.parallel import forked_map, ordered_map

Item = TypeVar("Item")
Result = TypeVar("Result")

Data = Any  # an SvmlightInput or a TextInput, or on a worker a piece of one
Producer = Callable[[Data], Iterable[Any]]


class Sink(Protocol):
    """An output. Each result is some bytes to write, or (bytes, a tally for the caller)."""

    @property
    def path(self) -> str: ...

    def at(self, path: str) -> "Sink":
        """Return the same kind of output under another name, for one shard."""

    def write(self, results: Iterable[Any]) -> Iterator[Any]:
        """Write the results, and yield their tallies."""


class Runner:
    def require_local(self, refusal: str) -> None:
        """Declare that the work cannot be spread. A cluster raises `refusal`."""

    def task_threads(self, threads: int) -> int:
        """Return how many of the command's threads one task may use."""
        return threads

    def map_parts(self, data: Data, count: Callable[[Data], Result]) -> Iterator[Result]:
        """Yield count(part) for parts that make up the data, in order."""
        yield count(data)

    def map(self, data: Data, work: Callable[[Any], Result]) -> Iterator[Result]:
        """Yield work(block) for each block, in order."""
        return data.map(work)

    def map_jobs(self, work: Callable[[Item], Result], jobs: Iterable[Item], threads: int) -> Iterator[Result]:
        """Yield work(job) in order, taking the jobs only a little ahead. It spreads a search's candidates."""
        return ordered_map(work, jobs, threads)

    def map_processes(
        self, work: Callable[[Item, int], Result], jobs: Sequence[Item], threads: int, processes: int
    ) -> Iterator[Result]:
        """Yield work(job, its threads) in order, from forked processes, among which the threads are divided."""
        return forked_map(lambda job: work(job, threads // processes), jobs, processes)

    def emit(self, sink: Sink, data: Data, produce: Producer, growth: int = 1) -> Iterator[Any]:
        """Write each result of produce(data), and yield the tallies.

        `growth` is about how many times longer than the input the output is.
        """
        return sink.write(produce(data))
