"""Training text as word numbers, so that it is read and tokenised once, even from a pipe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count

import numpy as np

from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.text import tokens

UNNAMED = "the training text"


class TokenCorpus:
    """Batches of documents, in which a row lists a document's words in the order of the text.

    `documents` are the training documents. `extra` is further text, which only the word vectors see. `name`
    is the file's, for messages.
    """

    def __init__(
        self,
        texts: Iterable[Sequence[str]],
        extra: Iterable[Sequence[str]] = (),
        *,
        mode: str,
        threads: int,
        name: str = UNNAMED,
    ) -> None:
        self.name = name
        numbers: defaultdict[str, int] = defaultdict(count().__next__)

        def numbered(batches: Iterable[Sequence[str]]) -> Iterator[Rows]:
            for batch in ordered_map(partial(tokens.split, mode=mode), batches, threads):
                words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(batch)), np.int32)
                yield Rows(pointers(np.fromiter(map(len, batch), np.int64)), words)

        self.documents = list(numbered(texts))
        self.extra = list(numbered(extra))
        self.words = list(numbers)
        self.n_documents = sum(map(len, self.documents))

    def occurrences(self) -> Array:
        """Return how often each word occurs, in the extra text too."""
        counts = np.zeros(len(self.words), np.int64)
        for batch in self.documents + self.extra:
            np.add.at(counts, batch.indices, 1)
        return counts

    def word_counts(self) -> list[Rows]:
        """Return, by batch, each training document's distinct words and their counts."""

        def counted(batch: Rows) -> Rows:
            rows = np.repeat(np.arange(len(batch)), batch.sizes)
            pairs, counts = np.unique(rows << 32 | batch.indices, return_counts=True)
            sizes = np.bincount(pairs >> 32, minlength=len(batch))
            return Rows(pointers(sizes), (pairs & 0xFFFFFFFF).astype(np.int32), counts.astype(np.float64))

        return list(map(counted, self.documents))

    def is_mostly_single_characters(self) -> bool:
        """Say whether most tokens are one Chinese or Japanese character, as when no tokeniser found the words."""
        single = [len(word) == 1 and tokens.is_chinese_or_japanese(word) for word in self.words]
        occurrences = self.occurrences()
        return bool(2 * occurrences[np.array(single, bool)].sum() > occurrences.sum())
