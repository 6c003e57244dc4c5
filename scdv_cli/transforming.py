"""Streaming text to svmlight rows of SCDV vectors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.svmlight import format_rows
from nbsvm_cli.stages.text_rows import LabelNumbers
from nbsvm_cli.text.labels import Classes
from scdv_cli.chunks import slices
from scdv_cli.model import Model


class ScdvRows(NamedTuple):
    model: Model
    classes: Classes
    growth: int = 64  # a row of vectors is about this many times as long as its text

    def svmlight_text(self, data: TextInput, label_numbers: LabelNumbers) -> Iterator[memoryview]:
        """Yield a row per document. Even a short text makes a long row, so the unit of work is a number of rows."""
        model = self.model

        def chunks() -> Iterator[tuple[Array, Sequence[str]]]:
            for documents in data.batches():
                labels = label_numbers(documents)
                for chunk in slices(len(labels), model.composer.chunk_rows):
                    yield labels[chunk], documents.texts[chunk]

        return ordered_map(lambda chunk: format_rows(chunk[0], model.transform(chunk[1])), chunks(), data.threads)
