"""Recognising a text file's layout from its name, its first lines and the options. docs/text.md has the rules."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.layout import QUOTED_CELL, Layout, TextOptions, no_such_column, plain, quoted_rows

TITLE_ROWS = 10
LINE_ENDS = 1 << 19  # the characters looked at, at each end of a huge line
EVIDENCE_ROWS = 6  # fewer rows say nothing about which column repeats
_USUAL_NAME = re.compile(
    r"(?:\w+[ _-])?(?:label|class|category|categories|sentiment|tag|topic|target|type|intent|polarity|rating|id|"
    r"text|body|content|message|review|sentence|tweet|comment|description|title|subject|document|summary)s?"
    r"(?:[ _-]\w+)?"
)
_POSSIBLE_NAME = re.compile(r"(?!\d)[\w()#./-]{0,30}(?: [\w()#./-]{1,30})?")


def find_layout(name: str, declared: str | None, sample: Sequence[str], options: TextOptions) -> Layout:
    """Return the layout of a file that starts with these lines."""
    sample = [line if len(line) < 2 * LINE_ENDS else line[:LINE_ENDS] + line[-LINE_ENDS:] for line in sample]
    filled = [line for line in sample if line.strip()]
    if filled:
        _check_first_line(name, filled[0], declared)
    if declared in ("jsonl", "fasttext", "lines"):
        return Layout(declared)
    if not filled:
        return Layout("lines")
    if options.format is None and _is_fasttext(filled):
        return Layout("fasttext")
    if declared is None and _is_json(filled):
        return Layout("jsonl")

    tabbed = declared == "tsv" or 2 * sum("\t" in line for line in filled) > len(filled)
    tables = [_Table(name, sample, delimiter, declared, options) for delimiter in ("\t,;" if tabbed else ",;\t")]
    if options.header is not False:
        for table in tables:
            if layout := table.by_column_names():
                return layout
    regular = max(tables, key=_Table.regularity)
    table = tables[0] if tabbed and declared != "csv" else regular
    asked = declared or options.text or options.label or options.header is not None
    layout = table.by_position() if tabbed or asked or table.starts_with_usual_names() else Layout("lines")
    if layout.format == "lines" and regular.starts_with_labels():
        progress.warn(
            f"{name}: each whole line is read as a text without a label. If this is `label{regular.delimiter}text`, "
            "give --format csv --no-header; if not, --format lines."
        )
    return layout


def _check_first_line(name: str, line: str, declared: str | None) -> None:
    if line.count("\0") * 3 > len(line) > 3:
        raise InputError(name, 1, "the text is full of NUL bytes. If the file is UTF-16, give --encoding utf-16-le.")
    pieces = line.strip().split("\r")
    row = re.compile(r"[\t,;]" if declared == "csv" else r"\t|__label__")
    if len(pieces) > 2 and declared != "lines" and all(map(row.search, pieces)):
        raise InputError(name, 1, "rows end in CR, but the file has LF too. Save it with LF or CRLF line ends.")


def _is_fasttext(filled: Sequence[str]) -> bool:
    """Say whether the first line starts with a label, or every line ends with one."""
    return filled[0].lstrip().startswith("__label__") or all(
        line.rsplit(None, 1)[-1].startswith("__label__") for line in filled
    )


def _is_json(filled: Sequence[str]) -> bool:
    """Say whether the file starts with an object, or with an array of them, which the reader will refuse."""
    start = "".join(line[:1000] for line in filled[:3])
    first = filled[0].strip()
    goes_on = "}\t" in first or re.fullmatch(r"\{[^{}]*\}\s*\w.*", first[:1000])  # a text that starts by quoting JSON
    return bool(re.match(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:', start)) and not goes_on


class _Row(NamedTuple):
    line: int  # its last, if it has several
    cells: list[str]  # as `plain` gives them


class _Table:
    """The sample's rows that are not empty, read with one delimiter."""

    def __init__(self, name: str, sample: Sequence[str], delimiter: str, declared: str | None, options: TextOptions):
        self.name, self.delimiter, self.declared, self.options = name, delimiter, declared, options
        self.quoted = delimiter != "\t" or declared == "csv" or _shows_quoting(sample)
        if self.quoted:
            reader = quoted_rows(sample, delimiter)
            rows = [(reader.line_num, cells) for cells in reader]
        else:
            rows = [(number, line.split("\t")) for number, line in enumerate(sample, 1)]
        self.rows = [_Row(line, list(map(plain, cells))) for line, cells in rows if any(map(str.strip, cells))]

    def regularity(self) -> int:
        """Return how many rows have the commonest number of cells, when that is two or more."""
        return max(Counter(len(cells) for _, cells in self.rows if len(cells) > 1).values(), default=0)

    def starts_with_usual_names(self) -> bool:
        return bool(self.rows) and _usual_names(self.rows[0].cells) >= 2

    def starts_with_labels(self) -> bool:
        return all(len(cells) > 1 for _, cells in self.rows) and _are_labels([cells[0] for _, cells in self.rows])

    def by_column_names(self) -> Layout | None:
        """Return the layout if an early row names the text columns."""
        for position, (line, cells) in enumerate(self.rows[: TITLE_ROWS + 1]):
            text = [plain(name) for name in self.options.text_names(cells)]
            label = plain(self.options.label_name(cells))
            if any(name.isdecimal() or name not in cells for name in text):
                continue
            if label in cells or self._is_header(position):
                layout = self._layout(line, cells, text, label if label in cells or self.options.label else None)
                # Rows of data above a header (`cat a b`) are no title. The reader drops headers wherever they stand.
                return layout._replace(skip=0) if self._has_data_above(position, layout) else layout
        return None

    def _is_header(self, position: int) -> bool:
        """Say whether a row with "text" and no "label" is a header, rather than a document that reads "text"."""
        cells = self.rows[position].cells
        if self.options.text or self.options.header or _usual_names(cells) >= 2:
            return True
        if any(sum(map(bool, above)) >= max(len(cells), 2) for _, above in self.rows[:position]):
            return False
        widths_below = {len(below) for _, below in self.rows[position + 1 :]}
        return self.declared is not None or (len(cells) > 1 and widths_below == {len(cells)})

    def _has_data_above(self, position: int, layout: Layout) -> bool:
        """Say whether a full row above the header has a label that comes again below it."""
        if (column := layout.label) is None:
            return False

        def labels(rows: list[_Row]) -> set[str]:
            return {cells[column] for _, cells in rows if len(cells) == len(layout.header) > 1 and all(cells)}

        return bool(labels(self.rows[:position]) & labels(self.rows[position + 1 :]))

    def by_position(self) -> Layout:
        """Return the layout of a table in which no row names the text columns."""
        options = self.options
        untitled = [row for row in self.rows[:TITLE_ROWS] if sum(map(bool, row.cells)) > 1]
        line, first = (untitled or self.rows or [_Row(1, [])])[0]
        named = [name for name in (*options.text, options.label, options.id) if name]
        if self._needs_header(first, named):  # unless the text is given by number, this lists the columns and stops
            return self._layout(line, first, options.text or ["text"], options.label)
        if named:
            numbers = [str(number) for number in range(1, max(len(first), 2) + 1)]
            label = options.label or (None if "1" in (*options.text, options.id) else "1")
            text = options.text or [number for number in numbers if number not in (label, options.id)]
            return self._layout(0, numbers, text, label)
        if self.rows and not self.regularity():
            return Layout("lines")
        self._check_label_then_text()
        return Layout("table", self.delimiter, self.quoted)

    def _needs_header(self, first: list[str], named: list[str]) -> bool:
        if self.options.header is not None:
            return self.options.header
        unnamed_csv = self.delimiter != "\t" and not self.options.text
        return unnamed_csv or not all(map(str.isdecimal, named)) or self._looks_like_header(first)

    def _looks_like_header(self, first: list[str]) -> bool:
        """Say whether a row is short names only, and its label is that of no row below."""
        given = self.options.label or ""
        column = int(given) - 1 if given in map(str, range(1, len(first) + 1)) else 0
        below = [cells for _, cells in self.rows if cells != first and len(cells) > max(column, 1)]
        labels = {cells[column] for cells in below}
        if len(first) < 2 or not all(map(_POSSIBLE_NAME.fullmatch, first)) or first[column] in labels:
            return False
        if _usual_names(first) >= 2:
            return True
        repeats = sum(cells == first for _, cells in self.rows) > 1
        if not all(first) or not below or (repeats and not _usual_names(first)):
            return False
        # Less usual names need more evidence: the other labels repeat, and are numbers or have longer texts.
        rows_per_label = len(below) / len(labels)
        numbers = not _is_whole(first[column]) and all(map(_is_whole, labels))
        longer = sum(_is_prose(max(cells, key=len)) for cells in below) >= 0.8 * len(below)
        return rows_per_label >= (2 if _usual_names(first) or numbers else 3 if longer else 10)

    def _check_label_then_text(self) -> None:
        """Speak up if a table without a header does not look like `label TAB text`."""
        rows = [cells for _, cells in self.rows if len(cells) > 1]
        if len(rows) < EVIDENCE_ROWS:
            return
        first, *others = zip(*rows, strict=False)
        label = next((number for number, column in enumerate(others, 2) if _are_labels(column)), None)
        if label and len(set(first)) > 0.9 * len(rows) and (len(others) > 1 or any(map(_is_prose, first))):
            cause = f"the labels seem to be in column {label}, not 1. Number the columns with --label and --text."
            raise InputError(self.name, self.rows[0].line, cause)
        if len(others) > 1 and all(others[1]):
            progress.warn(f"{self.name}: all columns after the first are read as the text. Choose with --text, as 2,3.")
        if not any(rows[0][1:]) and first.count(first[0]) == 1 and _are_labels(first[1:]):
            progress.warn(
                f"{self.name}:{self.rows[0].line}: {quote(first[0])} is read as a label with no text. "
                "If it is a title, remove it."
            )

    def _layout(self, line: int, header: list[str], text: Sequence[str], label: str | None) -> Layout:
        def column(name: str) -> int:
            if header.count(plain(name)) == 1:
                return header.index(plain(name))
            if name.isdecimal() and 1 <= float(name) <= len(header):
                return int(name) - 1
            raise no_such_column(self.name, line or 1, name, header)

        id_column = column(self.options.id) if self.options.id else None
        text_columns = tuple(map(column, text))
        label_column = column(label) if label else None
        if label and label_column in text_columns:
            raise InputError(self.name, line or 1, f"column {quote(label)} cannot be both the label and the text.")
        if not text_columns:
            raise InputError(self.name, line or 1, "no column is left for the text. Name it with --text.")
        more = (column(name) if name else None for name in (self.options.weight, self.options.group))
        return Layout(
            "table", self.delimiter, self.quoted, line, tuple(header), text_columns, label_column, id_column, *more
        )


