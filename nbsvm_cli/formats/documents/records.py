"""Documents, and the readers of the formats that have one a line. tables.py reads TSV and CSV."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.layout import Layout, TextOptions, no_such_column, plain

Labels = tuple[str, ...]
# learn: every row needs a label. convert: a file may have none. answer: labels are ignored, and empty rows are kept.
Purpose = Literal["learn", "convert", "answer"]

MAX_REMEMBERED_LABELS = 100_000
_FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)(\S*)\s?")  # the literal comes first, for a fast search


class Documents(NamedTuple):
    """A batch of rows. An unlabelled row's labels are None. `blank` are a table's empty rows, when they are kept."""

    name: str
    lines: Sequence[int | None]
    texts: list[str]
    labels: list[Labels | None]
    ids: list[str] | None = None
    blank: Collection[int] = ()
    weights: list[float] | None = None
    groups: list[str] | None = None

    def error(self, row: int, cause: str) -> InputError:
        if self.lines[row] is None and self.ids:
            return InputError(f"{self.name.rstrip('/')}/{self.ids[row]}", None, cause)
        return InputError(self.name, self.lines[row], cause)


class Record(NamedTuple):
    text: str
    labels: Labels | None = None
    id: str = ""
    weight: str = ""
    group: str = ""


class RecordReader:
    """Reads one file. A format defines `record`, or `batch` or `read` if it cannot go line by line."""

    def __init__(self, name: str, layout: Layout, options: TextOptions, purpose: Purpose, known: Collection[str]):
        self.name, self.layout, self.options, self.purpose = name, layout, options, purpose
        self.known = {plain(label) for label in known}
        self._parsed: dict[str, Labels] = {}  # by the cell as written
        self._at_start = True

    def read(self, batches: Iterable[list[str]]) -> Iterator[Documents]:
        if self.options.id and self.layout.format != "jsonl":
            cause = f"--id needs a table or JSON Lines, and this was read as {self.layout.format}."
            raise InputError(self.name, None, cause)
        return (self.batch(numbers, lines) for numbers, lines in numbered(batches))

    def batch(self, numbers: Sequence[int], lines: list[str]) -> Documents:
        pairs = zip(numbers, lines, strict=True)
        return self.gather(numbers, [self.record(number, line) if line.strip() else None for number, line in pairs])

    def record(self, number: int, line: str) -> Record | None:
        raise NotImplementedError

    def gather(self, numbers: Sequence[int], records: Sequence[Record | None]) -> Documents:
        """Return the records as a batch. None is an empty row, which only an answer keeps."""
        if self.purpose != "answer" and None in records:
            numbers = [number for number, record in zip(numbers, records, strict=True) if record]
            records = [record for record in records if record]
        blank = {position for position, record in enumerate(records) if record is None}
        rows = [record or Record("") for record in records]
        ids = [row.id for row in rows] if self.options.id else None
        weights = list(map(self._weight, numbers, rows)) if self.options.weight else None
        groups = [row.group for row in rows] if self.options.group else None
        texts, labels = [row.text for row in rows], [row.labels for row in rows]
        return Documents(self.name, numbers, texts, labels, ids, blank, weights, groups)

    def _weight(self, number: int, row: Record) -> float:
        with suppress(ValueError):
            if 0 <= float(row.weight) < float("inf"):
                return float(row.weight)
        raise InputError(self.name, number, f"the weight {quote(row.weight)} is not a number of 0 or more.")

    def labels_of(self, cell: str) -> Labels:
        if (labels := self._parsed.get(cell)) is None:
            parts = cell.split(self.options.label_sep) if self.options.label_sep else [cell]
            labels = tuple(dict.fromkeys(filter(None, (" ".join(part.strip("\ufeff").split()) for part in parts))))
            if len(self._parsed) > MAX_REMEMBERED_LABELS:
                self._parsed.clear()
            self._parsed[cell] = labels
        return labels

    def labels_of_all(self, cells: Iterable[str]) -> Labels:
        return tuple(dict.fromkeys(label for cell in cells for label in self.labels_of(cell)))

    def is_known_label(self, cell: str) -> bool:
        labels = self.labels_of(cell)
        return bool(labels) and all(plain(label) in self.known for label in labels)

    def warn_of_unread_labels(self, columns: Iterable[tuple[str, Sequence[Any]]]) -> None:
        """In a file without a label column, point out a column that holds a model's labels: its rows would get 0."""
        if self.purpose != "convert" or not self._at_start:
            return
        self._at_start = False
        for name, cells in columns:
            if all(isinstance(cell, str) and plain(cell) in self.known for cell in cells) and len(set(cells)) > 1:
                progress.warn(f"{self.name}: every row gets the label 0. If {quote(name)} holds labels, give --label.")

    def required(self, labels: Labels, line: int) -> Labels:
        if not labels and self.purpose != "answer" and not self.options.label_sep:
            raise InputError(self.name, line, "the row has no label. Give it one, or remove the row.")
        return labels


