"""The word and character n-grams of a batch of texts, each known by a 64-bit hash."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import _ngrams, tokens
from nbsvm_cli.text.tokens import Tokens

LONGEST = 10
LONGEST_HEAD = 2**31 - 1
CHARACTER_KIND = 16  # an n-gram's kind is n for n words, and CHARACTER_KIND + n for n characters


class Scan(NamedTuple):
    """Each document's distinct n-grams in CSR form. spans[i] is (start, end, kind) of one occurrence in `text`."""

    indptr: Array
    keys: Array
    counts: Array
    spans: Array
    text: Array


class Ngrams(NamedTuple):
    """How text is cut: the tokeniser, word n-grams up to `words` long, and the range of character n-grams.

    With `head`, only so many tokens at the start of a text are read.
    """

    tokens: str = "word"
    words: int = 1
    chars: tuple[int, int] | None = None
    head: int | None = None

    def scan(self, texts: Sequence[str] | Tokens, *, counts: bool = True, spans: bool = True) -> Scan:
        """Take texts, or their tokens. Counts and spans that are not asked for are empty."""
        cut = texts if isinstance(texts, Tokens) else tokens.cut(texts, self.tokens)
        lengths, head = self.chars or (0, 0), self.head or LONGEST_HEAD
        indptr, keys, tallies, places = _ngrams.scan(*cut, self.words, *lengths, head, counts, spans)
        return Scan(indptr, keys, tallies, places, cut.text)

    @classmethod
    def from_stored(cls, stored: Sequence[Any]) -> "Ngrams":
        mode, words, chars, head = stored
        shortest, longest = chars or (1, 1)
        lengths_fit = words in range(LONGEST + 1) and 1 <= shortest <= longest <= LONGEST
        if mode not in tokens.STORED_MODES or not lengths_fit:
            raise ValueError("the tokeniser's settings are unknown")
        if head is not None and not (type(head) is int and 0 < head <= LONGEST_HEAD):
            raise ValueError("the number of tokens to read is out of range")
        return cls(mode, int(words), (int(shortest), int(longest)) if chars else None, head)


def join_spans(text: Array, starts: Array, ends: Array) -> Array:
    """Return text[start:end] for each span, a line each, as UTF-8 bytes. `text` continues past the last span."""
    return np.asarray(_ngrams.gather(text, starts.astype(np.int64, copy=False), ends.astype(np.int64, copy=False)))


def display_name(name: str, kind: int) -> str:
    """Write a character n-gram as [_cat], with _ for the edge of a word, so that it cannot pass for a word."""
    if kind < CHARACTER_KIND:
        return name
    return f"[{'_' * name.startswith(' ')}{name.replace(' ', '')}{'_' * name.endswith(' ')}]"
