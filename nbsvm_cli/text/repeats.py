"""Finding repeats: texts with equal tokens, and near-copies such as one message behind several ticket numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import _ngrams, _repeats, tokens

LEAST_SIMILARITY = 0.7
# A family is a template of its class, and no copies, if it is over half of the class, or over both a fifth and
# this many rows. Holding it out would leave little of the class to learn from.
MOST_COPIES = 10


class Signatures(NamedTuple):
    """A 64-bit hash of each text's tokens, and a MinHash sketch of its bigrams with one permutation and 16 bins."""

    keys: Array
    sketches: Array

    @staticmethod
    def stack(parts: Sequence["Signatures"]) -> "Signatures":
        return Signatures(*map(np.concatenate, zip(*parts, strict=True)))


def fingerprints(cut: tokens.Tokens) -> Array:
    return _ngrams.hash_texts(*cut)


def fingerprint_mode(mode: str) -> str:
    return "word" if mode == "ja" else mode  # MeCab is slow, and cuts equal characters alike


def signatures(texts: Sequence[str], mode: str = "word", threads: int = 1) -> Signatures:
    def of_batch(batch: Sequence[str]) -> Signatures:
        cut = tokens.cut(batch, fingerprint_mode(mode))
        return Signatures(fingerprints(cut), _ngrams.sketch_texts(*cut))

    return Signatures.stack(list(ordered_map(of_batch, tokens.batches(texts), threads)))


def families(rows: Signatures, strata: Array) -> Array:
    """Give a text's copies and near-copies one number. Which rows share one does not depend on their order.

    Near-copies are of one stratum. Bigrams count by their idf, so a greeting or a footer that many texts have
    does not make them alike.
    """
    _, first_rows, text_of = np.unique(rows.keys, return_index=True, return_inverse=True)
    sketches = rows.sketches[first_rows]
    firsts, idfs = _repeats.weigh_shingles(sketches)
    leaders = _repeats.link(sketches, firsts, idfs, strata[first_rows], LEAST_SIMILARITY)
    family_of, class_rows = leaders[text_of], np.zeros(len(leaders), np.int64)
    np.maximum.at(class_rows, family_of, np.bincount(strata)[strata])
    is_template = np.bincount(family_of, minlength=len(leaders)) > np.clip(MOST_COPIES, class_rows / 5, class_rows / 2)
    return np.where(is_template[family_of], text_of, family_of)