def _usual_names(cells: Sequence[str]) -> int:
    return sum(len(cell) < 100 and bool(_USUAL_NAME.fullmatch(cell)) for cell in cells)


def _is_whole(cell: str) -> bool:
    return cell.lstrip("+-").isdecimal()


def _is_prose(cell: str) -> bool:
    return len(cell) > 30 or len(cell.split()) > 2


def _are_labels(column: Sequence[str]) -> bool:
    """Say whether a column is a few short values that repeat."""
    values = set(column)
    few = len(column) >= EVIDENCE_ROWS and 2 <= len(values) <= len(column) / 2
    return few and all(value and not _is_prose(value) for value in values)


def _shows_quoting(sample: Sequence[str]) -> bool:
    """Say whether tab-separated lines were quoted by a spreadsheet: a quotation mark can also just start a text."""
    text = "".join(line.removesuffix("\r") + "\n" for line in sample)
    if '"' not in text:
        return False
    whole_cell = re.compile(rf"(?<![^\t\n]){QUOTED_CELL.pattern}(?=[\t\n])")
    cut_by_the_sample = re.compile(r'(?<![^\t\n])"[^"]*+(?:""[^"]*+)*+\Z')
    cells = whole_cell.findall(text)
    if not cells or '"' in cut_by_the_sample.sub("", whole_cell.sub("", text)):
        return False
    tabs = {line.count("\t") for line in sample if line.strip()}
    if len(tabs) == 1 and tabs != {0} and any("\n" in cell for cell in cells):
        return False  # every line is a whole row, so one text opens a quotation and a later one closes another
    return text.startswith('"') or any(re.search('[\t\n"]', cell[1:-1]) for cell in cells)
