"""Training word vectors with gensim. Its traps, and the ways round them, stay in this module."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.word_vectors import MAX_VALUE, WordVectors
from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import ScdvSettings

LONGEST_SENTENCE = 10_000  # gensim silently leaves the rest of a longer one untrained

# The rules for settings that follow the size of the corpus.
TOKENS_TO_SEE, FEWEST_EPOCHS, MOST_EPOCHS = 30_000_000, 5, 35
RATE_TIMES_EPOCHS, LEAST_RATE, MOST_RATE = 0.8, 0.05, 0.1
COMMON_COUNT, LEAST_SAMPLE, MOST_SAMPLE = 200, 1e-4, 1e-3


def word2vec_vectors(corpus: TokenCorpus, counts: Array, kept: Array, settings: ScdvSettings) -> WordVectors:
    """Return vectors for the words that the mask `kept` marks."""
    settings = for_corpus(settings, int(counts.sum()))
    frequencies = {corpus.words[word]: int(counts[word]) for word in np.flatnonzero(kept)}
    trained = _run_gensim(sentences(corpus, kept), frequencies, settings)
    if not np.abs(trained.vectors).max() <= MAX_VALUE:
        raise NbsvmError(f"word2vec diverged at {option_name('rate')} {settings.rate:g}. Lower the rate.")
    return trained


def for_corpus(settings: ScdvSettings, total: int) -> ScdvSettings:
    """Fill in the open settings, given the number of tokens: a small corpus gets more passes and less subsampling.

    Few passes get a higher learning rate.
    """
    sample = min(max(COMMON_COUNT / total, LEAST_SAMPLE), MOST_SAMPLE)
    epochs = settings.epochs or min(max(round(TOKENS_TO_SEE / total), FEWEST_EPOCHS), MOST_EPOCHS)
    return settings._replace(
        epochs=epochs,
        rate=settings.rate or min(max(RATE_TIMES_EPOCHS / epochs, LEAST_RATE), MOST_RATE),
        sample=sample if settings.sample is None else settings.sample,
    )


def sentences(corpus: TokenCorpus, kept: Array) -> list[list[str]]:
    """Return the documents' kept words, in pieces that gensim takes whole.

    A list, because gensim trains nothing from a one-shot iterator, and waits for ever if an iterator raises.
    """
    names = np.array(corpus.words, dtype=object)
    pieces = []
    for batch in corpus.documents + corpus.extra:
        rows = batch.renumbered(np.where(kept[batch.indices], batch.indices, np.int32(-1)))
        words = names[rows.indices].tolist()
        for start, end in pairwise(rows.indptr.tolist()):
            pieces += [words[at : min(at + LONGEST_SENTENCE, end)] for at in range(start, end, LONGEST_SENTENCE)]
    return pieces


def _run_gensim(pieces: list[list[str]], frequencies: dict[str, int], settings: ScdvSettings) -> WordVectors:
    try:
        from gensim.models import Word2Vec
        from gensim.models.callbacks import CallbackAny2Vec
    except ImportError as error:
        raise NbsvmError(
            f"training word2vec needs gensim ({error}), which comes with nbsvm only before Python 3.14. "
            f"Use {option_name('architecture', 'svd')} or {option_name('vectors')}, or run: pip install gensim"
        ) from error

    assert settings.epochs and settings.rate
    epochs = progress.track(range(settings.epochs), "word2vec", total=settings.epochs, unit="epoch")

    class Progress(CallbackAny2Vec):
        def on_epoch_begin(self, _model: Any) -> None:
            next(epochs)

        def on_train_end(self, _model: Any) -> None:
            next(epochs, None)

    model = Word2Vec(
        vector_size=settings.dim,
        sg=settings.architecture == "skipgram",
        window=settings.window,
        negative=settings.negative,
        alpha=settings.rate,
        min_alpha=min(settings.rate, 1e-4),
        sample=settings.sample,
        min_count=1,
        seed=settings.seed,
        workers=1,  # with more, the same seed gives unrelated vectors
    )
    model.build_vocab_from_freq(frequencies)
    with _without_false_alarms():
        model.train(pieces, total_words=sum(frequencies.values()), epochs=settings.epochs, callbacks=[Progress()])
    return WordVectors(list(model.wv.index_to_key), model.wv.vectors)


@contextmanager
def _without_false_alarms() -> Iterator[None]:
    """Hide "Exception ignored in our_dot_float", which gensim prints when a dot product is exactly -1."""
    usual = sys.unraisablehook
    sys.unraisablehook = lambda alarm: None if "our_dot" in str(alarm.object) else usual(alarm)
    try:
        yield
    finally:
        sys.unraisablehook = usual
