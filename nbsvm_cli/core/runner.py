"""Where a command's work runs. This is one machine; `ClusterRunner` overrides it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from nbsvm_cli.core.parallel import ordered_map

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
    is_cluster = False

    def each(self, data: Data, count: Callable[[Data], Result]) -> Iterator[Result]:
        """Yield count(part) for parts that make up the data, in order."""
        yield count(data)

    def map(self, data: Data, work: Callable[[Any], Result]) -> Iterator[Result]:
        """Yield work(block) for each block, in order."""
        return data.map(work)

    def map_jobs(self, work: Callable[[Item], Result], jobs: Iterable[Item], threads: int) -> Iterator[Result]:
        """Yield work(job) in order, taking the jobs only a little ahead. It spreads folds and candidates."""
        return ordered_map(work, jobs, threads)

    def emit(self, sink: Sink, data: Data, produce: Producer, growth: int = 1) -> Iterator[Any]:
        """Write each result of produce(data), and yield the tallies.

        `growth` is about how many times longer than the input the output is.
        """
        return sink.write(produce(data))

    def write(self, sink: Sink, data: Data, produce: Producer, growth: int = 1) -> None:
        """Like `emit`, when there are no tallies."""
        for _ in self.emit(sink, data, produce, growth):
            pass
