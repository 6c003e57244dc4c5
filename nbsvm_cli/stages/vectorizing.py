"""Text to svmlight rows, and the vocabulary file that makes test text come out like training text."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Protocol, Self

import numpy as np

from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, renumbering
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents, Labels
from nbsvm_cli.formats.files import is_replaced, open_output
from nbsvm_cli.formats.svmlight import format_rows
from nbsvm_cli.stages.text_rows import LabelNumbers, RowMaker
from nbsvm_cli.text.labels import Classes
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.vocabulary import Vocabulary, VocabularyBuilder
from nbsvm_cli.weighting.tfidf import inverse_document_frequency, tfidf


class StoredVectorizer(RowMaker, Protocol):
    """What a vocabulary file holds."""

    def save(self, path: str) -> None: ...


class Learner(Protocol):
    """Learns a vocabulary file's content, from a whole corpus or from the counts of its parts."""

    labels: Counter[Labels | None]

    def learn(self, data: TextInput) -> tuple[StoredVectorizer, Iterator[memoryview]]:
        """Return what was learnt, and the corpus's rows. It reads the corpus once, so that may be a pipe."""

    def counted(self, data: TextInput) -> Self:
        """Return a new learner that has counted one part of a corpus, and kept no rows."""

    def merged(self, later: Self) -> Self:
        """Take in the counts of the corpus's next part, and return self."""

    def finish(self, data: TextInput) -> StoredVectorizer: ...


class Vectorizer:
    """A vocabulary, the classes seen with it, and an (n_features, 1) idf if the rows are to be tf-idf."""

    growth = 1

    def __init__(self, vocabulary: Vocabulary, classes: Classes, idf: Array | None) -> None:
        self.vocabulary, self.classes, self.idf = vocabulary, classes, idf
        self._idf_tables = None if idf is None else (idf, np.square(idf))

    def svmlight_text(self, data: TextInput, label_numbers: LabelNumbers) -> Iterator[memoryview]:
        return data.map(lambda batch: self.format(label_numbers(batch), self.vocabulary.count(batch.texts)))

    def format(self, labels: Array, counts: Rows) -> memoryview:
        rows = counts.sorted()
        rows = rows.with_values(np.asarray(rows.values, np.float64))
        return format_rows(labels, tfidf(rows, *self._idf_tables) if self._idf_tables else rows)

    def save(self, path: str) -> None:
        meta, arrays = self.vocabulary.to_stored()
        idf = {} if self.idf is None else {"idf": self.idf}
        container.save(path, "vocabulary", meta | {"classes": self.classes.to_stored()}, arrays | idf)

    @classmethod
    def from_stored(cls, meta: dict[str, Any], arrays: dict[str, Array]) -> "Vectorizer":
        vocabulary = Vocabulary.from_stored(meta, arrays)
        idf = container.checked(arrays["idf"], np.float64, len(vocabulary), 1) if "idf" in arrays else None
        return cls(vocabulary, Classes.from_stored(meta["classes"]), idf)


class VocabularyLearner:
    """The `Learner` of n-grams."""

    def __init__(self, ngrams: Ngrams, *, use_idf: bool, min_df: int, max_features: int | None) -> None:
        self.builder = VocabularyBuilder(ngrams)
        self.labels: Counter[Labels | None] = Counter()
        self._use_idf, self._min_df, self._max_features = use_idf, min_df, max_features

    def learn(self, data: TextInput) -> tuple[Vectorizer, Iterator[memoryview]]:
        batches = list(self._count(data))
        vectorizer, numbers = self._vectorizer_and_numbers(data)
        labels = [vectorizer.classes.svmlight_labels(documents) for documents, _ in batches]

        def format_batch(position: int) -> memoryview:
            return vectorizer.format(labels[position], batches[position][1].mapped(numbers))

        return vectorizer, ordered_map(format_batch, range(len(batches)), data.threads)

    def _count(self, data: TextInput) -> Iterator[tuple[Documents, Rows]]:
        """Count each batch, and yield it with its rows in place of its texts."""
        scan_texts = self.builder.ngrams.scan
        for documents, scan in data.map(lambda batch: (batch._replace(texts=[]), scan_texts(batch.texts))):
            self.labels.update(documents.labels)
            exact = np.float32 if scan.counts.max(initial=0) <= 2**24 else np.float64
            yield documents, self.builder.add(scan).with_values(scan.counts.astype(exact))

    def counted(self, data: TextInput) -> "VocabularyLearner":
        part = VocabularyLearner(
            self.builder.ngrams, use_idf=self._use_idf, min_df=self._min_df, max_features=self._max_features
        )
        for _ in part._count(data):
            pass
        return part

    def merged(self, later: "VocabularyLearner") -> "VocabularyLearner":
        self.builder.merge(later.builder)
        self.labels.update(later.labels)
        return self

    def finish(self, data: TextInput) -> Vectorizer:
        return self._vectorizer_and_numbers(data)[0]

    def _vectorizer_and_numbers(self, data: TextInput) -> tuple[Vectorizer, Array]:
        """Return the vectorizer, and its number for each of the builder's n-grams."""
        builder, name = self.builder, data.name
        kept, frequencies = (array[: self._max_features] for array in builder.numbering.by_count(self._min_df))
        if not len(kept):
            raise no_ngrams(name, self._min_df)
        idf = inverse_document_frequency(frequencies[:, None], builder.n_documents) if self._use_idf else None
        vectorizer = Vectorizer(builder.vocabulary(kept), learn_classes(self.labels, data), idf)
        return vectorizer, renumbering(kept, len(builder))


def learn_classes(labels: Counter[Labels | None], data: TextInput) -> Classes:
    if None in labels and len(labels) > 1:
        raise InputError(data.name, None, "some of this text has labels and some has none. Label all of it, or none.")
    classes = Classes.learn(labels, exact=data.options.exact_labels, name=data.name)
    classes.warn_if_renumbered(data.name)
    return classes


def save_with_rows(vectorizer: StoredVectorizer, vocab: str, rows: Iterator[memoryview], output: str) -> None:
    with open_output(output) as stream:
        if stream.seekable() or is_replaced(output):  # a full disk then leaves the old rows with their old vocabulary
            stream.writelines(rows)
            stream.flush()
        vectorizer.save(vocab)  # before any rows go down a pipe, whose reader may need it or stop early
        stream.writelines(rows)


def no_ngrams(name: str, min_df: int) -> InputError:
    if min_df > 1:
        return InputError(name, None, f"no n-gram occurs in {min_df} documents. Lower {option_name('min_df')}.")
    return InputError(name, None, "every text is empty. Check which column is read as the text.")
