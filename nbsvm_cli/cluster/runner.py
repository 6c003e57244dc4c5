"""The streaming and counting commands' work, spread over a cluster a piece at a time."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from nbsvm_cli.cluster.pieces import Piece, cut, shards_of
from nbsvm_cli.core import progress
from nbsvm_cli.core.runner import Data, Producer, Sink
from nbsvm_cli.errors import NbsvmError, OptionError
from nbsvm_cli.formats.documents.reader import TextInput, no_text
from nbsvm_cli.formats.documents.records import Skipped
from nbsvm_cli.formats.files import COMPRESSED_SUFFIXES
from nbsvm_cli.formats.liblinear_model import LinearModel
from nbsvm_cli.formats.svmlight import SvmlightInput, no_rows
from nbsvm_cli.stages.liblinear import SolverSettings
from nbsvm_cli.stages.runner import StageRunner
from nbsvm_cli.stages.text_rows import write_rows
from nbsvm_cli.stages.vectorizing import Learner, save_with_rows
from nbsvm_cli.weighting.ratios import Scaling

if TYPE_CHECKING:
    from nbsvm_cli.cluster.connection import Connection

Result = TypeVar("Result")

SMALLEST_PIECE = 1 << 20
STREAMED_PIECE = 1 << 24  # its whole output waits in memory for its turn
COUNTED_PIECE = 1 << 28  # the fewer there are, the less there is to merge


class ClusterRunner(StageRunner):
    def __init__(self, connection: "Connection") -> None:
        self.connection = connection

    def pieces(self, data: Data, largest: int) -> list[Piece]:
        """Cut the data so that every thread has work."""
        shards = shards_of(data)
        share = sum(shard.size for shard in shards) // sum(self.connection.workers().values()) + 1
        return [piece for shard in shards for piece in cut(shard, min(max(share, SMALLEST_PIECE), largest))]

    def require_local(self, refusal: str) -> None:
        raise OptionError(refusal)

    def task_threads(self, threads: int) -> int:
        return 1

    def map_parts(self, data: Data, count: Callable[[Data], Result]) -> Iterator[Result]:
        return self._run(data, count, self.pieces(data, COUNTED_PIECE))

    def map(self, data: Data, work: Callable[[Any], Result]) -> Iterator[Result]:
        return self._stream(data, lambda piece: piece.map(work), STREAMED_PIECE)

    def map_jobs(self, work: Callable[[Any], Result], jobs: Iterable[Any], threads: int) -> Iterator[Result]:
        return self.connection.map(work, jobs)

    def map_processes(
        self, work: Callable[[Any, int], Result], jobs: Sequence[Any], threads: int, processes: int
    ) -> Iterator[Result]:
        return self.connection.map(lambda job: work(job, 1), jobs)

    def train(self, data: SvmlightInput, settings: SolverSettings, scaling: Scaling | None) -> LinearModel:
        from nbsvm_cli.cluster import training  # which imports scipy

        training.check_solver(settings.solver)
        return training.train(self.connection, data.name, self.pieces(data, STREAMED_PIECE), settings, scaling)

    def learn_vocabulary(self, learner: Learner, data: TextInput, vocab: str, output: str) -> None:
        """Read the data once to count and once to write, as no machine may keep the rows."""
        total = reduce(lambda earlier, later: earlier.merged(later), self.map_parts(data, learner.counted))
        vectorizer = total.finish(data)
        if any(labels is not None and len(labels) != 1 for labels in total.labels):
            list(self.map(data, vectorizer.classes.svmlight_labels))  # names the row before any file is written
        del total
        if is_pattern(output):
            write_rows(vectorizer, data, output, self)
            vectorizer.save(vocab)
        else:
            produce = partial(vectorizer.svmlight_text, label_numbers=vectorizer.classes.svmlight_labels)
            rows = self._stream(data, produce, STREAMED_PIECE // vectorizer.growth)
            save_with_rows(vectorizer, vocab, rows, output)

    def emit(self, sink: Sink, data: Data, produce: Producer, growth: int = 1) -> Iterator[Any]:
        if not is_pattern(sink.path):
            return sink.write(self._stream(data, produce, STREAMED_PIECE // growth))
        shards = shards_of(data)
        names = [shard.name for shard in shards]
        targets = dict(zip(names, map(os.path.abspath, shard_outputs(sink.path, names)), strict=True))

        def write(shard: Piece) -> list[Any]:
            return list(sink.at(targets[shard.name]).write(produce(shard)))

        return chain.from_iterable(self._run(data, write, shards))

    def _stream(self, data: Data, produce: Producer, largest: int) -> Iterator[Any]:
        pieces = self.pieces(data, largest)
        return chain.from_iterable(self._run(data, lambda piece: list(map(_portable, produce(piece))), pieces))

    def _run(self, data: Data, function: Callable[[Piece], Result], pieces: list[Piece]) -> Iterator[Result]:
        """Yield function(piece) for the pieces that have rows."""
        results = self.connection.map(partial(_read, function), pieces)
        empty, skipped = True, Skipped()
        tracked = progress.track(results, "cluster", total=len(pieces), unit=" pieces")
        for (has_rows, piece_skipped, result), piece in zip(tracked, pieces, strict=True):
            skipped.add(piece_skipped, piece.placed)
            if has_rows:
                empty = False
                yield result
        skipped.report()
        if empty and not isinstance(data, TextInput):
            raise no_rows(data.name)
        if empty and data.purpose != "answer":
            raise no_text(data.name)


def _read(function: Callable[[Piece], Result], piece: Piece) -> tuple[bool, Skipped, Result]:
    with piece.opened():
        result = function(piece)
    return piece.has_rows, piece.skipped, result


def _portable(result: Any) -> Any:
    """A memoryview cannot be pickled."""
    if type(result) is tuple:
        return tuple(map(_portable, result))
    return bytes(result) if isinstance(result, memoryview) else result


def is_pattern(output: str) -> bool:
    return "*" in output


def shard_outputs(pattern: str, shards: Sequence[str]) -> list[str]:
    """Return a path per shard: the pattern, with the shard's name less its extension in place of the star."""
    owners: dict[str, str] = {}
    for shard in shards:
        stem, suffix = os.path.splitext(os.path.basename(os.path.abspath(shard)))
        path = pattern.replace("*", os.path.splitext(stem)[0] if suffix in COMPRESSED_SUFFIXES else stem)
        if path in owners:
            raise NbsvmError(f"{owners[path]} and {shard} would both be written to {path}. Rename one of them.")
        owners[path] = shard
    return list(owners)
