"""Bringing a stored file up to the newest version as it is read, so that loaders know only that version."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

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


EVERY_KIND = ("vocabulary", "classifier", "scdv")
# The version that brought a change, the kinds of file that it changed, and the step from the version before.
MIGRATIONS: list[tuple[int, tuple[str, ...], Migration]] = [
    (2, EVERY_KIND, _name_the_label_matching),
    (2, ("classifier",), _index_each_member),
    (3, EVERY_KIND, _keep_the_letter_rules),
]
