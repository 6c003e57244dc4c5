"""Getting the word vectors for a corpus: trained on it, or from a file."""

import string
import unicodedata

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import name_of
from nbsvm_cli.formats.word_vectors import WordVectors, read_vectors
from nbsvm_cli.text.tokens import normalize
from scdv_cli.corpus import TokenCorpus
from scdv_cli.fitting import check_size
from scdv_cli.settings import ScdvSettings
from scdv_cli.word2vec import word2vec_vectors

# The default of --min-count is the usual one, or less until this share of the tokens is kept.
USUAL_MIN_COUNT, COVERAGE = 3, 0.85


def word_vectors(
    corpus: TokenCorpus, settings: ScdvSettings, threads: int, *, path: str | None, dim: int | None
) -> WordVectors:
    """Return the vectors in the file at `path`, or else train some. `dim` is the width the user asked for, if any."""
    if settings.tokens == "word" and corpus.is_mostly_single_characters():
        progress.warn(
            f"{corpus.name}: it is mostly Japanese or Chinese, cut into single characters. SCDV prefers words: "
            f"use {option_name('tokens', 'ja')} for Japanese, "
            f"or segment the text yourself and use {option_name('tokens', 'space')}."
        )
    if path is None:
        check_size(settings, settings.dim)
        return train_vectors(corpus, settings, threads)
    table = _read_for(corpus, path, settings)
    if dim not in (None, width := table.vectors.shape[1]):
        raise InputError(
            name_of(path), None, f"its vectors have {width} dimensions, not {dim}. Leave {option_name('dim')} out."
        )
    _check_coverage(corpus, table, name_of(path))
    return table


def train_vectors(corpus: TokenCorpus, settings: ScdvSettings, threads: int) -> WordVectors:
    """Return a vector for each word that is frequent enough."""
    counts = corpus.occurrences()
    if not settings.punctuation:
        counts[np.fromiter(map(_is_punctuation, corpus.words), bool)] = 0
    if not counts.any():
        raise InputError(corpus.name, None, "it holds no words. Check which column is read as the text.")
    least = settings.min_count or _min_count(counts)
    kept = counts >= least
    if not kept.any():
        advice = f"Lower {option_name('min_count')}, or give more text."
        raise InputError(corpus.name, None, f"no word occurs {least} times, so none gets a vector. {advice}")
    if settings.architecture == "svd":
        from scdv_cli.svd import svd_vectors  # scipy is slow to import

        return svd_vectors(corpus, kept, settings, threads)
    return word2vec_vectors(corpus, counts, kept, settings)


def _min_count(counts: Array) -> int:
    return next(
        least for least in range(USUAL_MIN_COUNT, 0, -1) if counts[counts >= least].sum() >= COVERAGE * counts.sum()
    )


def _is_punctuation(word: str) -> bool:
    if word.isalnum():  # as most are, and this is quick
        return False
    return all(character in string.punctuation or unicodedata.category(character)[0] == "P" for character in word)


def _read_for(corpus: TokenCorpus, path: str, settings: ScdvSettings) -> WordVectors:
    """Read the corpus's words, and the file's first `max_words`, which by custom are its most frequent.

    Where the tokeniser lowers the case, `Paris` stands in for `paris` unless the file has that too.
    """

    def as_token(word: str) -> str:
        return word if settings.tokens == "space" else normalize(word)

    used = set(corpus.words)
    table = read_vectors(path, lambda position, word: position < settings.max_words or as_token(word) in used)
    rows: dict[str, int] = {}
    for row, word in enumerate(table.words):
        if (token := as_token(word)) == word or token not in rows:
            rows[token] = row
    return WordVectors(list(rows), table.vectors[list(rows.values())])


def _check_coverage(corpus: TokenCorpus, table: WordVectors, name: str) -> None:
    known = set(table.words)
    counts = dict(zip(corpus.words, corpus.occurrences().tolist(), strict=True))
    covered = sum(count for word, count in counts.items() if word in known)
    advice = f"Check that {option_name('tokens')} cuts the text as the vectors' own text was cut."
    if not covered:
        raise InputError(name, None, f"it has a vector for no word of the text. {advice}")
    if 4 * covered < (total := sum(counts.values())):
        progress.warn(f"{name}: it has a vector for only {covered / total:.0%} of the text's tokens. {advice}")
