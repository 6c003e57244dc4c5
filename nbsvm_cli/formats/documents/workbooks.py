"""Excel and OpenDocument workbooks. python-calamine reads a sheet's values, and XlsxWriter writes them."""

import datetime
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

from nbsvm_cli.core import progress
from nbsvm_cli.errors import InputError, NbsvmError, import_extra, quote
from nbsvm_cli.formats.documents.cells import OutputTable, shown, whole_text
from nbsvm_cli.formats.documents.layout import Column, Layout, plain
from nbsvm_cli.formats.documents.number_formats import UNSAVED, FormattedNumber, add_details
from nbsvm_cli.formats.documents.recognition import Recognizer
from nbsvm_cli.formats.documents.records import BlockRecords, Reading
from nbsvm_cli.formats.documents.sample import SAMPLE_ROWS, Row, Sample
from nbsvm_cli.formats.documents.tables import note_if_no_data
from nbsvm_cli.formats.documents.workbook_limits import check_extent, check_unpacked_size, opendocument_merges

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's own
WIDEST_COLUMN, LINE_HEIGHT, MOST_LINES_SHOWN = 60, 15, 4
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
}
_UNSAVED = "a formula has no saved value. Open the workbook in a spreadsheet program, and save it again."


def cell_text(cell: Any) -> str:
    if type(cell) is FormattedNumber:
        return cell.as_shown()
    return str(cell).upper() if isinstance(cell, bool) else shown(cell)


def _value(cell: Any) -> Any:
    """A workbook knows no integers, and calamine gives an empty cell as empty text."""
    if type(cell) is float and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return None if cell == "" or cell is UNSAVED else cell


def without_formats(table: OutputTable) -> OutputTable:
    """Return a sheet's rows for a file that has no number formats. A code such as 00123 becomes text."""

    def bare(cell: Any) -> Any:
        if type(cell) is not FormattedNumber:
            return cell
        if cell.time is not None:
            return cell.time
        is_code = cell.is_integer() and re.fullmatch("00+", str(cell.code))
        return cell.as_shown() if is_code else _value(float(cell))

    return table._replace(columns=[list(map(bare, cells)) for cells in table.columns])


class SheetRecords(BlockRecords):
    def __init__(self, reading: Reading, first_line: int, rows: Sequence[Sequence[Any]]) -> None:
        super().__init__(reading, range(first_line, first_line + len(rows)))
        self.rows = rows
        names = {"", *map(plain, self.layout.names)}
        for row, text in enumerate(self.column(self.layout.columns.text[0])):
            if plain(text[:200]) in names:
                note_if_no_data(self, row, list(map(cell_text, rows[row])))

    def column(self, column: Column) -> list[str]:
        columns = self.layout.columns
        is_amount = column == columns.weight or (len(columns.label) > 1 and column in columns.label)
        text_of = shown if is_amount else cell_text
        texts = [text_of(cells[column.position]) if column.position < len(cells) else "" for cells in self.rows]
        self.fault((row for row, text in enumerate(texts) if text is UNSAVED), f"in {quote(column.name)}, {_UNSAVED}")
        return texts

    def table(self, rows: Sequence[int]) -> OutputTable:
        layout = self.layout
        padded = [[*self.rows[row], *[""] * len(layout.names)] for row in rows]
        columns = [[_value(cells[place]) for cells in padded] for place in range(len(layout.names))]
        return OutputTable(layout.names, columns, typed=True, title=layout.title, sheet=layout.sheet)


def first_table(content: bytes, recognizer: Recognizer, whole: bool) -> tuple[Layout, list[list[Any]]]:
    """Return the layout and the rows of the first sheet that has the columns to read."""
    names, rows_of = _sheets(recognizer.name, content, recognizer.options.sheet, whole)
    refusals = []
    for name in names:
        rows = rows_of(name)
        texts = (Row(line, line, list(map(cell_text, cells))) for line, cells in enumerate(rows, 1))
        if not (sample := list(islice((row for row in texts if any(map(str.strip, row.cells))), SAMPLE_ROWS))):
            continue
        try:
            layout = recognizer.sheet_layout(Sample(Layout("xlsx"), sample))
        except InputError as error:
            refusals.append(error)
            continue
        if others := [quote(other) for other in names if other != name]:
            progress.warn(
                f"{recognizer.name}: only the sheet {quote(name)} is read. --sheet takes {', '.join(others)}."
            )
        return layout._replace(sheet=name, title=rows[: layout.title_lines]), rows
    if refusals:
        sheets = f" --sheet chooses among {', '.join(map(quote, names))}." if len(names) > 1 else ""
        raise InputError(recognizer.name, refusals[0].line, refusals[0].cause + sheets)
    return Layout("xlsx"), []


