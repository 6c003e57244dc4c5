"""The records of JSON Lines and of a JSON array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, TypedDict

from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.blocks import TextBlock, undecodable
from nbsvm_cli.formats.documents.cells import OutputTable
from nbsvm_cli.formats.documents.columns import Header
from nbsvm_cli.formats.documents.layout import Column, Layout, plain
from nbsvm_cli.formats.documents.lines import TextRecords
from nbsvm_cli.formats.documents.records import BlockRecords, Reading
from nbsvm_cli.formats.documents.sample import EVIDENCE_ROWS

MISSING: Any = object()
_SPACE = re.compile(r"\s*")
# Numbers stay as written, since 1.10 may be a label. NaN and raw control characters are not JSON, but are common.
_AS_WRITTEN = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_AS_VALUES = json.JSONDecoder(  # int() refuses thousands of digits
    parse_int=lambda digits: int(digits) if len(digits) < 300 else digits, parse_constant=lambda _: None, strict=False
)


def parse_object(record: str, decoder: json.JSONDecoder = _AS_WRITTEN) -> dict[str, Any]:
    """Return a record's fields. Anything but an object or a blank line is a ValueError."""
    try:
        value, fault = decoder.decode(record.lstrip("\ufeff").strip() or "{}"), "it is not an object"
    except (ValueError, RecursionError) as error:
        value, fault = None, getattr(error, "msg", "it is nested too deeply")
    if not isinstance(value, dict):
        raise ValueError(f"cannot read {quote(record)}: {fault}. A row is one object, in JSON Lines on one line.")
    return value


def inside(value: Any, path: str) -> Any:
    """Return what a path such as `doc.text` or `choices.0` leads to, or MISSING. A key applies to all of a list."""
    if not path or value is None:
        return value
    if isinstance(value, list):
        first, _, rest = path.partition(".")
        if first.isdecimal():
            return inside(value[int(first)], rest) if float(first) < len(value) else None
        items = [inside(item, path) for item in value]
        return MISSING if MISSING in items else items
    if not isinstance(value, dict):
        return MISSING
    if path in value:
        return value[path]
    column = Header(list(map(str, value)), objects=True, nested=True).named(path)
    return inside(list(value.values())[column.position], column.path) if column else MISSING


def follow_path(records: BlockRecords, column: Column, cells: list[Any]) -> list[Any]:
    """Follow a column's path into each cell. Only a text, an id and a weight must be there."""
    cells = [inside(cell, column.path) for cell in cells] if column.path else cells
    if not any(cell is MISSING for cell in cells):
        return cells
    columns = records.layout.columns
    if column in (*columns.text, columns.id, columns.weight):
        name = ".".join(filter(None, (column.name, column.path)))
        missing = [row for row, cell in enumerate(cells) if cell is MISSING]
        records.fault(missing, f"the row has no {quote(name)}. Check the keys given to --text, --id and --weight.")
    return [None if cell is MISSING else cell for cell in cells]


def object_layout(reading: Reading, kind: str, sample: Sequence[tuple[int, str]], *, serving: bool = False) -> Layout:
    """Return the layout of a file that starts with these (line, record) pairs."""
    options, keys, first = reading.options, dict[str, Any](), None
    for line, record in sample:
        with suppress(ValueError):  # the row is reported when it is read
            keys |= (fields := parse_object(record))
            first = first or (line if fields else None)
    header = Header(list(keys), objects=True, nested=True)
    text, label = header.wanted(options)
    # Under --skip-bad, a co-process must survive a first request that lacks a key.
    lenient = serving and options.skip_bad and len(sample) < EVIDENCE_ROWS
    if not keys or (lenient and not all(map(header.named, filter(None, (*text, options.id))))):
        expected = options.text or options.trained.get("text") or text
        keys |= dict.fromkeys(filter(None, (*expected, *label, options.id)))
    names = [*keys, label[0]] if options.skip_unlabelled and not header.named(label[0]) else list(keys)
    columns = Header(names, objects=True, nested=True).choose(reading.name, first, options, reading.purpose)
    return Layout(kind, columns, tuple(keys))


