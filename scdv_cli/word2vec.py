"""Training word vectors by word2vec. It runs on one thread, so that a seed always gives the same vectors."""

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import check_memory
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array, Rows, renumbering
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.word_vectors import MAX_VALUE, WordVectors
from scdv_cli._word2vec import LANES, Word2Vec
from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import ScdvSettings

LONGEST_SENTENCE = 10_000  # longer ones are cut, as CBOW's prefix sums would lose precision
LAST_RATE = 1e-4
NOISE_SLOTS, NOISE_SLOTS_PER_WORD = 1 << 20, 16  # at least

# The rules for settings that follow the size of the corpus.
TOKENS_TO_SEE, FEWEST_EPOCHS, MOST_EPOCHS = 40_000_000, 5, 50
COMMON_COUNT, LEAST_SAMPLE, MOST_SAMPLE = 200, 1e-4, 1e-3


def word2vec_vectors(corpus: TokenCorpus, counts: Array, kept: Array, settings: ScdvSettings) -> WordVectors:
    """Return vectors for the words that the mask `kept` marks, the most frequent first."""
    settings = for_corpus(settings, int(counts.sum()))
    words = np.flatnonzero(kept)
    words = words[np.argsort(-counts[words], kind="stable")]
    numbers = renumbering(words, len(counts))
    vectors = _train([batch.mapped(numbers) for batch in corpus.documents + corpus.extra], counts[words], settings)
    if not np.abs(vectors).max() <= MAX_VALUE:
        raise NbsvmError(f"word2vec diverged at {option_name('rate')} {settings.rate:g}. Lower the rate.")
    return WordVectors([corpus.words[word] for word in words], vectors)


def for_corpus(settings: ScdvSettings, total: int) -> ScdvSettings:
    """Fill in the open settings, given the number of tokens: a small corpus gets more passes and less subsampling."""
    sample = min(max(COMMON_COUNT / total, LEAST_SAMPLE), MOST_SAMPLE)
    return settings._replace(
        epochs=settings.epochs or min(max(round(TOKENS_TO_SEE / total), FEWEST_EPOCHS), MOST_EPOCHS),
        sample=sample if settings.sample is None else settings.sample,
    )


def _train(batches: list[Rows], counts: Array, settings: ScdvSettings) -> Array:
    """Return (n_words, dim) vectors. The learning rate falls linearly over all the passes."""
    assert settings.epochs and settings.sample is not None
    dim, width = settings.dim, -(-settings.dim // LANES) * LANES
    size = 4 * width * (3 * len(counts) + 4 * settings.window)
    check_memory(size, f"word2vec for {len(counts):,} words", f"Lower {option_name('dim')}.")
    random = np.random.default_rng(settings.seed)
    inputs, outputs = np.zeros((2, len(counts), width), np.float32)  # the columns past `dim` stay zero
    inputs[:, :dim] = (2 * random.random((len(counts), dim), np.float32) - 1) / dim
    model = Word2Vec(
        inputs, outputs, random.permutation(_noise_table(counts)), settings.window, settings.negative, settings.seed
    )
    chances = _chances_to_keep(counts, settings.sample)
    seen, total = 0, settings.epochs * int(counts.sum())
    for _ in progress.track(range(settings.epochs), "word2vec", total=settings.epochs, unit="epoch"):
        for batch in batches:
            kept = batch.where(random.random(len(batch.indices), np.float32) < chances[batch.indices])
            starts = np.union1d(kept.indptr, _cuts(kept))
            done = (seen + starts / max(starts[-1], 1) * len(batch.indices)) / total
            rates = np.interp(done, [0, 1], [settings.rate, min(settings.rate, LAST_RATE)]).astype(np.float32)
            model.train(starts, kept.indices, rates, settings.architecture == "skipgram")
            seen += len(batch.indices)
    return inputs[:, :dim].copy()


def _cuts(documents: Rows) -> Array:
    """Return the offsets at which overlong documents are cut."""
    overlong = np.flatnonzero(documents.sizes > LONGEST_SENTENCE)
    offsets = [np.arange(documents.indptr[row], documents.indptr[row + 1], LONGEST_SENTENCE) for row in overlong]
    return np.concatenate([documents.indptr[:1], *offsets])


def _noise_table(counts: Array) -> Array:
    """Return a table in which each word stands in proportion to its count to the power 0.75."""
    weights = counts**0.75
    slots = np.ceil(weights * (max(NOISE_SLOTS, NOISE_SLOTS_PER_WORD * len(counts)) / weights.sum())).astype(np.int64)
    return np.repeat(np.arange(len(counts), dtype=np.int32), slots)


def _chances_to_keep(counts: Array, sample: float) -> Array:
    """Return the probability that subsampling keeps each word, by the formula of word2vec's own program."""
    if not sample:
        return np.ones(len(counts), np.float32)
    rarity = sample * counts.sum() / counts
    return (np.sqrt(rarity) + rarity).astype(np.float32)
