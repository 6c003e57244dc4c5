"""Labelled text in memory, in an order that does not depend on the file's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.sampling import linked_groups, numbered, strata_of, stratified_folds
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.text.labels import Classes, training_classes
from nbsvm_cli.text.repeats import Signatures, families, signatures
from nbsvm_cli.weighting.ratios import one_class_only


class Corpus(NamedTuple):
    """labels[i] are the positions in `classes` of row i's labels, and origins[i] is its number in the input.

    The rows are in the order of their `keys`, the hashes of their tokens. A family is a text with its copies and
    near-copies. A group is the families that --group links, and it stays in one fold.
    """

    name: str
    classes: Classes
    multi: bool
    texts: list[str]
    labels: list[tuple[int, ...]]
    labellings: Array  # a number for each distinct tuple of labels
    origins: Array
    keys: Array
    weights: Array
    families: Array
    groups: Array

    def take(self, rows: Array) -> "Corpus":
        texts, labels = (
            np.fromiter(items, object, len(items)).take(rows).tolist() for items in (self.texts, self.labels)
        )
        arrays = (
            array[rows]
            for array in (self.labellings, self.origins, self.keys, self.weights, self.families, self.groups)
        )
        return Corpus(self.name, self.classes, self.multi, texts, labels, *arrays)

    def strata(self, rows: Array) -> Array:
        """Number these rows by their label, or the rarest of several."""
        if not self.multi:
            return numbered(self.labellings[rows])[1]
        row_labels = [self.labels[row] for row in rows.tolist()]
        support = Counter(label for labels in row_labels for label in labels)
        return strata_of([min(labels, key=support.__getitem__, default=-1) for labels in row_labels])

    def folds(self, rows: Array, count: int, seed: int) -> Array:
        """Return the fold of each of these rows."""
        return stratified_folds(self.strata(rows), count, seed, self.groups[rows])

    def checksum(self) -> str:
        """Return a hash of the rows' tokens, labels and weights."""
        from hashlib import sha256

        digest = sha256(repr((self.classes.names, list(dict.fromkeys(self.labels)))).encode(errors="replace"))
        for array in (self.keys, numbered(self.labellings)[1], self.weights):
            digest.update(array.data)
        return digest.hexdigest()[:16]


def read_corpus(data: TextInput, recipe: Recipe, places: list[str] | None = None) -> Corpus:
    """Read all rows. `places` gets each row's id, or where it stands, in the input's order."""

    def noted(batch: Documents) -> Documents:
        if places is not None:
            places.extend(places_of(batch, data))
        return batch

    hashed = data.map(lambda batch: (batch, signatures(batch.texts, recipe.tokens)))
    return corpus_of(data.name, ((noted(batch), signed) for batch, signed in hashed), data.options, recipe)


def places_of(batch: Documents, data: TextInput) -> list[str]:
    """Return each row's id, or where it stands."""
    prefix = f"{batch.name}:" if batch.name != data.name else ""
    return batch.ids or [f"{prefix}{line}" for line in batch.lines]


def corpus_of(
    name: str, batches: Iterable[tuple[Documents, Signatures]], options: TextOptions, recipe: Recipe
) -> Corpus:
    """Join batches, each with its texts' signatures."""
    texts: list[str] = []
    written: list[tuple[str, ...] | None] = []
    weights: list[float] = []
    groups: list[str] = []
    signature_parts = []
    for batch, signed in batches:
        texts += batch.texts
        written += batch.labels
        weights += batch.weights or ()
        groups += batch.groups or ()
        signature_parts.append(signed)
    counts = Counter(written)
    classes, multi = training_classes(name, counts, options)
    if len(classes) < (1 if () in counts else 2):
        raise one_class_only(name, quote("".join(classes.names)))
    if weights and not any(weights):
        raise InputError(name, None, "every row has the weight 0, so there is nothing to learn from.")
    positions = {labels: _positions(classes, labels or ()) for labels in counts}
    labels, rows = list(map(positions.__getitem__, written)), np.arange(len(texts))
    if weights and not multi and len(set(compress(labels, weights))) < 2:
        raise InputError(name, None, "only one class has rows whose weight is above 0. Training needs two.")
    row_weights = np.array(weights, np.float64) if weights else np.ones(len(texts))
    signed = Signatures.stack(signature_parts)
    corpus = Corpus(name, classes, multi, texts, labels, strata_of(labels), rows, signed.keys, row_weights, rows, rows)
    corpus = corpus.take(_order(corpus, groups))
    family_of = (
        rows
        if recipe.split_repeats
        else families(Signatures(corpus.keys, signed.sketches[corpus.origins]), corpus.strata(rows))
    )
    links = [family_of]
    if groups:  # a row with an empty cell is in no group
        links.append(strata_of([groups[row] or row for row in corpus.origins.tolist()]))
    if repeats := len(texts) - np.count_nonzero(np.bincount(family_of)):
        progress.warn(
            f"{name}: {repeats:,} of {len(texts):,} rows repeat a text, exactly or nearly. "
            "Each text counts once in training, and its copies are held out together."
        )
    return corpus._replace(families=family_of, groups=linked_groups(*links) if groups else family_of)


def _order(corpus: Corpus, groups: Sequence[str]) -> Array:
    """Return the rows by their keys, and rows with equal keys by their labels, text, weight and group."""
    order = np.argsort(corpus.keys)
    keys = corpus.keys[order]
    is_repeat = keys[1:] == keys[:-1]
    tied = np.flatnonzero(np.append(is_repeat, False) | np.append(False, is_repeat))

    def details(row: int) -> tuple[object, ...]:
        text = " ".join(corpus.texts[row].split())
        return corpus.keys[row], corpus.labels[row], text, corpus.weights[row], groups[row] if groups else ""

    order[tied] = sorted(order[tied].tolist(), key=details)
    return order


def _positions(classes: Classes, labels: Sequence[str]) -> tuple[int, ...]:
    return tuple(sorted({position for position in map(classes.position, labels) if position is not None}))
