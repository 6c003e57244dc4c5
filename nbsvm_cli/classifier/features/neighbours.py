"""How near a unit vector is to each class's nearest example."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from nbsvm_cli.classifier.shortlists.candidates import Candidates
from nbsvm_cli.core.rows import Array, Rows, pointers
from nbsvm_cli.formats.container import checked

MOST_EXAMPLES = 20_000  # comparing a text with these takes a fifth of the time of encoding it
USUAL_QUANTILE, USUAL_SAMPLE = 0.2, 1000
GAP_SCALE = 5.0  # brings cosines to about the spread of an SVM's scores
# Queries and examples are whole numbers whose products' sums stay under 2 ** 24. float32 adds those exactly, so a
# cosine is the same in whatever order BLAS works, which changes with the number of rows.
QUERY_STEPS, EXAMPLE_STEPS = 1024, 127
MOST_COSINES = 1 << 22


class Neighbours:
    """Class c's examples are codes[indptr[c]:indptr[c + 1]], each times its scale.

    A text whose nearest example has a cosine under `usual` is unfamiliar. With 0, none is.
    """

    def __init__(self, codes: Array, scales: Array, indptr: Array, usual: float) -> None:
        self.codes, self.scales, self.indptr, self.usual = codes, scales, indptr, usual

    @classmethod
    def of(cls, vectors: Array, by_class: Rows, *, shrink_unfamiliar: bool) -> "Neighbours":
        """Keep the vectors that each class lists; of too many, the first few of each class."""
        places = np.arange(len(by_class.indices)) - by_class.indptr[by_class.owners]
        most_per_class = max(int(np.searchsorted(np.bincount(places).cumsum(), MOST_EXAMPLES, side="right")), 2)
        examples = vectors[by_class.indices[places < most_per_class]]
        scales = np.abs(examples).max(axis=1) / EXAMPLE_STEPS + np.float32(1e-30)
        codes = np.rint(examples / scales[:, None]).astype(np.int8)
        neighbours = cls(codes, scales, pointers(np.minimum(by_class.sizes, most_per_class)), 0.0)
        if shrink_unfamiliar and len(examples) > 1:
            sample = np.arange(0, len(examples), len(examples) // USUAL_SAMPLE + 1)
            neighbours.usual = max(float(np.quantile(neighbours._nearest_others(sample), USUAL_QUANTILE)), 0.0)
        return neighbours

    @cached_property
    def _floats(self) -> Array:
        return self.codes.astype(np.float32)

    def _cosines(self, vectors: Array) -> Array:
        cosines = np.rint(vectors * QUERY_STEPS) @ self._floats.T
        cosines *= self.scales / QUERY_STEPS
        return cosines

    def _chunks(self, n_rows: int) -> list[slice]:
        size = MOST_COSINES // max(len(self.codes), len(self.indptr)) + 1
        return [slice(start, start + size) for start in range(0, n_rows or 1, size)]

    def _nearest_others(self, examples: Array) -> Array:
        nearest = []
        for queries in (examples[chunk] for chunk in self._chunks(len(examples))):
            cosines = self._cosines(self.codes[queries] * self.scales[queries, None])
            cosines[np.arange(len(queries)), queries] = -1
            nearest.append(cosines.max(axis=1))
        return np.concatenate(nearest)

    def compare(self, vectors: Array, candidates: Candidates, n_columns: int) -> tuple[Array, Array]:
        """Return (gaps, familiarity), as (n_rows, n_candidates) and (n_rows, 1).

        A gap is how far a class's nearest example lies behind the nearest of all; for two classes in one column, how
        far the second's lies ahead of the first's. Familiarity falls from 1 to 0 with the cosine of the nearest of all.
        """
        gaps, best, filled = [], [], np.flatnonzero(np.diff(self.indptr))
        for chunk in self._chunks(len(vectors)):
            cosines = self._cosines(vectors[chunk])
            nearest = np.zeros((len(cosines), len(self.indptr) - 1), np.float32)
            nearest[:, filled] = np.maximum.reduceat(cosines, self.indptr[filled], axis=1)
            best.append(nearest.max(axis=1, keepdims=True))
            behind = nearest[:, 1:] - nearest[:, :1] if n_columns < nearest.shape[1] else nearest - best[-1]
            gaps.append(candidates.take(np.arange(len(vectors))[chunk]).pick(behind))
        familiarity = np.clip(np.concatenate(best) / self.usual, 0, 1) if self.usual else np.ones((len(vectors), 1))
        return GAP_SCALE * np.concatenate(gaps), familiarity

    def to_stored(self) -> dict[str, Array]:
        return {"codes": self.codes, "scales": self.scales, "indptr": self.indptr, "usual": np.array([self.usual])}

    @classmethod
    def from_stored(cls, arrays: Mapping[str, Array], n_dimensions: int, n_columns: int) -> "Neighbours":
        codes, indptr = checked(arrays["codes"], np.int8, None, n_dimensions), checked(arrays["indptr"], np.int64, None)
        fits = len(indptr) - 1 == n_columns or (len(indptr) - 1, n_columns) == (2, 1)
        if not fits or indptr[0] != 0 or indptr[-1] != len(codes) or (indptr[1:] < indptr[:-1]).any():
            raise ValueError("the examples do not match the classes")
        usual = float(checked(arrays["usual"], np.float64, 1)[0])
        return cls(codes, checked(arrays["scales"], np.float32, len(codes)), indptr, usual)
