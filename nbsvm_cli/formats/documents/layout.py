"""How a text file is laid out, and the user's options that say so. recognition.py works out the rest."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from nbsvm_cli.core.limits import MAX_LINE_BYTES
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.files import COMPRESSED_SUFFIXES

FORMATS = ("tsv", "csv", "jsonl", "fasttext", "lines")
_BY_SUFFIX = {".tsv": "tsv", ".tab": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".zip")
QUOTED_CELL = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')

csv.field_size_limit(MAX_LINE_BYTES)


class TextOptions(NamedTuple):
    """The user's options for reading text. A column is a name, or a position from 1."""

    format: str | None = None
    encoding: str = "utf-8"
    text: tuple[str, ...] = ()
    label: str | None = None
    id: str | None = None
    label_sep: str | None = None
    header: bool | None = None
    weight: str | None = None
    group: str | None = None
    exact_labels: bool = False
    # The columns that a model was trained on, taken where they exist and the user names none.
    trained_text: tuple[str, ...] = ()
    trained_label: str | None = None

    def to_stored(self) -> dict[str, Any]:
        """Return what a model remembers of these options."""
        return {name: value for name in ("text", "label", "label_sep") if (value := getattr(self, name))}

    def like(self, stored: Mapping[str, Any], *, training: bool = False) -> "TextOptions":
        """Fill in what the user left out from how a model's training text was read."""
        return self._replace(
            trained_text=tuple(stored.get("text", ())),
            trained_label=stored.get("label"),
            label_sep=self.label_sep or stored.get("label_sep"),
        )

    def text_names(self, present: Sequence[str]) -> tuple[str, ...]:
        usable = self.trained_text and all(plain(name) in present for name in self.trained_text)
        return self.text or (self.trained_text if usable else ("text",))

    def label_name(self, present: Sequence[str]) -> str:
        return self.label or (
            self.trained_label if self.trained_label and plain(self.trained_label) in present else "label"
        )


class Layout(NamedTuple):
    """`format` is "table", "jsonl", "fasttext" or "lines". The rest describes a table; columns count from 0."""

    format: str
    delimiter: str = "\t"
    quoted: bool = False
    skip: int = 0  # the lines up to and with the header
    header: tuple[str, ...] = ("label", "text")
    text: tuple[int, ...] = (1,)
    label: int | None = 0
    id: int | None = None
    weight: int | None = None
    group: int | None = None

    def lines_in_row(self, lines: Iterable[str]) -> int:
        """Return how many of these lines the first row takes."""
        reader = quoted_rows(lines, self.delimiter)
        next(reader)
        return reader.line_num


def quoted_rows(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    """Return a csv reader. It would end a row at any CR, so those go."""
    ended = (line.removesuffix("\r").replace("\r", " ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=delimiter != "\t")


def plain(name: str) -> str:
    """Return a column name as it is compared."""
    return name.strip("\ufeff").strip().casefold()


def declared_format(path: str, options: TextOptions) -> str | None:
    """Return the format that --format or the file's extension names."""
    stem, suffix = os.path.splitext(path.lower())
    if suffix in COMPRESSED_SUFFIXES:
        suffix = os.path.splitext(stem)[1]
    if suffix in _NOT_TEXT and not options.format:
        raise InputError(path, None, f"{suffix} is no format that nbsvm knows. Use CSV in UTF-8.")
    return options.format or _BY_SUFFIX.get(suffix)


def no_such_column(name: str, line: int, column: str, found: Sequence[str]) -> InputError:
    problem = "more than one" if plain(column) in found else "no"
    return InputError(
        name,
        line,
        f"{problem} column {quote(column)}. The columns are: {', '.join(map(quote, found[:30]))}. "
        "Name yours with --text and --label, or give --no-header if this row is data.",
    )