def _sheets(
    name: str, content: bytes, wanted: str | None, whole: bool
) -> tuple[list[str], Callable[[str], list[list[Any]]]]:
    """Return the name of the wanted sheet, or of all that are visible, and a function that gives one's rows from A1."""
    calamine = import_extra("python_calamine", extra="tables", purpose="reading a workbook")
    with _damage(name):
        if content.startswith(b"PK"):
            check_unpacked_size(name, content)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]

    def rows_of(title: str) -> list[list[Any]]:
        with _damage(name):
            try:
                sheet = book.get_sheet_by_name(title, load_merged_cells=True)
                merges = sheet.merged_cell_ranges
            except calamine.MergedCellsNotSupported:
                sheet = book.get_sheet_by_name(title, load_merged_cells=False)
                merges = list(opendocument_merges(content, book.sheet_names.index(title)))
            check_extent(name, *(last + 1 for last in sheet.end or (0, 0)))
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            add_details(content, title, rows, all_formats=whole)
        for (top, column), (bottom, _) in merges:  # only downwards: a title across the table is still one cell
            for cells in rows[top + 1 : bottom + 1]:
                if column < min(len(cells), len(rows[top])):
                    cells[column] = rows[top][column]
        return [[cell.value if type(cell) is calamine.CellError else cell for cell in row] for row in rows]

    if wanted:
        return [_named(name, [sheet.name for sheet in sheets], wanted)], rows_of
    return [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible], rows_of


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except (NbsvmError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a Rust panic is no Exception
        cause = (
            f"cannot read it as a workbook ({error}). Save it again without a password; if it is text, give --format."
        )
        raise InputError(name, None, cause) from None


def _named(name: str, sheets: list[str], wanted: str) -> str:
    numbered = [sheet for number, sheet in enumerate(sheets, 1) if str(number) == wanted]
    if matches := [sheet for sheet in sheets if plain(sheet) == plain(wanted)] or numbered:
        return matches[0]
    raise InputError(name, None, f"no sheet {quote(wanted)}. The sheets are: {', '.join(map(quote, sheets))}.")


def shortened(cells: Sequence[str]) -> list[str]:
    """Return a report's texts so that each fits in a cell."""
    kept = (
        cell.encode("utf-16-le", "replace")[: 2 * MAX_CHARACTERS - 6].decode("utf-16-le", "ignore") for cell in cells
    )
    return [cell if _length(cell) <= MAX_CHARACTERS else f"{start}..." for cell, start in zip(cells, kept, strict=True)]


def _length(text: str) -> int:
    """Excel counts UTF-16 units, of which an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def workbook_bytes(table: OutputTable) -> bytes:
    """Return a workbook of one sheet, in which text stays text."""
    xlsxwriter = import_extra("xlsxwriter", extra="tables", purpose="writing a workbook")
    columns = [
        (table.texts_at if place in table.lists else table.values_at)(place) for place in range(len(table.names))
    ]
    top = len(table.title)
    n_rows = top + 1 + len(columns[0])
    if n_rows > MAX_ROWS or len(columns) > MAX_COLUMNS:
        raise NbsvmError(f"a sheet holds {MAX_ROWS:,} rows x {MAX_COLUMNS:,} columns. Write .csv or .parquet.")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "remove_timezone": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # the same rows give the same bytes
        sheet = book.add_worksheet(re.sub(r"[][:*?/\\]", " ", table.sheet or "")[:31].strip("'") or None)
        format_of = cache(lambda code: book.add_format({"num_format": code}))
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})

        def write(row: int, place: int, cell: Any, style: Any = None) -> None:
            if isinstance(cell, bool):
                sheet.write_boolean(row, place, cell)
            elif (
                isinstance(cell, float | int) and math.isfinite(cell) and (isinstance(cell, float) or abs(cell) < 1e15)
            ):
                sheet.write_number(row, place, cell, format_of(cell.code) if type(cell) is FormattedNumber else None)
            elif isinstance(cell, datetime.timedelta):
                sheet.write_number(row, place, cell / datetime.timedelta(days=1), format_of("[h]:mm:ss"))
            elif type(cell) in _TIME_FORMATS and getattr(cell, "year", 1900) >= 1900:
                sheet.write_datetime(row, place, cell, format_of(_TIME_FORMATS[type(cell)]))
            elif (length := _length(text := whole_text(cell))) > MAX_CHARACTERS:
                cause = f"row {row + 1} has a text of {length:,} characters, and a cell holds {MAX_CHARACTERS:,}."
                raise NbsvmError(f"{cause} Write .csv, .jsonl or .parquet.")
            elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
                sheet.write_rich_string(row, place, text[0], text[1], text[2:])
            elif text:
                sheet.write_string(
                    row, place, text.encode(errors="replace").decode(), wrapped if "\n" in text else style
                )

        bold = book.add_format({"bold": True})
        for row, cells in enumerate([*table.title, table.names]):
            for place, cell in enumerate(cells):
                write(row, place, _value(cell), bold if row == top else None)
        for place, cells in enumerate(columns):
            for row, cell in enumerate(cells, top + 1):
                write(row, place, cell)
            widest = max(
                len((cell_text if type(cell) is FormattedNumber else whole_text)(cell))
                for cell in (table.names[place], *cells[:1000])
            )
            sheet.set_column(place, place, min(widest + 3, WIDEST_COLUMN))
        for row, cells in enumerate(zip(*columns, strict=True), top + 1):  # LibreOffice does not fit them by itself
            if breaks := max(cell.count("\n") if isinstance(cell, str) else 0 for cell in cells):
                sheet.set_row(row, LINE_HEIGHT * min(breaks + 1, MOST_LINES_SHOWN))
        sheet.freeze_panes(top + 1, 0)
        sheet.autofilter(top, 0, n_rows - 1, len(columns) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    return content.getvalue()
