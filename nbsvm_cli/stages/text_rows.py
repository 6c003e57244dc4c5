"""Streaming text to svmlight rows, under the class numbers of the training text."""

from collections import Counter
from collections.abc import Callable, Iterator
from threading import Lock
from typing import Protocol

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.formats.sink import FileSink
from nbsvm_cli.text.label_checks import some_of
from nbsvm_cli.text.labels import Classes

LabelNumbers = Callable[[Documents], Array]


class RowMaker(Protocol):
    @property
    def classes(self) -> Classes: ...

    @property
    def growth(self) -> int:
        """About how many times longer the rows are than the text."""

    def svmlight_text(self, data: TextInput, label_numbers: LabelNumbers) -> Iterator[memoryview]: ...


def write_rows(maker: RowMaker, data: TextInput, output: str, runner: Runner) -> None:
    """Write a row for each text, and report those of a class that training lacked."""
    classes = maker.classes

    def produce(part: TextInput) -> Iterator[memoryview | tuple[bytes, Counter[str]]]:
        unseen: Counter[str] = Counter()
        lock = Lock()

        def label_numbers(documents: Documents) -> Array:
            numbers = classes.svmlight_labels(documents)
            unknown = {labels for labels in set(documents.labels) if labels and classes.position(labels[0]) is None}
            if unknown and are_classes:
                with lock:
                    unseen.update(labels[0] for labels in documents.labels if labels in unknown)
            return numbers

        yield from maker.svmlight_text(part, label_numbers)
        yield b"", unseen

    is_regression = classes.numeric and any("." in classes.identity(name) for name in classes.names)
    are_classes = len(classes) > 0 and not is_regression
    if unseen := sum(runner.emit(FileSink(output), data, produce, maker.growth), Counter[str]()):
        progress.warn(
            f"{data.name}: {unseen.total():,} row(s) have a label that training lacked: {some_of(sorted(unseen))}. "
            f"They will count as misses. Training had {some_of(classes.names)}."
        )
