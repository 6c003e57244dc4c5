"""Finding the texts that have equal tokens."""

from collections.abc import Sequence

import numpy as np

from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import _ngrams, tokens

START_CHARACTERS, START_TOKENS = 160, 12


def fingerprints(texts: Sequence[str], mode: str = "word", threads: int = 1) -> Array:
    """Return a uint64 for each text, which is equal where the tokens are, and does not depend on the texts' order.

    The first tokens tell most texts apart, so only the others are tokenised whole.
    """
    mode = "word" if mode == "ja" else mode  # MeCab is slow, and cuts equal characters alike
    keys, sizes = _hashes([text[:START_CHARACTERS] for text in texts], mode, START_TOKENS, threads)
    is_long = np.fromiter(map(len, texts), np.int64, len(texts)) > START_CHARACTERS
    cut_too_soon = np.flatnonzero(is_long & (sizes <= START_TOKENS + 1))  # the cut may have changed the last two
    keys[cut_too_soon] = _hashes([texts[row] for row in cut_too_soon.tolist()], mode, START_TOKENS, threads)[0]
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    alike = np.flatnonzero(counts[which] > 1)
    keys[alike] = _hashes([texts[row] for row in alike.tolist()], mode, 2**31 - 1, threads)[0]
    return keys


def _hashes(texts: Sequence[str], mode: str, most: int, threads: int) -> tuple[Array, Array]:
    """Return the hash of each text's first `most` tokens, and its number of tokens."""

    def hash_batch(batch: Sequence[str]) -> tuple[Array, Array]:
        cut = tokens.cut(batch, mode)
        return _ngrams.hash_texts(*cut, most), np.diff(cut.indptr)

    keys, sizes = zip(*ordered_map(hash_batch, tokens.batches(texts), threads), strict=True)
    return np.concatenate(keys), np.concatenate(sizes)
