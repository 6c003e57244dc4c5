"""The rows of an svmlight file that are nearest to some queries, by cosine."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array, Rows, inverse_root
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.svmlight import Block, SvmlightInput
from nbsvm_cli.text.labels import Classes
from scdv_cli.chunks import slices
from scdv_cli.composer import Composer
from scdv_cli.model import Model
from scdv_cli.provenance import check_sums, check_values

_DENSE_VALUES = 1 << 21


class Matches(NamedTuple):
    """Each array is (queries, matches), the best match first. Rows count from 0."""

    similarities: Array
    rows: Array
    labels: Array

    def best(self, top: int) -> "Matches":
        """Keep each query's `top` best. Among equals the earlier stays first."""
        order = np.argsort(-self.similarities, axis=1, kind="stable")[:, :top]
        return Matches(*(np.take_along_axis(array, order, axis=1) for array in self))


def search_table(model: Model, classes: Classes, queries: TextInput, data: SvmlightInput, top: int) -> Iterator[str]:
    """Yield a header, then a line for each of each query's nearest rows."""
    texts: list[str] = []
    names: list[str] = []
    for batch in queries.batches():
        numbers = range(len(texts) + 1, len(texts) + len(batch.texts) + 1)
        names += [" ".join(name.split()) for name in batch.ids] if batch.ids else map(str, numbers)
        texts += batch.texts
    vectors = _query_vectors(model, texts)
    matches, answerable = _nearest(model.composer, vectors, data, top), vectors.any(axis=1)
    if len(unknown := np.flatnonzero(~answerable)):
        cause = f"query {names[unknown[0]]} has no known word, and so no matches"
        progress.warn(f"{queries.name}: {cause} ({len(unknown)} in all).")
    yield "query\trank\trow\tsimilarity\tlabel"
    for query in np.flatnonzero(answerable):
        for rank, (similarity, row, label) in enumerate(zip(*(a[query].tolist() for a in matches), strict=True), 1):
            name = classes.name_of(int(label)) if label.is_integer() else None
            yield f"{names[query]}\t{rank}\t{row + 1}\t{similarity:.5f}\t{name or format(label, '.15g')}"


def _query_vectors(model: Model, texts: Sequence[str]) -> Array:
    """Return (queries, n_features) at unit length. A query without a known word is all zero."""
    vectors = np.empty((len(texts), model.composer.n_features), np.float32)
    for chunk in slices(len(texts), model.composer.chunk_rows):
        rows = model.transform(texts[chunk])
        vectors[chunk] = _unit_rows(rows, slice(0, len(rows)), vectors.shape[1])
    return vectors


def _nearest(composer: Composer, queries: Array, data: SvmlightInput, top: int) -> Matches:
    """Return each query's nearest rows, from one pass over the data."""
    n_features = composer.n_features

    def search(block: Block) -> tuple[Matches, Block]:
        check_values(composer, block)
        rows = block.rows
        chunks = slices(len(rows), max(1, _DENSE_VALUES // n_features))
        cosines = np.hstack([queries @ _unit_rows(rows, chunk, n_features).T for chunk in chunks])
        # Rounded as printed, so that equal rows tie however the product was summed.
        columns = np.broadcast_arrays(cosines.round(5), np.arange(len(rows)), block.labels)
        return Matches(*columns).best(top), block

    best, seen = Matches(*(np.empty((len(queries), 0), kind) for kind in (np.float32, np.int64, np.float64))), 0
    summed = False
    for matches, block in data.map(search):
        if not summed and len(block.rows.indices):
            check_sums(composer, block)
            summed = True
        best = Matches(*map(np.hstack, zip(best, matches._replace(rows=matches.rows + seen), strict=True))).best(top)
        seen += len(block.rows)
    return best


def _unit_rows(rows: Rows, chunk: slice, n_features: int) -> Array:
    entries, sizes = slice(rows.indptr[chunk.start], rows.indptr[chunk.stop]), rows.sizes[chunk]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    values = np.ones(len(owners)) if rows.values is None else rows.values[entries]
    dense = np.zeros((len(sizes), n_features), np.float32)
    dense[owners, rows.indices[entries]] = values * inverse_root(np.bincount(owners, values**2, len(sizes)))[owners]
    return dense