class BareLineReader(RecordReader):
    def batch(self, numbers: Sequence[int], lines: list[str]) -> Documents:
        if self.purpose == "learn":
            return super().batch(numbers, lines)
        if self.known and self.options.format != "lines":  # a co-process may be sent labelled lines after bare ones
            lines = [self._without_label(line) if "\t" in line or "__label__" in line else line for line in lines]
        return Documents(self.name, numbers, lines, [None] * len(lines))

    def record(self, number: int, line: str) -> Record:
        cause = f"no labels: {quote(line)} is not `label TAB text`. If this is CSV, give --format csv."
        raise InputError(self.name, number, cause)

    def _without_label(self, line: str) -> str:
        first, tab, rest = line.partition("\t")
        return rest if tab and self.is_known_label(first) else _FASTTEXT_LABEL.sub("", line)


class FastTextReader(RecordReader):
    def record(self, number: int, line: str) -> Record:
        parts = _FASTTEXT_LABEL.split(line.lstrip("\ufeff"))
        return Record("".join(parts[::2]), self.required(self.labels_of_all(parts[1::2]), number))


class JsonReader(RecordReader):
    def __init__(self, name: str, layout: Layout, options: TextOptions, purpose: Purpose, known: Collection[str]):
        import json

        super().__init__(name, layout, options, purpose, known)
        # Numbers stay as they are written.
        self._decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
        self._unlabelled_line: int | None = None
        self._labelled = purpose == "learn" or bool(options.label)

    def batch(self, numbers: Sequence[int], lines: list[str]) -> Documents:
        documents = super().batch(numbers, lines)
        if not self._labelled:
            self.warn_of_unread_labels(self._columns(lines[:100]))
        return documents

    def _columns(self, lines: list[str]) -> Iterator[tuple[str, list[Any]]]:
        rows = [self._fields(0, line) for line in lines if line.strip()]
        for key in rows[0] if rows else ():
            yield key, [fields.get(key) for fields in rows]

    def record(self, number: int, line: str) -> Record | None:
        if not (fields := self._fields(number, line)):
            return None
        labels = None if self.purpose == "answer" else self._labels(number, fields)
        texts = [cell for key in self.options.text_names(list(fields)) for cell in self._cells(number, fields, key)]
        ids = self._cells(number, fields, self.options.id) if self.options.id else []
        more = (
            " ".join(self._cells(number, fields, key)) if key else ""
            for key in (self.options.weight, self.options.group)
        )
        return Record(" ".join(texts), labels, " ".join(ids), *more)

    def _fields(self, number: int, line: str) -> dict[str, Any]:
        try:
            value, fault = self._decoder.decode(line.lstrip("\ufeff")), "it is not an object"
        except (ValueError, RecursionError) as error:
            value, fault = None, getattr(error, "msg", "it is nested too deeply")
        if not isinstance(value, dict):
            remedy = ": convert an array with `jq -c '.[]'`" if line.lstrip().startswith("[") else ""
            cause = f"cannot read {quote(line)}: {fault}. JSON Lines has an object a line{remedy}."
            raise InputError(self.name, number, cause)
        return {plain(key): field for key, field in value.items()}

    def _labels(self, number: int, fields: dict[str, Any]) -> Labels | None:
        """Return None if no row so far has the label's key. Once one has, all must."""
        key = self.options.label_name(list(fields))
        if not self._labelled and plain(key) not in fields:
            self._unlabelled_line = self._unlabelled_line or number
            return None
        self._labelled = True
        if self._unlabelled_line:
            cause = f"the row has no label, though line {number} has. Give it one, or remove the row."
            raise InputError(self.name, self._unlabelled_line, cause)
        labels = self.labels_of_all(self._cells(number, fields, key))
        return labels if isinstance(fields[plain(key)], list) else self.required(labels, number)

    def _cells(self, number: int, fields: dict[str, Any], key: str) -> list[str]:
        if plain(key) not in fields:
            raise no_such_column(self.name, number, key, list(fields))
        value = fields[plain(key)]
        if isinstance(value, str):
            return [value]
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict | list) for item in items):
            raise InputError(self.name, number, f"{quote(key)} is nested. It must be text, a number or a list of them.")
        return [item if isinstance(item, str) else str(item).lower() for item in items if item is not None]


def numbered(batches: Iterable[list[str]], skip: int = 0) -> Iterator[tuple[Sequence[int], list[str]]]:
    """Yield (line numbers, lines) for all but the first `skip` lines."""
    done = 0
    for lines in batches:
        first, done = done, done + len(lines)
        if done > max(first, skip):
            yield range(max(first, skip) + 1, done + 1), lines[max(skip - first, 0) :]
