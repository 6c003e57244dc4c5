"""How much each distinct row counts in training, and which texts were seen often enough to remember.

A thousand copies of a text, or a weight of a thousand, say much about that text and little more about any other. So
copies count once, a family of near-copies counts once, and a weight above its class's usual one counts by its
logarithm. What is left over goes to `FrequentTexts`.
"""

from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.frequent import FrequentTexts
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.core.products import product
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.text.repeats import fingerprint_mode

WEIGHT_RANGE = 1e6  # times the median weight, either way; float32 sums hold no more
ROWS_FOR_MEDIAN = 10  # the usual weight of a smaller class is drawn towards that of all rows
LEAST_COUNT, MOST_REMEMBERED = 2, 1_000_000


class Distinct(NamedTuple):
    """`rows` are the first of each (text, labels) pair in the corpus. Their `weights` have a median of about 1."""

    rows: Array
    weights: Array
    frequent: FrequentTexts | None


def distinct_rows(corpus: Corpus, recipe: Recipe) -> Distinct:
    """Deduplicate (text, labels) pairs, and split each text's weight by their frequency. No weight may be 0."""
    strata, is_new_text = corpus.labellings, np.append(True, corpus.keys[1:] != corpus.keys[:-1])
    is_new_text |= recipe.split_repeats
    rows = np.flatnonzero(is_new_text | np.append(True, np.diff(strata) != 0))
    text_of, copies = (np.cumsum(is_new_text) - 1)[rows], np.diff(np.flatnonzero(np.append(is_new_text, True)))

    median = _median(corpus.weights)
    row_weights = np.clip(corpus.weights, median / WEIGHT_RANGE, median * WEIGHT_RANGE) / median
    weights = np.add.reduceat(row_weights, rows) / copies[text_of]
    text_weights = np.bincount(text_of, weights)
    usual = _usual_weights(text_weights[text_of], strata[rows])
    excess = np.bincount(text_of, weights / usual)  # each text's weight, in units of its class's usual one
    damping = np.minimum((1 + np.log(np.maximum(excess, 1))) / excess, 1)

    family_of = corpus.families[is_new_text]
    family_sizes = np.bincount(family_of)[family_of]
    scales = damping / family_sizes * _median(family_sizes) / _median(text_weights)
    counts = excess * copies
    frequent = _frequent_texts(corpus, recipe, rows, text_of, weights / text_weights[text_of], counts)
    return Distinct(rows, weights * scales[text_of], None if recipe.split_repeats else frequent)


def _usual_weights(weights: Array, strata: Array) -> Array:
    """Return the median weight of each row's stratum, so that weights which are set by class keep their full effect."""
    if (weights == weights[0]).all():
        return weights
    sizes, by_stratum = np.bincount(strata), weights[np.lexsort((weights, strata))]
    medians = by_stratum[np.maximum(pointers(sizes)[:-1] + (sizes - 1) // 2, 0)]
    trust = np.clip((sizes - 1) / (ROWS_FOR_MEDIAN - 1), 0, 1)
    return (medians**trust * _median(weights) ** (1 - trust))[strata]


def _frequent_texts(
    corpus: Corpus, recipe: Recipe, rows: Array, text_of: Array, shares: Array, counts: Array
) -> FrequentTexts | None:
    """`shares` are those of each distinct row in its text's weight, and `counts` say how often each text was seen."""
    is_frequent = counts >= LEAST_COUNT
    chosen = np.flatnonzero(is_frequent[text_of])
    by_text = Rows(pointers(np.bincount(text_of)[is_frequent]), np.arange(len(chosen), dtype=np.int32), shares[chosen])
    labels = Rows.of([corpus.labels[row] for row in rows[chosen].tolist()])
    keys, label_shares = corpus.keys[rows[chosen[by_text.indptr[:-1]]]], product(by_text, labels, len(corpus.classes))
    frequent = FrequentTexts(
        fingerprint_mode(recipe.tokens), keys, counts[is_frequent].astype(np.float32), label_shares
    )
    return frequent.commonest(MOST_REMEMBERED)


def _median(values: Array) -> float:
    low, high = np.sort(values)[[(len(values) - 1) // 2, len(values) // 2]].tolist()
    return float(low + (high - low) / 2)  # np.median adds them, which may overflow
