"""A trained member that reads n-grams."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import starmap
from operator import iadd
from typing import Any

import numpy as np

from nbsvm_cli.classifier.features.member import Batch, Contribution, Json, Stored
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.weights import ClassWeights, Weights, strongest_entries
from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.container import checked, nested, within
from nbsvm_cli.text.index import NgramIndex, NgramNames
from nbsvm_cli.text.ngrams import CHARACTER_KIND, Ngrams, Scan, display_name
from nbsvm_cli.weighting.options import NORMS
from nbsvm_cli.weighting.tfidf import term_weights

# Two more norms. A row's length is that of its tf-idf, and its values are its term weights, or under "idf" all 1.
TFIDF, IDF_NORMS = "tfidf", ("tfidf", "idf")


class Weighting:
    """How a row of n-grams is valued, and divided by its length.

    `norm` is one of NORMS or IDF_NORMS. Each unknown n-gram adds `unknown` times its squared value to the row's squared
    length. Otherwise one known token would decide a whole foreign text. `squares` holds the idf for IDF_NORMS, and each
    class's squared ratios for "after".
    """

    def __init__(self, norm: str, unknown: float, n_features: int, squares: Weights | None = None) -> None:
        self.norm, self.unknown, self.n_features, self.squares = norm, unknown, n_features, squares

    @cached_property
    def idf(self) -> Array:
        assert self.squares is not None
        return self.squares.table.floats()[:, 0]

    @cached_property
    def _known_squares(self) -> Array:
        if self.norm in IDF_NORMS:
            return np.square(self.idf)
        return np.full(self.n_features, self.norm == "before", np.float32)

    def rows(self, scan: Scan, numbers: Array) -> Rows:
        return Rows(scan.indptr, numbers, term_weights(scan.counts.astype(np.float32)) if self.norm == TFIDF else None)

    def factors(self, rows: Rows, class_squares: Callable[[Weights], Array]) -> Array:
        """Return (n_rows, 1), or under the norm "after" a column for each of class_squares(self.squares)."""
        if self.norm == "none":
            return np.ones((len(rows), 1))
        if self.norm == "before" and self.unknown == 1:
            return inverse_root(rows.sizes)[:, None]
        lengths = rows.square_sums(self._known_squares, self.unknown)[:, None]
        if self.norm == "after" and self.squares is not None:
            lengths = lengths + class_squares(self.squares)
        return inverse_root(lengths)

    def to_stored(self) -> Stored:
        arrays = {} if self.squares is None else nested("squares", self.squares.to_stored())
        return {"norm": self.norm, "unknown": self.unknown}, arrays

    @classmethod
    def from_stored(cls, meta: Any, arrays: Mapping[str, Array], n_features: int, n_columns: int) -> "Weighting":
        norm, unknown, squares = meta["norm"], float(meta["unknown"]), None
        if norm not in (*NORMS, *IDF_NORMS) or not 0 <= unknown < 1e30:
            raise ValueError("the rows' norm is unknown")
        if norm == "after":
            squares = Weights.from_stored(within("squares", arrays), n_features, n_columns)
        elif norm in IDF_NORMS:
            squares = Weights(Table.from_stored(within("squares.by_feature", arrays), n_features, 1))
            checked(squares.table.floats(), np.float32, n_features, 1)
        return cls(norm, unknown, n_features, squares)


class NgramMember:
    """The sum of some linear models over one index of n-grams. Those that weight rows alike share a table."""

    def __init__(
        self,
        kinds: Sequence[str],
        ngrams: Ngrams,
        index: NgramIndex,
        names: NgramNames | None,
        tables: Sequence[tuple[Weighting, Weights]],
    ) -> None:
        self.kind, self.kinds = kinds[0], kinds
        self.ngrams, self.index, self.names, self.tables = ngrams, index, names, tables

    def scores(self, batch: Batch) -> Array:
        scan = batch.scan(self.ngrams, counts=any(weighting.norm == TFIDF for weighting, _ in self.tables))
        numbers = self.index.find(scan.keys)

        def table_scores(weighting: Weighting, weights: Weights) -> Array:
            rows = weighting.rows(scan, numbers)
            scores = weights.scores(rows, batch.candidates)
            scores *= weighting.factors(rows, lambda squares: squares.scores(rows, batch.candidates))
            return scores

        return reduce(iadd, starmap(table_scores, self.tables))

    def contributions(self, text: str, column: int) -> Iterator[Contribution]:
        scan = self.ngrams.scan([text])
        numbers, values = self.index.find(scan.keys), np.zeros(len(scan.keys))
        for weighting, weights in self.tables:
            row = weighting.rows(scan, numbers)
            factor = weighting.factors(row, lambda squares: squares.of(numbers, column).sum())[0, 0]
            values += weights.of(numbers, column) * factor * (1 if row.values is None else row.values)
        spaced = scan.text.tobytes()
        for (start, end, kind), value in zip(scan.spans.tolist(), values.tolist(), strict=True):
            pattern = spaced[start - 1 : end + 1] if kind < CHARACTER_KIND else spaced[start:end]
            yield Contribution(display_name(spaced[start:end].decode(), kind), value, pattern)

    def strongest(self, top: int, sign: int) -> Iterator[list[tuple[str, float]]]:
        if self.names is None:
            raise NbsvmError(
                "--max-size dropped this model's n-gram names. Give `explain` a text, whose n-grams it can name."
            )
        tables = [ClassWeights(weights.stored_entries(), len(self.index)).times(sign) for _, weights in self.tables]
        best = list(strongest_entries(ClassWeights.total(tables).rows, top))
        names = iter(self.names.at(np.array([number for numbers, _ in best for number in numbers], np.int64)))
        return ([(next(names), value) for value in values] for _, values in best)

    def describe(self) -> dict[str, Json]:
        chars = self.ngrams.chars and ":".join(map(str, self.ngrams.chars))
        n_weights = sum(weights.table.values.size for _, weights in self.tables)
        return {
            "kind": "+".join(self.kinds),
            "tokens": self.ngrams.tokens,
            "ngrams": self.ngrams.words,
            "chars": chars,
            **({"head": self.ngrams.head} if self.ngrams.head else {}),
            "features": len(self.index),
            "weights": n_weights,
        }

    def to_stored(self) -> Stored:
        arrays, weightings = self.index.to_stored(), []
        for number, (weighting, weights) in enumerate(self.tables):
            meta, table = weighting.to_stored()
            weightings.append(meta)
            arrays |= nested(f"table{number}", table | nested("weights", weights.to_stored()))
        if self.names is not None:
            arrays["names"] = self.names.packed
        return {"kinds": self.kinds, "ngrams": self.ngrams, "tables": weightings}, arrays

    @classmethod
    def load(cls, kind: str, meta: Any, arrays: Mapping[str, Array], n_columns: int) -> "NgramMember":
        index, tables = NgramIndex.from_stored(arrays), []
        for number, settings in enumerate(meta["tables"]):
            table = within(f"table{number}", arrays)
            weighting = Weighting.from_stored(settings, table, len(index), n_columns)
            tables.append((weighting, Weights.from_stored(within("weights", table), len(index), n_columns)))
        if not tables:
            raise ValueError("a member has no weights")
        names = NgramNames(len(index), packed=checked(arrays["names"], np.uint8, None)) if "names" in arrays else None
        return cls([kind, *map(str, meta["kinds"][1:])], Ngrams.from_stored(meta["ngrams"]), index, names, tables)
