"""The formats that an .xlsx file gives its numbers, which calamine does not read: 15%, 00123, $1,200.50."""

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

_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%", "11": "0.00E+00"}
_BUILT_IN |= dict.fromkeys(("37", "38"), "#,##0;(#,##0)") | dict.fromkeys(("39", "40"), "#,##0.00;(#,##0.00)")
# What stands around the digits. Only the groups show: the rest is padding and colour.
_LITERAL = r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|[_*].|\[[A-Za-z]+[0-9]*\]|([-+$€£¥() %])'
_SECTION = (
    rf"(?P<before>(?:{_LITERAL})*+)"
    rf"(?P<whole>[#0]++(?:,[#0]++)*+)(?:\.(?P<decimals>0*+#*+))?"
    rf"(?P<after>(?:{_LITERAL})*+)"
)
_STYLED_CELL = re.compile(rb'c (?=[^<>]{0,200}?\bs="([0-9]+)")[^<>]{0,200}?\br="([A-Z]{1,3})([0-9]{1,10})"')
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


class FormattedNumber(float):
    """A cell's number, with the code of its format."""

    code = "General"

    def as_shown(self) -> str:
        """Return the number as the sheet shows it, or plain if the format is more than digits between literals."""
        sections = self.code.split(";")
        own_sign = self < 0 and len(sections) > 1
        if not (section := _section(sections[own_sign])) or not math.isfinite(self):
            return shown(self)
        before, whole, decimals, after, percent = section
        number = Decimal(f"{abs(self):.15g}").scaleb(2 * percent)
        number = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING)
        digits, _, fraction = f"{number:{',' * (',' in whole)}f}".partition(".")
        fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
        sign = "-" if self < 0 and number and not own_sign else ""
        return f"{sign}{before}{digits.zfill(whole.count('0'))}{'.' * bool(fraction)}{fraction}{after}".strip()


@lru_cache
def _section(code: str) -> tuple[str, str, str, str, bool] | None:
    """Return the text before the digits, their pattern on each side of the point, the text after, and whether %."""
    if len(code) > 255 or not (parts := re.fullmatch(_SECTION, code)):
        return None
    before, after = (re.findall(_LITERAL, parts[side]) for side in ("before", "after"))
    percent = any(literal[-1] == "%" for literal in before + after)
    return "".join(map("".join, before)), parts["whole"], parts["decimals"] or "", "".join(map("".join, after)), percent


def add_formats(content: bytes, title: str, rows: list[list[Any]]) -> None:
    """Make a FormattedNumber of each number of this sheet that has a format. Other kinds of workbook stay plain."""
    with (
        suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        if not (codes := _codes(archive)):
            return
        with archive.open(_sheet_part(archive, title)) as stream:
            for chunk in whole_tags(stream):
                for style, letters, number in _STYLED_CELL.findall(chunk):
                    if style in codes and 0 < int(number) <= len(rows):
                        cells, place = rows[int(number) - 1], column_number(letters) - 1
                        if place < len(cells) and type(cells[place]) is float:
                            cells[place] = FormattedNumber(cells[place])
                            cells[place].code = codes[style]


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """Return the attributes of the elements at a path, without their namespaces."""
    elements = ElementTree.fromstring(archive.read(part)).iterfind(path)
    return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in elements]


def _codes(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """Return the format of each style that writes digits, by the style's number."""
    custom = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {entry["numFmtId"]: entry["formatCode"] for entry in custom}
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    return {
        b"%d" % number: code
        for number, style in enumerate(styles)
        if re.search("[#0]", code := codes.get(style.get("numFmtId", ""), ""))
    }


def _sheet_part(archive: zipfile.ZipFile, title: str) -> str:
    ids = {sheet["name"]: sheet["id"] for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")}
    targets = {link["Id"]: link["Target"] for link in _elements(archive, "xl/_rels/workbook.xml.rels", "*")}
    return posixpath.join("xl", targets[ids[title]]).lstrip("/")
