"""Labelled text in memory, in an order that does not depend on the file's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.sampling import linked_groups, strata_of, stratified_folds
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.text.labels import Classes, training_classes
from nbsvm_cli.text.repeats import fingerprints
from nbsvm_cli.weighting.ratios import one_class_only


class Corpus(NamedTuple):
    """labels[i] are the positions in `classes` of row i's labels, and origins[i] is its number in the input.

    The rows are in the order of their `keys`, the hashes of their tokens. Rows of one group stay in one fold.
    """

    name: str
    classes: Classes
    multi: bool
    texts: list[str]
    labels: list[tuple[int, ...]]
    origins: Array
    keys: Array
    weights: Array
    groups: Array

    def take(self, rows: Array) -> "Corpus":
        texts, labels = (
            np.fromiter(items, object, len(items)).take(rows).tolist() for items in (self.texts, self.labels)
        )
        arrays = (array[rows] for array in (self.origins, self.keys, self.weights, self.groups))
        return Corpus(self.name, self.classes, self.multi, texts, labels, *arrays)

    def folds(self, count: int, seed: int) -> Array:
        """Return each row's fold. A row with several labels is placed by its rarest."""
        if not self.multi:
            return stratified_folds(strata_of(self.labels), count, seed, self.groups)
        support = Counter(label for labels in self.labels for label in labels)
        rarest = [min(labels, key=support.__getitem__, default=-1) for labels in self.labels]
        return stratified_folds(strata_of(rarest), count, seed, self.groups)

    def without_repeats(self) -> "Corpus":
        """Deduplicate (text, labels) pairs, and split the text's weight by their frequency."""
        is_new_text = np.append(True, self.keys[1:] != self.keys[:-1])
        if is_new_text.all():
            return self
        firsts = np.flatnonzero(is_new_text | np.append(True, np.diff(strata_of(self.labels)) != 0))
        text_of = np.cumsum(is_new_text) - 1
        weights = np.add.reduceat(self.weights, firsts) / np.bincount(text_of)[text_of[firsts]]
        return self.take(firsts)._replace(weights=weights)

    def checksum(self) -> str:
        """Return a hash of the rows' tokens, labels and weights."""
        from hashlib import sha256

        digest = sha256(repr((self.classes.names, list(dict.fromkeys(self.labels)))).encode(errors="replace"))
        for array in (self.keys, strata_of(self.labels), self.weights):
            digest.update(array.data)
        return digest.hexdigest()[:16]


def read_corpus(data: TextInput, recipe: Recipe, places: list[str] | None = None) -> Corpus:
    """Read all rows. `places` gets each row's id, or where it stands, in the input's order."""

    def noted(batch: Documents) -> Documents:
        if places is not None:
            places.extend(places_of(batch, data))
        return batch

    hashed = data.map(lambda batch: (batch, fingerprints(batch.texts, recipe.tokens)))
    return corpus_of(data.name, ((noted(batch), keys) for batch, keys in hashed), data.options, recipe)


def places_of(batch: Documents, data: TextInput) -> list[str]:
    """Return each row's id, or where it stands."""
    prefix = f"{batch.name}:" if batch.name != data.name else ""
    return batch.ids or [f"{prefix}{line}" for line in batch.lines]


def corpus_of(name: str, batches: Iterable[tuple[Documents, Array]], options: TextOptions, recipe: Recipe) -> Corpus:
    """Join batches, each with its texts' fingerprints."""
    texts: list[str] = []
    written: list[tuple[str, ...] | None] = []
    weights: list[float] = []
    groups: list[str] = []
    key_parts = []
    for batch, keys in batches:
        texts += batch.texts
        written += batch.labels
        weights += batch.weights or ()
        groups += batch.groups or ()
        key_parts.append(keys)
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
    corpus = Corpus(name, classes, multi, texts, labels, rows, np.concatenate(key_parts), row_weights, rows)
    corpus = corpus.take(_order(corpus, groups))
    links = [rows if recipe.split_repeats else corpus.keys]
    if groups:  # a row with an empty cell is in no group
        links.append(strata_of([groups[row] or row for row in corpus.origins.tolist()]))
    if not recipe.split_repeats and (repeats := np.count_nonzero(corpus.keys[1:] == corpus.keys[:-1])):
        progress.warn(f"{name}: {repeats:,} of {len(texts):,} rows repeat a text. Each text counts once, in one fold.")
    return corpus._replace(groups=linked_groups(*links))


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
