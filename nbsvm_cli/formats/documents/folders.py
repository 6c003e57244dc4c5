"""A folder: tables that are the shards of one data set, or documents that are labelled by their subfolders."""

import os
from collections.abc import Iterator
from typing import Any

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.blocks import Utf8Stream, undecodable
from nbsvm_cli.formats.documents.layout import BY_SUFFIX, Column, ColumnRoles, Layout, Purpose, TextOptions, suffix_of
from nbsvm_cli.formats.documents.records import BlockRecords, Reading
from nbsvm_cli.formats.files import read_whole
from nbsvm_cli.formats.files import reading as reading_file

_FILE, _TEXT, _LABEL = Column(0, "file"), Column(1, "text"), Column(2, "label")


class FolderRecords(BlockRecords):
    """`files` are (path within the folder, its bytes)."""

    def __init__(self, reading: Reading, files: list[tuple[str, bytes]]) -> None:
        super().__init__(reading, [None] * len(files))
        self.paths = [path for path, _ in files]
        self.texts = [self._text(row, content) for row, (_, content) in enumerate(files)]

    def _text(self, row: int, content: bytes) -> str:
        options = self.reading.options
        path = os.path.join(self.reading.name, self.paths[row])
        encoding = options.encoding_of([content])
        content = b"".join(Utf8Stream(path, [content], encoding))
        try:
            return content.decode().removesuffix("\n")
        except UnicodeDecodeError as error:
            if not options.skip_bad:
                raise InputError(path, content.count(b"\n", 0, error.start) + 1, undecodable(encoding)) from None
            self.fault([row], undecodable(encoding))
            return ""

    def column(self, column: Column) -> list[Any]:
        if column == _LABEL:
            return [path.partition(os.sep)[0] for path in self.paths]
        return self.paths if column == _FILE else self.texts


def list_folder(folder: str) -> list[str]:
    """Return the paths within a folder, in sorted order."""
    with reading_file(folder):
        return [path[len(os.path.join(folder, "")) :] for path in _files(folder)]


def is_table(path: str) -> bool:
    return suffix_of(path) in BY_SUFFIX


def shards_among(folder: str, paths: list[str], options: TextOptions) -> list[str]:
    """Return the files of a data set in shards, or none if each file is a document.

    They are shards if --format says so, or if at least half are named as tables. Names such as _SUCCESS do not count.
    """
    paths = [path for path in paths if not os.path.basename(path).startswith("_")]
    tables = list(filter(is_table, paths))
    shards = tables if 2 * len(tables) >= len(paths) else paths if options.format else []
    if options.format == "folder" or not shards:
        if tables and not options.format:
            progress.warn(f"{folder}: each file is read as one document, even the table {quote(tables[0])}.")
        return []
    if others := sorted(set(paths) - set(shards)):
        progress.warn(f"{folder}: left out {len(others)} file(s) that are no tables, as {quote(others[0])}.")
    if len(subfolders := sorted({path.partition(os.sep)[0] for path in shards if os.sep in path})) > 1:
        both = f"the tables in {quote(subfolders[0])}, {quote(subfolders[1])} and any other subfolder"
        progress.warn(f"{folder}: {both} are read as one. If each file is a document, give --format folder.")
    return [path for path in shards if os.path.getsize(os.path.join(folder, path))] or shards[:1]


def folder_layout(folder: str, paths: list[str], purpose: Purpose) -> tuple[Layout, list[str]]:
    """Return the layout, and the documents' paths. Files beside the classes' folders are read only to answer."""
    labelled = [path for path in paths if os.sep in path and purpose != "answer"]
    if paths and not labelled and purpose == "learn":
        cause = "no labels: it has no subfolders. Put each class's files in a folder named for the class."
        raise InputError(folder, None, cause)
    if labelled and (beside := [path for path in paths if os.sep not in path]):
        progress.warn(f"{folder}: left out {len(beside)} file(s) that are in no class's folder, as {quote(beside[0])}.")
    columns = ColumnRoles((_TEXT,), (_LABEL,) if labelled else (), _FILE)
    return Layout("folder", columns, ("file", "text")), labelled or paths


def read_files(folder: str, paths: list[str], size: int) -> Iterator[list[tuple[str, bytes]]]:
    """Yield (path, bytes) in batches of about `size` bytes."""
    files, filled = [], 0
    for path in progress.track(paths, folder, total=len(paths), unit=" files"):
        files.append((path, read_whole(os.path.join(folder, path)).content))
        if (filled := filled + len(files[-1][1]) + 8) > size:
            yield files
            files, filled = [], 0
    yield files


def _files(folder: str) -> list[str]:
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    visible = [
        entry
        for entry in entries
        if entry.name[0] != "." and entry.name not in ("Thumbs.db", "desktop.ini", "__MACOSX")
    ]
    return [path for entry in visible for path in (_files(entry.path) if entry.is_dir() else [entry.path])]
