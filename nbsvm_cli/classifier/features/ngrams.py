"""The kinds `nb` and `tfidf`: word and character n-grams, scaled by Naive Bayes's ratios or by their idf."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from nbsvm_cli.classifier.features.counting import NgramMatrix, count_ngrams
from nbsvm_cli.classifier.features.ngram_member import TFIDF, NgramMember, Weighting
from nbsvm_cli.classifier.features.protocol import Cache, Context, Design, Json, Storage, Trained
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.weights import ClassWeights, Weights
from nbsvm_cli.core.rows import Array, inverse_root
from nbsvm_cli.text.index import NgramIndex, NgramNames
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.weighting.tfidf import inverse_document_frequency

UNKNOWN_IDF = 1.4  # times that of an n-gram in no row; more makes foreign text less sure, and costs no accuracy
DISCOUNT = 0.75  # new text holds a rare n-gram less often than its count says
NGRAM_COST = 8  # an n-gram's place in the index takes the room of about so many weights
# An n-gram in this share of the rows, times the cutoff, stays without any weight: it bears on rows' lengths.
COMMON_SHARE = 0.3


class NgramFeatures:
    costly = False

    def __init__(self, count: Callable[[bool], NgramMatrix], weighted: bool, min_df: int, threads: int) -> None:
        """Term weights double the matrix, so they are counted only once some member needs them."""
        self.matrix, self._count, self._min_df, self._made = count(weighted), count, min_df, Cache()
        self._threads = threads

    @classmethod
    def prepare(
        cls, texts: Sequence[str], settings: MemberSettings, recipe: Recipe, context: Context
    ) -> "NgramFeatures":
        ngrams, min_df = Ngrams(recipe.tokens, settings.ngrams or 0, settings.chars), recipe.min_df or 1

        def count(weighted: bool) -> NgramMatrix:
            return count_ngrams(texts, ngrams, min_df, weighted=weighted, threads=context.threads)

        weighted = any(_norm(member) == TFIDF for member in (settings, *recipe.members))
        return cls(count, weighted, min_df, context.threads)

    @classmethod
    def load(cls, kind: str, meta: Mapping[str, Json], arrays: Mapping[str, Array], n_columns: int) -> NgramMember:
        return NgramMember.from_stored(kind, meta, arrays, n_columns)

    def design(self, settings: MemberSettings, row_weights: Array, kept: Array | None) -> Design:
        if _norm(settings) == TFIDF and self.matrix.rows.values is None:
            self.matrix = self._made.get(TFIDF, lambda: self._count(True))
        matrix, norm = self.matrix, _norm(settings)
        counts = self._frequencies(row_weights > 0)
        known = counts >= self._min_df if kept is None else kept & (counts >= self._min_df)
        frequencies = counts if np.isin(row_weights, (0, 1)).all() else self._frequencies(row_weights)
        rows = matrix.rows if norm == TFIDF else matrix.rows.with_values(None)
        scales, unknown, unknown_squares = known.astype(np.float32), 1.0, None
        if norm == TFIDF:
            scales, unknown = _relative_idf(counts * known, int(np.count_nonzero(row_weights)))
            factors = inverse_root(rows.square_sums(np.square(scales)) + unknown * matrix.squares_left_out)
        else:
            factors = np.ones(len(rows)) if norm == "none" else inverse_root(matrix.sizes)
        if norm == "after" and settings.alpha:
            unknown = math.log(1 + 1 / settings.alpha) ** 2  # about the ratio of an n-gram that one row holds
            unknown_squares = (matrix.sizes - rows.square_sums(scales)) * unknown
        reach = np.float32(factors.mean()) * np.sqrt(np.sqrt(np.maximum(counts - DISCOUNT, 0)))
        return Design(rows, factors, scales, known, frequencies, reach, settings.alpha, unknown, unknown_squares)

    def _frequencies(self, row_weights: Array) -> Array:
        """Return the weight of the rows that hold each n-gram. Only rows whose weight is not 1 are read again."""
        sums = self.matrix.frequencies.astype(np.float64)
        self.matrix.rows.with_values(None).add_to(sums, row_weights - 1.0)
        return np.maximum(sums, 0, dtype=np.float32)

    def member(self, trained: Sequence[Trained], storage: Storage) -> NgramMember:
        by_norm: dict[object, list[Trained]] = {}
        for each in trained:
            by_norm.setdefault(id(each) if each.squares else _norm(each.settings), []).append(each)
        groups = list(by_norm.values())
        totals = [ClassWeights.total([each.weights for each in group]) for group in groups]
        is_kept = trained[0].design.known
        # Under --norm after, a dropped n-gram changes every class's row length: a last resort, after the names.
        if storage.cutoff and not (storage.names and any(each.squares for each in trained)):
            totals, is_kept = self._pruned(totals, [group[0].design for group in groups], storage)
        kept, index, names = self.indexed(is_kept, named=storage.names)
        tables = [
            (
                self.weighting(group[0].settings, group[0].design, kept, storage, group[0].squares),
                total.of_features(kept).stored(by_class=storage.by_class, bits=storage.bits),
            )
            for group, total in zip(groups, totals, strict=True)
        ]
        return NgramMember(
            sorted({each.settings.features for each in trained}), self.matrix.ngrams, index, names, tables
        )

    def _pruned(
        self, totals: Sequence[ClassWeights], designs: Sequence[Design], storage: Storage
    ) -> tuple[list[ClassWeights], Array]:
        """Drop weights that matter less than the cutoff, and the n-grams whose others are not worth their place."""
        gains, pruned, cutoff = np.zeros(len(self.matrix.frequencies)), [], storage.cutoff / storage.slope
        for total, design in zip(totals, designs, strict=True):
            assert design.reach is not None
            total = (total.folded() if len(total.rows) == 1 else total).pruned(design.reach, cutoff)
            sizes = total.rows.values * design.reach.take(total.rows.indices) / np.float32(cutoff)
            total.rows.with_values(np.square(sizes) - 1).add_to(gains, np.ones(len(total.rows)))
            pruned.append(total)
        is_common = designs[0].frequencies >= max(COMMON_SHARE * storage.cutoff * len(self.matrix.rows), 10)
        return pruned, designs[0].known & ((gains >= NGRAM_COST) | is_common)

    def indexed(self, is_kept: Array, *, named: bool) -> tuple[Array, NgramIndex, NgramNames | None]:
        """Return the features to keep in the order of their index, that index, and their names."""
        names = self.matrix.names
        places = np.flatnonzero(is_kept.take(names.numbers))
        keys = names.keys.take(places)
        order = np.argsort(keys)
        places, index = places.take(order), NgramIndex.of(keys.take(order))
        own = NgramNames.of(names.kinds.take(places), names.text_at(places), self._threads) if named else None
        return names.numbers.take(places), index, own

    def weighting(
        self,
        settings: MemberSettings,
        design: Design,
        kept: Array,
        storage: Storage,
        squares: ClassWeights | None = None,
    ) -> Weighting:
        """Return the weighting of the design's rows, over the kept features."""
        norm, stored = _norm(settings), None
        if norm == TFIDF:
            stored = Weights(Table.dense(design.scales.take(kept)[:, None], storage.bits))
        elif squares:
            stored = squares.of_features(kept).stored(by_class=storage.by_class)
        return Weighting(norm, design.unknown, len(kept), stored)


def _norm(settings: MemberSettings) -> str:
    return settings.norm or TFIDF


def _relative_idf(counts: Array, n_rows: int) -> tuple[Array, float]:
    """Return the idf, and its square for an n-gram in no row, in units of a typical entry's."""
    idf = inverse_document_frequency(np.append(counts, np.float32(0)), n_rows)
    idf /= math.sqrt((counts * np.square(idf[:-1])).sum(dtype=np.float64) / max(counts.sum(dtype=np.float64), 1)) or 1
    idf[np.append(counts == 0, True)] *= UNKNOWN_IDF
    return idf[:-1], float(idf[-1]) ** 2
