"""Feature importances: the weights of a liblinear model or a classifier, or `index TAB importance` lines."""

import re

import numpy as np

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.container import is_container
from nbsvm_cli.formats.fields import read_table
from nbsvm_cli.formats.files import Buffered, name_of, read_blocks, read_whole
from nbsvm_cli.formats.liblinear_model import read_model
from scdv_cli.loading import load
from scdv_cli.model import Model


def read_importances(path: str, model: Model, *, zero_based: bool = False) -> Array:
    """Return the size of each feature's importance, summed over classes. A feature left out has none."""
    source, n_features = read_whole(path), model.composer.n_features
    if is_container(source):
        return _of_classifier(source, model)
    if not re.match(rb"(?:\xef\xbb\xbf)?\s*solver_type", source.content):
        return _read_lines(source, n_features, zero_based)
    weights = read_model(source).feature_weights
    if len(weights) > n_features:
        cause = f"it has {len(weights):,} features, and the SCDV model {n_features:,}. Was it trained on other vectors?"
        raise InputError(name_of(path), None, cause)
    return np.pad(np.abs(weights).sum(axis=1), (0, n_features - len(weights)))


def _of_classifier(source: Buffered, model: Model) -> Array:
    loaded = load(source)
    if loaded.weights is None or not _are_equal(loaded.model, model):
        raise InputError(name_of(source), None, "it has no weights for this SCDV model. Give a model trained on it.")
    entries = loaded.weights.stored_entries()
    return np.bincount(entries.indices, np.abs(np.asarray(entries.values)), model.composer.n_features)


def _are_equal(one: Model, other: Model) -> bool:
    (settings, arrays), (other_settings, other_arrays) = one.to_stored(), other.to_stored()
    return settings == other_settings and all(np.array_equal(arrays[name], other_arrays[name]) for name in arrays)


def _read_lines(source: Buffered, n_features: int, zero_based: bool) -> Array:
    name, first = name_of(source), 0 if zero_based else 1
    by_feature: dict[int, float] = {}
    for numbers, lines in read_table(name, read_blocks(source), 2, 1):
        for (index, importance), line in zip(numbers.tolist(), lines.tolist(), strict=True):
            if index == 0 and not zero_based:
                if importance == 0:  # LightGBM and XGBoost give a one-based file an empty column 0
                    continue
                raise InputError(name, line, "feature index 0, but indices start at 1. Pass --zero-based.")
            if not index.is_integer() or not first <= index < n_features + first:
                cause = f"feature index {index:.15g} is not one of the model's, {first} to {n_features + first - 1}."
                raise InputError(name, line, cause)
            if int(index) - first in by_feature:
                raise InputError(name, line, f"duplicate feature index {int(index)}. Give each index once.")
            by_feature[int(index) - first] = abs(importance)
    if not by_feature:
        raise InputError(name, None, "no importances. Give `index TAB importance` lines, or a liblinear model.")
    importances = np.zeros(n_features)
    importances[list(by_feature)] = list(by_feature.values())
    return importances
