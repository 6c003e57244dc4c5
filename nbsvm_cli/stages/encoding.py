"""Text to svmlight rows of an encoder's vectors."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import quote
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents, Labels
from nbsvm_cli.formats.svmlight import format_rows
from nbsvm_cli.stages.text_rows import LabelNumbers
from nbsvm_cli.stages.vectorizing import learn_classes
from nbsvm_cli.text.encoder.model import Encoder
from nbsvm_cli.text.labels import Classes

ROWS_A_CHUNK = 512
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,15})?")
_FIRST_CODE = 10**9


class LabelCodes(Classes):
    """Numbers for labels when no vocabulary holds them. Each comes from its label alone, so all files agree on it."""

    def __init__(self, name: str, *, exact: bool) -> None:
        super().__init__([], "exact" if exact else "loose")
        self._name = name
        self._coded: dict[int, str] = {}

    def _number(self, labels: Labels) -> float:
        if len(labels) != 1:
            return super()._number(labels)
        label = self.identity(labels[0])
        if _PLAIN_NUMBER.fullmatch(label):
            return float(label)
        digest = hashlib.sha256(label.encode(errors="surrogatepass")).digest()
        code = _FIRST_CODE + int.from_bytes(digest[:8]) % _FIRST_CODE
        if not self._coded:
            progress.warn(
                f"{self._name}: each label is written as a hash of its name. For 0, 1, ..., give --save-vocab."
            )
        if (other := self._coded.setdefault(code, label)) != label:
            raise ValueError(f"the labels {quote(label)} and {quote(other)} have the same hash. Give --save-vocab.")
        return code


class EncoderVectorizer:
    """An encoder, and the numbers of the labels. Its vocabulary file holds both."""

    growth = 100

    def __init__(self, encoder: Encoder, classes: Classes) -> None:
        self.encoder, self.classes = encoder, classes

    def svmlight_text(self, data: TextInput, label_numbers: LabelNumbers) -> Iterator[memoryview]:
        return self.format(data.batches(), label_numbers, data.threads)

    def format(self, batches: Iterable[Documents], label_numbers: LabelNumbers, threads: int) -> Iterator[memoryview]:
        def chunks() -> Iterator[tuple[int, memoryview]]:
            for documents in batches:
                labels = label_numbers(documents)
                for start in range(0, len(labels), ROWS_A_CHUNK):
                    chunk = slice(start, start + ROWS_A_CHUNK)
                    rows = Rows.of_table(self.encoder.encode(documents.texts[chunk], threads))
                    yield len(rows), format_rows(labels[chunk], rows.with_values(np.asarray(rows.values, np.float64)))

        return (text for _, text in progress.track(chunks(), "encoding", unit=" texts", size=lambda chunk: chunk[0]))

    def save(self, path: str) -> None:
        meta, arrays = self.encoder.to_stored()
        container.save(path, "vocabulary", {"encoder": meta, "classes": self.classes.to_stored()}, arrays)

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> "EncoderVectorizer":
        return cls(Encoder.from_stored(meta["encoder"], arrays), Classes.from_stored(meta["classes"]))


class LabelLearner:
    """The `Learner` for an encoder, which learns only the classes. It travels to workers, so it holds no encoder."""

    def __init__(self, open_encoder: Callable[[], Encoder], batches: Iterable[Documents] = ()) -> None:
        self._open_encoder = open_encoder
        self.labels = Counter(labels for documents in batches for labels in documents.labels)

    def learn(self, data: TextInput) -> tuple[EncoderVectorizer, Iterator[memoryview]]:
        batches = list(data.batches())
        vectorizer = LabelLearner(self._open_encoder, batches).finish(data)
        return vectorizer, vectorizer.format(batches, vectorizer.classes.svmlight_labels, data.threads)

    def counted(self, data: TextInput) -> "LabelLearner":
        return LabelLearner(self._open_encoder, data.batches())

    def merged(self, later: "LabelLearner") -> "LabelLearner":
        self.labels.update(later.labels)
        return self

    def finish(self, data: TextInput) -> EncoderVectorizer:
        return EncoderVectorizer(self._open_encoder(), learn_classes(self.labels, data))
