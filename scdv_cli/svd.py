"""Word vectors from counts: a randomised SVD of the positive PMI between passages and words.

It is latent semantic analysis on pointwise mutual information, solved by subspace iteration from a random start.
Shapes: P passages, W words. No sum depends on the number of threads.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from nbsvm_cli.core.limits import check_memory
from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.word_vectors import WordVectors
from scdv_cli.chunks import map_chunks, slices
from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import ScdvSettings

PASSAGE_TOKENS = 60
SPARE_DIMENSIONS = 20
POWER_STEPS = 2  # more make the SVD more exact, but no classifier more accurate
_CHUNK = 2048
_NEGLIGIBLE = 1e-10  # of the largest eigenvalue: below it lies the rounding of 32-bit floats


def svd_vectors(corpus: TokenCorpus, kept: Array, settings: ScdvSettings, threads: int) -> WordVectors:
    """Return vectors for the words that the mask `kept` marks."""
    words = np.flatnonzero(kept)
    numbers = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
    batches = corpus.documents + corpus.extra
    counts = vstack(list(ordered_map(lambda batch: _passages(batch.mapped(numbers), len(words)), batches, threads)))
    width = min(settings.dim + SPARE_DIMENSIONS, len(words))
    size = 4 * width * (counts.shape[0] + 3 * len(words)) + 40 * counts.nnz
    check_memory(size, f"the SVD of {counts.shape[0]:,} passages", f"Lower {option_name('dim')}, or give less text.")
    pmi = _positive_pmi(counts)
    if not pmi.data.any():
        raise InputError(corpus.name, None, "the SVD needs texts that differ in their words. Give more text.")
    vectors = np.zeros((len(words), settings.dim), np.float32)  # a tiny text leaves the last dimensions empty
    strongest = _word_factors(pmi, width, settings.seed, threads)[:, : settings.dim]
    vectors[:, : strongest.shape[1]] = strongest
    return WordVectors([corpus.words[word] for word in words], vectors)


def _passages(documents: Rows, n_words: int) -> Any:
    """Return (P, W) counts, having cut each document into equal passages of about PASSAGE_TOKENS."""
    sizes, owners = documents.sizes, documents.owners
    parts = np.maximum(np.rint(sizes / PASSAGE_TOKENS).astype(np.int64), 1)
    positions = np.arange(len(owners)) - documents.indptr[owners]
    passages = (np.cumsum(parts) - parts)[owners] + positions * parts[owners] // sizes[owners]
    entries = (passages.astype(np.int32), documents.indices)
    return csr_array((np.ones(len(owners), np.float32), entries), shape=(parts.sum(), n_words))


def _positive_pmi(counts: Any) -> Any:
    """Return max(0, ln(p(passage, word) / (p(passage) p(word))))."""
    by_passage, by_word = counts.sum(axis=1, dtype=np.float64), np.bincount(counts.indices, counts.data)
    expected = np.repeat(by_passage / by_passage.sum(), np.diff(counts.indptr)) * by_word[counts.indices]
    pmi = np.maximum(np.log(counts.data / expected), 0).astype(np.float32)
    return csr_array((pmi, counts.indices, counts.indptr), counts.shape)


def _word_factors(matrix: Any, width: int, seed: int, threads: int) -> Array:
    """Return V sqrt(S) of matrix = U S V^T, as (W, at most `width`), the strongest column first."""
    by_passage, by_word = _in_chunks(matrix), _in_chunks(matrix.T.tocsr())

    def times(chunks: list[Any], dense: Array) -> Array:
        return np.concatenate(list(ordered_map(lambda chunk: chunk @ dense, chunks, threads)))

    basis = np.random.default_rng(seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in range(POWER_STEPS):
        basis = _left_factors(times(by_word, times(by_passage, basis)), threads)[0]
    left, singular_values = _left_factors(times(by_passage, basis), threads)
    return times(by_word, left) / np.sqrt(singular_values)  # matrix^T U = V S


def _in_chunks(matrix: Any) -> list[Any]:
    return [matrix[chunk] for chunk in slices(matrix.shape[0], _CHUNK)]


def _left_factors(tall: Array, threads: int) -> tuple[Array, Array]:
    """Return U and S of tall = U S V^T, from tall^T tall = V S^2 V^T, less the directions that are only rounding."""

    def gram(chunk: slice) -> Array:
        rows = tall[chunk].astype(np.float64)
        return rows.T @ rows

    squares, directions = np.linalg.eigh(sum(map_chunks(gram, len(tall), size=_CHUNK, threads=threads)))
    strong = np.flatnonzero(squares > _NEGLIGIBLE * squares.max())[::-1]
    singular_values = np.sqrt(squares[strong])
    rotation = (directions[:, strong] / singular_values).astype(np.float32)
    left = map_chunks(lambda chunk: tall[chunk] @ rotation, len(tall), size=_CHUNK, threads=threads)
    return np.concatenate(list(left)), singular_values.astype(np.float32)
