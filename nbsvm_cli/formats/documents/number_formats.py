"""What calamine does not read of an .xlsx file: the formats of numbers and dates, and formulas without a value."""

import datetime
import io
import math
import posixpath
import re
import zipfile
from contextlib import suppress
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree

from nbsvm_cli.formats.documents.cells import shown
from nbsvm_cli.formats.documents.workbook_limits import column_number, whole_tags
from nbsvm_cli.formats.fields import NUMBER

_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_BUILT_IN |= dict.fromkeys(("37", "38"), "#,##0;(#,##0)") | dict.fromkeys(("39", "40"), "#,##0.00;(#,##0.00)")
# What stands around the digits. Only the groups show: the rest is padding and colour.
_LITERAL = r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|[_*].|\[[A-Za-z]+[0-9]*\]|([-+$€£¥() %])'
_SECTION = (
    rf"(?P<before>(?:{_LITERAL})*+)"
    rf"(?P<whole>[#0]++(?:,[#0]++)*+)(?:\.(?P<decimals>0*+#*+))?"
    rf"(?P<after>(?:{_LITERAL})*+)"
)
_ADDRESS = rb'[^<>]{0,200}?\br="([A-Z]{1,3})([0-9]{1,10})"[^<>]{0,200}+>\s*+'
_FORMULA = rb"<(?:\w+:)?f\b[^<>]*+>(?:[^<>]*+</(?:\w+:)?f>)?\s*+"
_VALUE = rb"<(?:\w+:)?v>([^<>]*+)"
_STYLED_CELL = re.compile(rb'c (?=[^<>]{0,200}?\bs="([0-9]+)")%s(?:%s)?%s' % (_ADDRESS, _FORMULA, _VALUE))
_FORMULA_CELL = re.compile(rb"c (?=([^<>]{0,200}+))%s%s(?:%s)?" % (_ADDRESS, _FORMULA, _VALUE))
UNSAVED = "=(no saved value)"  # stands in such a formula's cell
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class FormattedNumber(float):
    """A cell's number, with its format: a code, or a built-in format's number. `time` is a date's or time's value."""

    code: str | int = "General"
    time: Any = None

    def as_shown(self) -> str:
        """Return the number as the sheet shows it, or plain if the format is more than digits between literals."""
        if self.time is not None:
            return shown(self.time)
        if isinstance(self.code, int) or re.search(r"\[[<>=]", self.code):  # a condition, as in [>=1000]
            return shown(self)
        sections = self.code.split(";")
        has_sign = self < 0 and len(sections) > 1
        if not (section := _section(sections[has_sign])) or not math.isfinite(self):
            return shown(self)
        before, whole, decimals, after, percent = section
        number = Decimal(f"{abs(self):.15g}").scaleb(2 * percent)
        number = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING)
        digits, _, fraction = f"{number:{',' if ',' in whole else ''}f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        sign = "-" if self < 0 and number and not has_sign else ""
        return f"{sign}{before}{digits.zfill(whole.count('0'))}{fraction and '.' + fraction}{after}".strip()


@lru_cache
def _section(code: str) -> tuple[str, str, str, str, bool] | None:
    """Return the text before the digits, their pattern on each side of the point, the text after, and whether %."""
    if len(code) > 255 or not (parts := re.fullmatch(_SECTION, code)):
        return None
    before, after = (re.findall(_LITERAL, parts[side]) for side in ("before", "after"))
    percent = any(literal[-1] == "%" for literal in before + after)
    return "".join(map("".join, before)), parts["whole"], parts["decimals"] or "", "".join(map("".join, after)), percent


def add_details(content: bytes, title: str, rows: list[list[Any]], all_formats: bool) -> None:
    """Put a FormattedNumber or UNSAVED in the cells of this sheet that need one. Other kinds of workbook stay plain."""
    with (
        suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
        archive.open(_sheet_part(archive, title)) as stream,
    ):
        codes = _codes(archive) if "xl/styles.xml" in archive.namelist() else {}
        if not all_formats:  # only those that write digits change how a cell reads
            codes = {style: code for style, code in codes.items() if isinstance(code, str) and re.search("[#0]", code)}
        settings = _elements(archive, "xl/workbook.xml", "*")
        is_on = {name for element in settings for name, value in element.items() if value in ("1", "true")}
        # A library that cannot calculate saves no value, or saves 0 and asks for a calculation on loading.
        placeholders = (b"", b"0") if "fullCalcOnLoad" in is_on else (b"",)
        for chunk in whole_tags(stream, b"row>"):
            for style, letters, number, value in _STYLED_CELL.findall(chunk) if codes else ():
                if style in codes:
                    cells, place = _cell_at(rows, letters, number)
                    cells[place] = _formatted(cells[place], value, codes[style], "date1904" in is_on)
            for attributes, letters, number, value in (
                _FORMULA_CELL.findall(chunk) if b"f>" in chunk or b"f t=" in chunk else ()
            ):
                if value in placeholders and b't="str"' not in attributes and b't="b"' not in attributes:
                    cells, place = _cell_at(rows, letters, number)
                    cells[place] = UNSAVED


def _cell_at(rows: list[list[Any]], letters: bytes, number: bytes) -> tuple[list[Any], int]:
    """Return a cell's row and its place there. calamine leaves out the last rows and columns if they have no values."""
    rows += ([] for _ in range(max(int(number), 1) - len(rows)))
    cells, column = rows[int(number) - 1], column_number(letters)
    cells += [""] * (column - len(cells))
    return cells, column - 1


def _formatted(cell: Any, saved: bytes, code: str | int, from_1904: bool) -> Any:
    if type(cell) is float:
        number = FormattedNumber(cell)
    elif isinstance(cell, datetime.date | datetime.time | datetime.timedelta) and re.fullmatch(NUMBER, saved):
        number = FormattedNumber(float(saved) + (1462 if from_1904 and isinstance(cell, datetime.date) else 0))
        number.time = cell
    else:
        return cell
    number.code = code
    return number


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """Return the attributes of the elements at a path, without their namespaces."""
    elements = ElementTree.fromstring(archive.read(part)).iterfind(path)
    return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in elements]


def _codes(archive: zipfile.ZipFile) -> dict[bytes, str | int]:
    """Return the format of each style that is neither General nor Text, by the style's number."""
    custom = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes: dict[str, str | int] = {str(number): number for number in range(1, 82)}
    codes |= _BUILT_IN | {entry["numFmtId"]: entry["formatCode"] for entry in custom}
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    by_style = {b"%d" % number: codes.get(style.get("numFmtId", ""), "General") for number, style in enumerate(styles)}
    return {style: code for style, code in by_style.items() if code not in ("General", "@", 49)}


def _sheet_part(archive: zipfile.ZipFile, title: str) -> str:
    ids = {sheet["name"]: sheet["id"] for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")}
    targets = {link["Id"]: link["Target"] for link in _elements(archive, "xl/_rels/workbook.xml.rels", "*")}
    return posixpath.join("xl", targets[ids[title]]).lstrip("/")
