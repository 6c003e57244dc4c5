"""Finding the texts that have equal tokens."""

from collections.abc import Sequence

import numpy as np

from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import _ngrams, tokens


def fingerprints(texts: Sequence[str], mode: str = "word", threads: int = 1) -> Array:
    """Return a 64-bit hash of each text's tokens."""
    mode = "word" if mode == "ja" else mode  # MeCab is slow, and cuts equal characters alike
    hashes = ordered_map(lambda batch: _ngrams.hash_texts(*tokens.cut(batch, mode)), tokens.batches(texts), threads)
    return np.concatenate(list(hashes))
