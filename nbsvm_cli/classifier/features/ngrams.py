"""The kinds `nb` and `tfidf`: word and character n-grams, scaled by Naive Bayes's ratios or by their idf."""

import math
from collections.abc import Sequence

import numpy as np

from nbsvm_cli.classifier.features.counting import NgramMatrix, count_ngrams
from nbsvm_cli.classifier.features.ngram_member import IDF_NORMS, TFIDF, NgramMember, Weighting
from nbsvm_cli.classifier.features.protocol import Built, Context, Storage
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.training.linear import Trained, Weighted, train_linear
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.svm import Design
from nbsvm_cli.classifier.training.task import NO_ROWS, Task
from nbsvm_cli.classifier.weights import ClassWeights, Weights
from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.stages.vectorizing import no_ngrams
from nbsvm_cli.text.index import NgramIndex, NgramNames
from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.weighting.sparse_ratios import Background
from nbsvm_cli.weighting.tfidf import inverse_document_frequency

UNKNOWN_IDF = 1.4  # times that of an n-gram in no row; more makes foreign text less sure, and costs no accuracy
DISCOUNT = 0.75  # new text holds a rare n-gram less often than its count says
NGRAM_COST = 8  # an n-gram's place in the index takes the room of about so many weights
# An n-gram in this share of the rows, times the cutoff, stays without any weight: it bears on rows' lengths.
COMMON_SHARE = 0.3


class NgramFeatures:
    def __init__(self, matrix: NgramMatrix, min_df: int, threads: int) -> None:
        self.matrix, self._min_df, self._threads = matrix, min_df, threads

    @property
    def n_features(self) -> int:
        return len(self.matrix.frequencies)

    @staticmethod
    def prepare(texts: Sequence[str], recipe: Recipe, threads: int) -> None:
        """Counting is quick, and each fold has a vocabulary of its own."""

    @classmethod
    def extract(
        cls, texts: Sequence[str], task: Task, members: Sequence[MemberSettings], context: Context
    ) -> "NgramFeatures":
        ngrams = Ngrams(context.recipe.tokens, members[0].ngrams or 0, members[0].chars, members[0].head)
        min_df, threads = context.recipe.min_df or 1, context.threads
        weighted = any(_norm(member) == TFIDF for member in members)  # term weights double the matrix
        return cls(count_ngrams(texts, ngrams, min_df, weighted=weighted, threads=threads), min_df, threads)

    def train(self, settings: MemberSettings, split: Split, start: Rows | None) -> Trained:
        if not self.n_features:
            raise no_ngrams(split.task.name, self._min_df)
        design = self.design(settings, split.counts)
        if split.recipe.max_features:
            design = self.design(settings, split.counts, _strongest(design, settings, split))
        return train_linear(design, split.examples(on_ngrams=True), settings, split, start)

    def design(self, settings: MemberSettings, row_weights: Array, kept: Array | None = None) -> Design:
        """Learn only from the rows whose weight is above 0, and know only the features that `kept` marks."""
        matrix, norm = self.matrix, _norm(settings)
        counts = self._frequencies(row_weights > 0)
        known = counts >= self._min_df if kept is None else kept & (counts >= self._min_df)
        frequencies = counts if np.isin(row_weights, (0, 1)).all() else self._frequencies(row_weights)
        rows = matrix.rows if norm == TFIDF else matrix.rows.with_values(None)
        scales, unknown, unknown_squares = known.astype(np.float32), 1.0, None
        if norm in IDF_NORMS:
            scales, unknown = _relative_idf(np.where(known, counts, 0), int(np.count_nonzero(row_weights)))
            left_out = matrix.squares_left_out if norm == TFIDF else matrix.sizes - rows.sizes
            factors = inverse_root(rows.square_sums(np.square(scales)) + unknown * left_out)
        else:
            factors = np.ones(len(rows)) if norm == "none" else inverse_root(matrix.sizes)
        if norm == "after" and settings.alpha:
            unknown = math.log(1 + 1 / settings.alpha) ** 2  # about the ratio of an n-gram that one row holds
            unknown_squares = (matrix.sizes - rows.square_sums(scales)) * unknown
        importance_scale = np.float32(factors.mean()) * np.sqrt(np.sqrt(np.maximum(counts - DISCOUNT, 0)))
        background = Background.of(frequencies, known, settings.alpha) if settings.alpha else None
        return Design(rows, factors, scales, known, frequencies, importance_scale, background, unknown, unknown_squares)

    def _frequencies(self, row_weights: Array) -> Array:
        """Return the weight of the rows that hold each n-gram. Only rows whose weight is not 1 are read again."""
        sums = self.matrix.frequencies.astype(np.float64)
        self.matrix.rows.with_values(None).add_to(sums, row_weights - 1.0)
        return np.maximum(sums, 0, dtype=np.float32)

    def without_rows(self) -> "NgramFeatures":
        return NgramFeatures(self.matrix._replace(rows=Rows.of([])), self._min_df, self._threads)

    def build(self, parts: Sequence[Weighted], storage: Storage) -> Built:
        by_norm: dict[object, list[Weighted]] = {}
        for place, part in enumerate(parts):
            by_norm.setdefault(place if part.squares else _norm(part.settings), []).append(part)
        firsts = [group[0] for group in by_norm.values()]
        totals = [ClassWeights.total([part.weights for part in group]) for group in by_norm.values()]
        is_kept = parts[0].design.known
        # Under --norm after, a dropped n-gram changes every class's row length, so the names are given up first.
        if storage.cutoff and not (storage.names and any(part.squares for part in parts)):
            totals, is_kept = self._pruned(totals, [part.design for part in firsts], storage)
        kept, index, names = self.indexed(is_kept, named=storage.names)
        tables = [
            (
                self.weighting(part.settings, part.design, kept, storage, part.squares),
                total.of_features(kept).stored(by_class=storage.by_class, bits=storage.bits),
            )
            for part, total in zip(firsts, totals, strict=True)
        ]
        kinds = sorted({part.settings.features for part in parts})
        member = NgramMember(kinds, self.matrix.ngrams, index, names, tables)
        return Built(member, np.sum([part.bias for part in parts], axis=0))

    def _pruned(
        self, totals: Sequence[ClassWeights], designs: Sequence[Design], storage: Storage
    ) -> tuple[list[ClassWeights], Array]:
        """Drop the weights under the cutoff, and then each n-gram whose other weights are not worth an index entry."""
        gains, pruned, cutoff = np.zeros(len(self.matrix.frequencies)), [], storage.cutoff / storage.slope
        for total, design in zip(totals, designs, strict=True):
            assert design.importance_scale is not None
            total = (total.folded() if len(total.rows) == 1 else total).pruned(design.importance_scale, cutoff)
            sizes = total.rows.values * design.importance_scale.take(total.rows.indices) / np.float32(cutoff)
            total.rows.with_values(np.square(sizes) - 1).add_to(gains, np.ones(len(total.rows)))
            pruned.append(total)
        is_common = designs[0].frequencies >= max(COMMON_SHARE * storage.cutoff * len(self.matrix.sizes), 10)
        return pruned, designs[0].known & ((gains >= NGRAM_COST) | is_common)

    def indexed(self, is_kept: Array, *, named: bool) -> tuple[Array, NgramIndex, NgramNames | None]:
        """Return the features to keep in the order of their index, that index, and their names."""
        names = self.matrix.names
        places = np.flatnonzero(is_kept.take(names.numbers))
        keys = names.keys.take(places)
        order = np.argsort(keys)
        places, index = places.take(order), NgramIndex.of(keys.take(order))
        kept_names = NgramNames.of(names.kinds.take(places), names.text_at(places), self._threads) if named else None
        return names.numbers.take(places), index, kept_names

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
        if norm in IDF_NORMS:
            stored = Weights(Table.dense(design.scales.take(kept)[:, None], storage.bits))
        elif squares:
            stored = squares.of_features(kept).stored(by_class=storage.by_class)
        return Weighting(norm, design.unknown, len(kept), stored)


