"""Turning a version 1 classifier, as it is read, into what version 2 stores."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nbsvm_cli.classifier.features.member import Stored
from nbsvm_cli.classifier.features.ngram_member import TFIDF, NgramMember, Weighting
from nbsvm_cli.classifier.tables import Table
from nbsvm_cli.classifier.weights import Weights
from nbsvm_cli.core.rows import Array
from nbsvm_cli.formats.container import checked, nested, within
from nbsvm_cli.text.index import NgramIndex, NgramNames
from nbsvm_cli.text.vocabulary import Vocabulary, names_at


def migrated(meta: Mapping[str, Any], arrays: Mapping[str, Array]) -> tuple[dict[str, Any], dict[str, Array]]:
    parts, new_arrays = [], {"bias": arrays["bias"]}
    for number, settings in enumerate(meta["parts"]):
        part_arrays = within(f"part{number}", arrays)
        if "vocabulary" in meta:
            vocabulary = Vocabulary.from_stored(
                {"ngrams": [*meta["vocabulary"]["ngrams"], None]}, within("vocabulary", arrays)
            )
            kind = "tfidf" if settings["norm"] == TFIDF else "nb"
            settings, part_arrays = _ngram_part(vocabulary, kind, settings["norm"], part_arrays)
        else:
            kind, settings = "scdv", settings["scdv"]
            part_arrays = nested("features", within("scdv", part_arrays)) | nested(
                "weights", _dense(part_arrays["effects"]).to_stored()
            )
        parts.append({"kind": kind, "settings": settings})
        new_arrays |= nested(f"part{number}", part_arrays)
    rule = {"threshold": meta["threshold"], "allows_none": False}
    calibration = [1.0, *meta["curve"]]
    notes = meta["notes"]
    reading = {"text": notes["text_columns"], "label": notes["label_column"], "label_sep": notes["label_sep"]}
    reading = {name: value for name, value in reading.items() if value}
    return {
        "classes": meta["classes"],
        "rule": rule,
        "calibration": calibration,
        "metadata": {"options": notes["options"], "reading": reading, "version": notes["version"]},
        "parts": parts,
    }, new_arrays


def _dense(table: Array) -> Weights:
    return Weights(Table.dense(checked(table, np.float32, None, None)))


def _ngram_part(vocabulary: Vocabulary, kind: str, norm: str, arrays: Mapping[str, Array]) -> Stored:
    """A part had a row of weights for each of its columns, and a column or -1 for each of the vocabulary's n-grams.

    Unknown n-grams did not count in a row's length.
    """
    column_of = checked(arrays["column_of"], np.int32, len(vocabulary) + 1)
    keys, numbers = vocabulary.table.items()
    order = np.argsort(keys)
    order = order[column_of[numbers[order]] >= 0]
    keys, numbers = keys[order], numbers[order]
    columns = column_of[numbers]
    weights = arrays["codes"] * arrays["steps"] if "codes" in arrays else arrays["effects"]
    squares = None
    if "squares" in arrays:
        squares = _dense(
            (np.sqrt(np.abs(arrays["squares"])) if norm == TFIDF else arrays["squares"]).take(columns, axis=0)
        )
    names = NgramNames.of(vocabulary.kinds[numbers], names_at(vocabulary.name_text, len(vocabulary), numbers))
    tables = [(Weighting(norm, 0.0, len(keys), squares), _dense(weights.take(columns, axis=0)))]
    return NgramMember([kind], vocabulary.ngrams, NgramIndex.of(keys), names, tables).to_stored()