@lru_cache
def _quick_decoder(keys: tuple[str, ...]) -> Callable[[str | memoryview], Any]:
    """Return a strict parser that builds only the values of these keys."""
    import msgspec.json

    fields = TypedDict("fields", dict.fromkeys(keys, Any), total=False)  # type: ignore[misc]
    return msgspec.json.Decoder(fields, float_hook=str).decode


class Objects(BlockRecords):
    """msgspec reads the wanted keys. Rows that it refuses, or that spell a key otherwise, go to the json module."""

    written: list[str]

    def parse(self, records: Iterable[str | memoryview]) -> None:
        columns = self.layout.columns
        may_get_labels = not columns.label and self.reading.purpose == "convert"
        decode = _quick_decoder((*(column.name for column in columns.used()), *(["label"] if may_get_labels else [])))
        self._whole: dict[int, dict[str, Any]] = {}
        self._fields: list[dict[str, Any]] = []
        remaining = iter(records)
        while len(self._fields) < len(self.lines):
            try:
                self._fields.extend(map(decode, remaining))
            except (ValueError, RecursionError):
                self._fields.append(self.all_fields(len(self._fields)))
        if may_get_labels and "label" not in map(plain, self.layout.names):
            for line, fields in zip(self.lines, self._fields, strict=True):
                if "label" in fields:
                    cause = "the row has a label, though the first rows have no label. Give --skip-unlabelled."
                    raise InputError(self.reading.name, line, cause)

    def all_fields(self, row: int) -> dict[str, Any]:
        if row not in self._whole:
            try:
                self._whole[row] = parse_object(self.written[row])
                self.blank.update([] if self._whole[row] else [row])
            except ValueError as error:
                self._whole[row] = {}
                self.fault([row], str(error))
        return self._whole[row]

    def is_unreadable(self, row: int) -> bool:
        return row in self.faults and not self.all_fields(row)

    def column(self, column: Column) -> list[Any]:
        key = column.name
        try:
            cells = list(map(itemgetter(key), self._fields))
            if not column.path:
                return cells
        except KeyError:
            cells = [
                fields[key] if key in fields else inside(self.all_fields(row), key)
                for row, fields in enumerate(self._fields)
            ]
        return follow_path(self, column, cells)

    def table(self, rows: Sequence[int]) -> OutputTable:
        objects = [{} if self.is_unreadable(row) else parse_object(self.written[row], _AS_VALUES) for row in rows]
        names = list(dict.fromkeys([*self.layout.names, *(key for fields in objects for key in fields)]))
        return OutputTable(names, [[fields.get(name) for fields in objects] for name in names], typed=True)


class JsonLines(TextRecords, Objects):
    def __init__(self, reading: Reading, block: TextBlock) -> None:
        super().__init__(reading, block)
        self.note_broken_rows(decoded=())
        self.parse(block.views())

    @cached_property
    def written(self) -> list[str]:  # type: ignore[override]
        return self.block.column(0)[0]


class ArrayItems(Objects):
    def __init__(self, reading: Reading, items: Sequence[tuple[int, str]]) -> None:
        super().__init__(reading, [line for line, _ in items])
        self.written = [item for _, item in items]
        self.parse(self.written)


def array_items(name: str, content: bytes, encoding: str) -> Iterator[tuple[int, str]]:
    """Yield the line and the text of each item of a JSON array."""
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise InputError(name, content.count(b"\n", 0, error.start) + 1, undecodable(encoding)) from None

    def after_space(place: int) -> int:
        return space.end() if (space := _SPACE.match(text, place)) else place

    start, line, counted = after_space(after_space(0) + 1), 1, 0
    try:
        while not text.startswith("]", start):
            line, counted = line + text.count("\n", counted, start), start
            end = _AS_WRITTEN.raw_decode(text, start)[1]
            yield line, text[start:end]
            start = after_space(end)
            if text.startswith(",", start):
                start = after_space(start + 1)
            elif not text.startswith("]", start):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, start)
        if after_space(start + 1) < len(text):
            raise json.JSONDecodeError("there is more after its end", text, after_space(start + 1))
    except json.JSONDecodeError as error:
        cause = (
            f"cannot read the JSON array: {error.msg}. Export it again; in JSON Lines, a row is an object on one line."
        )
        raise InputError(name, error.lineno, cause) from None
    except RecursionError:
        raise InputError(name, line, "cannot read the JSON array: it is nested too deeply.") from None
