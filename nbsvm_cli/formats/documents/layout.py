"""How a file is laid out, and the user's options that say so. recognition.py works out the rest."""

import codecs
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.blocks import Encoding
from nbsvm_cli.formats.files import COMPRESSED_SUFFIXES

# learn: every row needs a label. convert: a file may have none. answer: labels are ignored, and empty rows are kept.
Purpose = Literal["learn", "convert", "answer"]

FORMATS = ("tsv", "csv", "jsonl", "json", "xlsx", "parquet", "fasttext", "label-first", "lines", "folder")
BY_SUFFIX = {
    **{".tsv": "tsv", ".tab": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"},
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "xlsx"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}


class TextOptions(NamedTuple):
    """The user's options for reading text. A column is a name, or a position from 1."""

    format: str | None = None
    encoding: str = "utf-8"
    text: tuple[str, ...] = ()
    label: str | None = None  # with commas, a column for each label
    id: str | None = None
    label_sep: str | None = None
    header: bool | None = None
    weight: str | None = None
    group: str | None = None
    exact_labels: bool = False
    sheet: str | None = None
    skip_unlabelled: bool = False
    skip_bad: bool = False
    # How a model's training text was read. The user's options override it.
    trained: Mapping[str, Any] = {}

    def column_names(self) -> list[str]:
        return [*self.text, *filter(None, (*(self.label or "").split(","), self.id, self.weight, self.group))]

    def to_stored(self) -> dict[str, Any]:
        """Return what a model stores. The format is left out, so the same rows give the same model in any format."""
        given = self._asdict() | {"text": list(self.text)}
        usual: dict[str, Any] = {"text": ["text"], "label": "label", "encoding": "utf-8"}
        names = ["text", "label", "label_sep", "encoding", "weight", "group", "exact_labels"]
        if any(map(str.isdecimal, (*self.text, self.label or ""))):
            names.append("header")
        unusual = {name: given[name] for name in names if given[name] and given[name] != usual.get(name)}
        return dict(sorted({**self.trained, **unusual}.items()))

    def like(self, stored: Mapping[str, Any], *, training: bool = False) -> "TextOptions":
        """Fill in what the user left out from how a model's training text was read."""
        names = ("label_sep", "weight", "group", "exact_labels") if training else ("label_sep",)
        filled = {name: stored[name] for name in names if stored.get(name) and not getattr(self, name)}
        return self._replace(trained={name: value for name, value in stored.items() if value}, **filled)

    def encoding_of(self, chunks: Iterable[bytes]) -> str:
        """Return a file's encoding: the user's, or else the model's for a file that is plainly not UTF-8."""
        if self.encoding != "utf-8" or "encoding" not in self.trained:
            return self.encoding
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            for chunk in chunks:
                text = decoder.decode(chunk)
                if "\0" in text[:2] or "\x1b$" in text:  # UTF-16 and ISO-2022 can pass for UTF-8
                    return self.trained["encoding"]
                if not text.isascii():
                    break
        except UnicodeDecodeError:
            return self.trained["encoding"]
        return self.encoding


class Column(NamedTuple):
    """A column counted from 0, under its name as written. `path` leads to a value inside its cells: `text` of `doc`."""

    position: int
    name: str = ""
    path: str = ""


class ColumnRoles(NamedTuple):
    """What each column is read for. `verdict` says whether a row's label was accepted."""

    text: tuple[Column, ...] = (Column(1, "text"),)
    label: tuple[Column, ...] = (Column(0, "label"),)
    id: Column | None = None
    weight: Column | None = None
    group: Column | None = None
    verdict: Column | None = None

    def used(self) -> list[Column]:
        return [*self.text, *self.label, *filter(None, (self.id, self.weight, self.group, self.verdict))]


class Layout(NamedTuple):
    """`format` is one of FORMATS: "json" is an array of objects, "xlsx" any workbook, "folder" a document a file."""

    format: str
    columns: ColumnRoles = ColumnRoles()
    names: tuple[str, ...] = ("label", "text")  # of all columns
    has_header: bool = False
    skip: int = 0  # the lines up to and with the header
    title_lines: int = 0  # those above the header
    delimiter: str = "\n"
    quoted: bool = False
    encoding: Encoding = Encoding()
    head: bytes = b""  # the skipped lines as written
    title: Sequence[Sequence[Any]] = ()  # a sheet's rows above its header
    sheet: str | None = None
    labels: frozenset[str] = frozenset()  # the label cells of the first rows
    second_headers: Collection[tuple[str, str]] = ()  # each such row's label cell and last text cell


def plain(name: str) -> str:
    """Return a column name as it is compared. İ is i."""
    return name.strip("\ufeff").strip().casefold().replace("i\u0307", "i")


def suffix_of(path: str) -> str:
    """Return a file's extension in lower case, less any that says how it is compressed."""
    stem, suffix = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix


def declared_format(path: str, options: TextOptions) -> str | None:
    """Return the format that --format or the file's extension names."""
    suffix = suffix_of(path)
    if suffix in (".numbers", ".zip") and not options.format:
        raise InputError(path, None, f"{suffix} is no format that nbsvm knows. Use CSV in UTF-8, or .xlsx.")
    return options.format or BY_SUFFIX.get(suffix)
