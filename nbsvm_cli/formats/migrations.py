"""Bringing a stored file up to the newest version as it is read, so that loaders know only that version."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from nbsvm_cli.core.rows import Array

Meta = dict[str, Any]
Arrays = dict[str, Array]
Migration = Callable[[Meta, Arrays], tuple[Meta, Arrays]]


def migrated(kind: str, version: int, meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    """Apply the steps of every version after the file's."""
    for new_version, kinds, migrate in MIGRATIONS:
        if new_version > version and kind in kinds:
            meta, arrays = migrate(meta, arrays)
    return meta, arrays


def _name_the_label_matching(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    return meta | {"classes": {"names": meta["classes"], "matching": "version 1"}}, arrays


def _index_each_member(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    """This step builds n-gram indices and tables of weights, so it stands beside them."""
    migrate: Migration = import_module("nbsvm_cli.classifier.version1").migrated
    return migrate(meta, arrays)


def _keep_the_letter_rules(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    """Version 3 reads İ as i and drops the tatweel. Older tokens and labels were made without those rules."""
    older = {"word": "word of version 2", "ja": "ja of version 2", "space": "space"}
    members = [part["settings"] for part in meta.get("parts", ())]
    for settings in (meta, meta.get("shortlist") or {}, *members):
        if "tokens" in settings:  # SCDV
            settings["tokens"] = older[settings["tokens"]]
        if "ngrams" in settings:
            mode, *lengths = settings["ngrams"]
            settings["ngrams"] = [older[mode], *lengths]
    if meta["classes"]["matching"] == "loose":
        meta["classes"]["matching"] = "version 2"
    return meta, arrays


def _read_whole_texts(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    """From version 3, n-grams may come from the head of a text alone."""
    for settings in (meta, meta.get("shortlist") or {}, *(part["settings"] for part in meta.get("parts", ()))):
        if "ngrams" in settings:
            settings["ngrams"] = [*settings["ngrams"][:3], None]
    return meta, arrays


def _slope_for_each_class(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    for prefix, settings in (("", meta), ("cascade.", meta.get("cascade"))):
        if settings:
            slope, *settings["curve"] = settings.pop("calibration")
            arrays[f"{prefix}slopes"] = np.full(len(arrays[f"{prefix}bias"]), float(slope))
    return meta, arrays


def _pin_no_class(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    if "shortlist" in meta:
        meta["shortlist"]["pinned"] = 0
    return meta, arrays


def _options_as_json(meta: Meta, arrays: Arrays) -> tuple[Meta, Arrays]:
    """Version 2 had the words of a command line, which did not tell what was asked for from what was chosen.

    All counts as asked for, but for a blend of nothing but the members that version 2 chose by itself.
    """
    metadata = dict(meta["metadata"])
    words, chosen = iter(metadata.pop("options")), dict[str, Any]()
    for word in words:
        name = word.removeprefix("--").replace("-", "_")
        value = True if name in _VERSION_2_FLAGS else next(words, "")
        if name == "blend":
            value = dict(pair.split("=") for pair in str(value).split(","))
        chosen[name] = [*chosen.get(name, []), value] if name in ("blend", "unlabelled") else value
    members = [member for member in chosen.get("blend", []) if member["features"] != "encoder"]
    shapes = {" ".join(text for name, text in member.items() if name not in ("weight", "beta")) for member in members}
    was_default = shapes and shapes <= _VERSION_2_DEFAULTS and len(shapes) == len(members)
    left_out = ("blend", "min_df") if shapes <= _VERSION_2_LARGE_DEFAULTS else ("blend",)
    asked = {name: value for name, value in chosen.items() if not (was_default and name in left_out)}
    return meta | {"metadata": metadata | {"asked": asked, "chosen": chosen}}, arrays


_VERSION_2_FLAGS = ("no_cascade", "split_repeats", "punctuation")
_VERSION_2_LARGE_DEFAULTS = {"nb 2 0.25 before 1", "nb 1 0.25 tfidf 1"}
_VERSION_2_DEFAULTS = _VERSION_2_LARGE_DEFAULTS | {
    *("nb 2 0.25 tfidf 1", "tfidf 2 1", "nb 0 2:5 0.25 tfidf 1", "nb 2 1 none 0.03", "tfidf 0 2:5 1")
}

EVERY_KIND = ("vocabulary", "classifier", "scdv")
# The version that brought a change, the kinds of file that it changed, and the step from the version before.
MIGRATIONS: list[tuple[int, tuple[str, ...], Migration]] = [
    (2, EVERY_KIND, _name_the_label_matching),
    (2, ("classifier",), _index_each_member),
    (3, EVERY_KIND, _keep_the_letter_rules),
    (3, EVERY_KIND, _read_whole_texts),
    (3, ("classifier",), _slope_for_each_class),
    (3, ("classifier",), _pin_no_class),
    (3, ("classifier",), _options_as_json),
]