def _strongest(design: Design, settings: MemberSettings, split: Split) -> Array:
    """Mark the features that move scores most: a large weight, in many rows. No held-out label takes part."""
    assert split.recipe.max_features and design.importance_scale is not None
    trained = train_linear(
        design,
        split.examples(on_ngrams=True),
        settings.trained_as,
        split._replace(held=NO_ROWS, scores_only=False),
        None,
    )
    weights = trained.solution.weights(settings.usual_beta)
    rows = (weights.folded() if len(weights.rows) == 1 else weights).rows
    sizes = np.zeros(len(design.known), np.float32)
    np.maximum.at(sizes, rows.indices, np.abs(np.asarray(rows.values)))
    importance = np.where(design.known, sizes * design.importance_scale, 0)
    share = split.recipe.max_features // sum(member.ngrams is not None for member in split.recipe.members)
    kept = np.zeros(len(sizes), bool)
    kept[np.argsort(-importance, kind="stable")[:share]] = True
    return kept


def _norm(settings: MemberSettings) -> str:
    return settings.norm or TFIDF


def _relative_idf(counts: Array, n_rows: int) -> tuple[Array, float]:
    """Return the idf, and its square for an n-gram in no row, in units of a typical entry's."""
    idf = inverse_document_frequency(np.append(counts, np.float32(0)), n_rows)
    idf /= math.sqrt((counts * np.square(idf[:-1])).sum(dtype=np.float64) / max(counts.sum(dtype=np.float64), 1)) or 1
    idf[np.append(counts == 0, True)] *= UNKNOWN_IDF
    return idf[:-1], float(idf[-1]) ** 2
