"""The trained members of a classifier. Each turns a batch of texts into scores."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.rows import Array, Rows
from nbsvm_cli.formats.container import checked, nested, within
from nbsvm_cli.weighting.ratios import NORMS, row_factors
from nbsvm_cli.weighting.tfidf import term_weights, unit_factors

_INT8_RANGE = 127


def scdv_features() -> Any:
    """Return SCDV's feature class, which this package knows only by name."""
    return import_module("scdv_cli.features").ScdvFeatures


class NgramPart(NamedTuple):
    """N-gram i adds effects[column_of[i]] to the scores, times its term weight for tf-idf, before the row's norm.

    `norm` is one of NORMS, or "tfidf". `squares` holds idf ** 2 for "tfidf", and r ** 2 for "after". `column_of` ends
    with an extra -1, which an unknown n-gram's number of -1 selects.
    """

    norm: str
    column_of: Array
    effects: Array
    squares: Array | None

    def rows(self, counts: Rows) -> tuple[Rows, Array]:
        """Return the rows that multiply `effects`, and the factors of their norm."""
        if self.norm != "tfidf":
            rows = counts.with_values(None).mapped(self.column_of)
            return rows, row_factors(self.norm, rows, self.squares)
        rows = counts.mapped(self.column_of)
        assert rows.values is not None and self.squares is not None
        rows = rows.with_values(term_weights(rows.values))
        return rows, unit_factors(rows, self.squares)

    def scores(self, counts: Rows) -> Array:
        rows, factors = self.rows(counts)
        return rows.dot(self.effects) * factors

    def contributions(self, counts: Rows, column: int) -> Array:
        """Return what each entry of a single row adds to the score of a column."""
        factors, columns = self.rows(counts)[1][0], self.column_of.take(counts.indices)
        effects = np.where(columns >= 0, self.effects[columns, column], 0.0) * factors[min(column, len(factors) - 1)]
        assert counts.values is not None
        return effects * term_weights(counts.values) if self.norm == "tfidf" else effects

    def to_stored(self, *, compact: bool) -> tuple[dict[str, Any], dict[str, Array]]:
        arrays = {"column_of": self.column_of} | ({} if self.squares is None else {"squares": self.squares})
        if not compact or self.effects.shape[1] < 2:
            return {"norm": self.norm}, arrays | {"effects": self.effects}
        steps = np.abs(self.effects).max(axis=1, keepdims=True) / _INT8_RANGE
        codes = np.rint(self.effects / (steps + (steps == 0))).astype(np.int8)
        return {"norm": self.norm}, arrays | {"codes": codes, "steps": steps}

    @classmethod
    def from_stored(
        cls, meta: Mapping[str, Any], arrays: Mapping[str, Array], n_ngrams: int, width: int
    ) -> "NgramPart":
        norm = meta["norm"]
        effects = arrays["codes"] * arrays["steps"] if "codes" in arrays else arrays["effects"]
        column_of = checked(arrays["column_of"], np.int32, n_ngrams + 1)
        within_effects = column_of[-1] == column_of.min() == -1 and column_of.max(initial=0) < len(effects)
        if norm not in (*NORMS, "tfidf") or not within_effects:
            raise ValueError("a part's columns do not match its weights")
        squares = None
        if norm in ("after", "tfidf"):
            squares = checked(arrays["squares"], np.float32, len(effects), width if norm == "after" else 1)
        return cls(norm, column_of, checked(effects, np.float32, None, width), squares)


class ScdvPart(NamedTuple):
    features: Any
    effects: Array

    def scores(self, texts: Sequence[str]) -> Array:
        rows: Rows = self.features.transform(texts)
        return rows.dot(self.effects)

    def to_stored(self, *, compact: bool) -> tuple[dict[str, Any], dict[str, Array]]:
        meta, arrays = self.features.to_stored()
        return {"scdv": meta}, nested("scdv", arrays) | {"effects": self.effects}

    @classmethod
    def from_stored(cls, meta: Mapping[str, Any], arrays: Mapping[str, Array], width: int) -> "ScdvPart":
        features = scdv_features().from_stored(meta["scdv"], within("scdv", arrays))
        return cls(features, checked(arrays["effects"], np.float32, features.n_features, width))
