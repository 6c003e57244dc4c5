"""Cells: how a value reads as text, and how the user's text is written so that it stays text."""

import csv
import datetime
import io
import json
import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_FORMULA = re.compile(r"(?![+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\Z)(?:\s*[=+\-@]|[\t\r])")
_BREAKS = re.compile("[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class OutputTable(NamedTuple):
    """Named columns of text, or pyarrow arrays. If `typed`, the columns may hold any values.

    Of our own columns, `numbers` hold numbers, written out or empty, and `lists` hold lists of texts or such numbers.
    A format without lists joins their items by `separator`. A table with a `sheet` is for a workbook, under `title`.
    """

    names: Sequence[str]
    columns: Sequence[Sequence[Any]]
    numbers: Collection[int] = ()
    lists: Collection[int] = ()
    separator: str = ","
    typed: bool = False
    title: Sequence[Sequence[Any]] = ()
    sheet: str | None = None
    schema: Any = None  # of the Parquet file that the columns came from
    kind: Hashable = None  # which all parts of one file must share

    def values_at(self, place: int) -> Sequence[Any]:
        """Return a column as Python values."""
        cells = listed(self.columns[place])
        if place not in self.numbers:
            return cells
        return [list(map(_number, cell)) for cell in cells] if place in self.lists else list(map(_number, cells))

    def texts_at(self, place: int) -> Sequence[str]:
        cells = listed(self.columns[place])
        if place in self.lists:
            return list(map(self.separator.join, cells))
        return cells if set(map(type, cells)) <= {str} else list(map(whole_text, cells))

    def texts(self) -> list[Sequence[str]]:
        return list(map(self.texts_at, range(len(self.columns))))

    def beside(self, more: "OutputTable") -> "OutputTable":
        """Return this table with more columns."""
        width = len(self.names)
        return self._replace(
            names=[*self.names, *distinct_names(more.names, self.names)],
            columns=[*self.columns, *more.columns],
            numbers=[width + place for place in more.numbers],
            lists=[width + place for place in more.lists],
            separator=more.separator,
        )


def listed(cells: Any) -> Sequence[Any]:
    """Return a column as a list, if it is a pyarrow array."""
    if not hasattr(cells, "to_pylist"):
        return cells
    from nbsvm_cli.formats.documents.arrow import python_values

    return python_values(cells)


def _number(cell: str | None) -> Any:
    try:
        return None if not cell else int(cell) if cell.isdecimal() else float(cell)
    except ValueError:
        return cell


def whole_text(cell: Any) -> str:
    """Return any value as text, and lose nothing of it."""
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float) and cell == cell:
        return repr(cell).removesuffix(".0")
    return as_json(cell) if isinstance(cell, list | dict) else shown(cell)


def shown(cell: Any) -> str:
    """Return a value as its user sees it: 3 is not 3.0, and a date has no time. An object is a ValueError."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        hours, rest = divmod(abs(cell), datetime.timedelta(hours=1))
        return f"{'-' if cell.days < 0 else ''}{hours}{str(rest)[1:]}"
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, dict) or (isinstance(cell, list) and any(isinstance(item, list) for item in cell)):
        keys = ", ".join(map(repr, list(cell)[:10])) if isinstance(cell, dict) else ""
        advice = f" Name one of its keys after a dot: {keys}." if keys else ""
        raise ValueError(f"the value is nested, and must be text, a number or a list of them.{advice}")
    return " ".join([shown(item) for item in cell if item is not None]) if isinstance(cell, list) else str(cell)


def as_json(value: Any) -> str:
    try:
        return _STRICT_JSON.encode(value)
    except ValueError:  # JSON has no NaN or infinity
        return as_json(json.loads(json.dumps(value, default=whole_text), parse_constant=lambda _: None))


_STRICT_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=whole_text)


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula. A plain number is none."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def on_one_line(cell: str) -> str:
    return cell if cell.isprintable() else _BREAKS.sub(" ", cell)


def format_probabilities(probabilities: ArrayLike) -> list[str]:
    """Return four decimals, or as many as show three digits of the distance from 0 or 1: 0.9731, 0.9999999312."""
    values = np.asarray(probabilities, np.float64)
    distances = np.minimum(values, 1 - values)
    more = np.where(distances < 5e-17, 0, np.searchsorted(-(0.1 ** np.arange(2, 14)), -distances))
    forms = np.array([f"%.{4 + extra}f" for extra in range(13)], object)[more]
    return (" ".join(forms.tolist()) % tuple(values.tolist())).split()


def tab_separated(columns: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, as for a pipe: tabs and line breaks in a cell become spaces."""
    flat = [cells if "".join(cells).isprintable() else list(map(on_one_line, cells)) for cells in columns]
    return list(flat[0] if len(flat) == 1 else map("\t".join, zip(*flat, strict=True)))


def quoted_lines(rows: Iterable[Sequence[str]], delimiter: str) -> list[str]:
    """Return each row as a spreadsheet would write it, without its line end."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\r\n")  # so that it quotes either character
    ends = [0]
    for row in rows:
        ends.append(ends[-1] + writer.writerow(row))
    whole = text.getvalue()
    return [whole[start : end - 2] for start, end in pairwise(ends)]


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Return the names, with a suffix on each that is taken or has come before: score, score_2."""
    used, result = {name.strip().casefold() for name in taken}, []
    for name in names:
        choices = chain([name], (f"{name}_{number}" for number in count(2)))
        result.append(next(choice for choice in choices if choice.strip().casefold() not in used))
        used.add(result[-1].strip().casefold())
    return result
