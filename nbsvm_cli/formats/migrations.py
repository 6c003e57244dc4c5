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


EVERY_KIND = ("vocabulary", "classifier", "scdv")
# The version that brought a change, the kinds of file that it changed, and the step from the version before.
MIGRATIONS: list[tuple[int, tuple[str, ...], Migration]] = [
    (2, EVERY_KIND, _name_the_label_matching),
    (2, ("classifier",), _index_each_member),
]
