# mypy: disable-error-code="valid-type"
"""The compiled loops behind blocks.py. The csv module reads the same cells, but slowly and under the GIL."""

import cython
import numpy as np
from cython import longlong, uchar
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.libc.string import memchr, memcpy

TAB = cython.declare(cython.const[cython.int], 9)
LF = cython.declare(cython.const[cython.int], 10)
CR = cython.declare(cython.const[cython.int], 13)
SPACE = cython.declare(cython.const[cython.int], 32)
QUOTE = cython.declare(cython.const[cython.int], 34)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def find(text: cython.p_const_uchar, byte: cython.int, start: longlong, end: longlong) -> longlong:
    """Return the first place of the byte in text[start:end], or else `end`."""
    match: cython.p_const_uchar = cython.cast(cython.p_const_uchar, memchr(text + start, byte, end - start))
    return match - text if match else end


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def count(text: cython.p_const_uchar, byte: uchar, start: longlong, end: longlong) -> longlong:
    total: longlong = 0
    at: longlong
    while start < end:  # a count of one byte lets the compiler compare many at once
        in_run: uchar = 0
        for at in range(start, min(start + 240, end)):
            in_run += text[at] == byte
        total += in_run
        start += 240
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def closing_quote(text: cython.p_const_uchar, opening: longlong, end: longlong) -> longlong:
    """Return the place of the next quotation mark that is not doubled, or else `end`."""
    at: longlong = find(text, QUOTE, opening + 1, end)
    while at + 1 < end and text[at + 1] == QUOTE:
        at = find(text, QUOTE, at + 2, end)
    return at


def cut(data: bytes, delimiter: cython.int, quoted: cython.bint, most_cells: longlong, last: cython.bint) -> tuple:
    """Cut the whole rows at the start of `data` into cells. A delimiter of LF gives one cell a line.

    Return rows, (n_rows + 1, 4): first byte, first cell, lines before it, and whether its quotation marks are unpaired;
    and cells, (n_cells, 3): first byte, end, and whether it was quoted. An unpaired row is its first line alone.
    Unless `quoted`, the last of `most_cells` takes the rest of its line. Unless `last`, a quoted cell may close later.
    """
    text: cython.p_const_uchar = data
    size: longlong = data.rfind(b"\n") + 1  # every search below ends at this LF
    with cython.nogil:
        n_lines: longlong = count(text, LF, 0, size)
        n_delimiters: longlong = 0 if delimiter == LF else count(text, delimiter, 0, size)
    row_table, cell_table = np.empty((n_lines + 1, 4), np.int64), np.empty((n_lines + n_delimiters, 3), np.int64)
    rows: longlong[:, ::1] = row_table
    cells: longlong[:, ::1] = cell_table
    row: longlong = 0
    cell: longlong = 0
    line: longlong = 0
    at: longlong = 0
    unpaired: cython.bint = False
    with cython.nogil:
        while True:
            rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = at, cell, line, unpaired
            if at == size:
                break
            line_end: longlong = find(text, LF, at, size)
            while at <= line_end:
                start: longlong = at
                while quoted and delimiter != TAB and text[at] == SPACE:
                    at += 1
                enclosed: cython.bint = quoted and not unpaired and text[at] == QUOTE
                if enclosed:
                    start = at + 1
                    end: longlong = closing_quote(text, at, size)
                    if end == size:
                        at = size + 1
                        break
                    if end > line_end:
                        line += count(text, LF, start, end)
                        line_end = find(text, LF, end, size)
                    at = end + 1 + (text[end + 1] == CR and end + 2 == line_end)
                    if at != line_end and text[at] != delimiter:
                        break
                else:
                    takes_the_rest: cython.bint = delimiter == LF or (
                        not quoted and cell - rows[row, 1] + 1 == most_cells
                    )
                    at = line_end if takes_the_rest else find(text, delimiter, at, line_end)
                    end = at - (at == line_end and at > start and text[at - 1] == CR)
                    # In TSV, a spreadsheet quotes only the few cells that need it, which its doubled marks give away.
                    if delimiter == TAB and text[start] == QUOTE and closing_quote(text, start, end) == end - 1:
                        enclosed = end - start == 2 or find(text, QUOTE, start + 1, end) < end - 1
                        start, end = start + enclosed, end - enclosed
                cells[cell, 0], cells[cell, 1], cells[cell, 2] = start, end, enclosed
                cell += 1
                at += 1
            if at == line_end + 1:
                row, line, unpaired = row + 1, line + 1, False
            elif at > size and not last:
                break
            else:
                at, cell, line, unpaired = rows[row, 0], rows[row, 1], rows[row, 2], True
    return row_table[: row + 1], cell_table[: rows[row, 1]]


def decode(data: bytes, cells: cython.const[longlong][:, ::1], chosen: cython.const[longlong][::1]) -> tuple:
    """Return the chosen cells as strings, and the places among them of those that are not UTF-8. Cell -1 is empty."""
    text: cython.p_char = data
    strings: list = [""] * chosen.shape[0]
    undecodable: list = []
    undoubled: bytearray = bytearray()
    place: cython.Py_ssize_t
    for place in range(chosen.shape[0]):
        cell: longlong = chosen[place]
        if cell < 0:
            continue
        if cell >= cells.shape[0] or not 0 <= cells[cell, 0] <= cells[cell, 1] <= len(data):
            raise IndexError("the cell is outside its block")
        source: cython.p_char = text + cells[cell, 0]
        size: longlong = cells[cell, 1] - cells[cell, 0]
        if cells[cell, 2] and memchr(source, QUOTE, size):
            if len(undoubled) < size:
                undoubled = bytearray(2 * size)
            size = undouble(cython.cast(cython.p_const_uchar, source), size, undoubled)
            source = undoubled
        try:
            strings[place] = PyUnicode_DecodeUTF8(source, size, cython.NULL)
        except UnicodeDecodeError:
            strings[place] = PyUnicode_DecodeUTF8(source, size, "replace")
            undecodable.append(place)
    return strings, undecodable


@cython.cfunc
def undouble(source: cython.p_const_uchar, size: longlong, out: cython.p_char) -> longlong:
    at: longlong = 0
    written: longlong = 0
    while at < size:
        end: longlong = min(find(source, QUOTE, at, size) + 1, size)
        memcpy(out + written, source + at, end - at)
        written += end - at
        at = end + 1
    return written


def beyond_ascii(data: bytes, cells: cython.const[longlong][:, ::1], chosen: cython.const[longlong][::1]) -> np.ndarray:
    """Return whether each chosen cell holds anything but ASCII."""
    text: cython.p_const_uchar = data
    size: longlong = len(data)
    flags = np.zeros(chosen.shape[0], np.uint8)
    flags_view: uchar[::1] = flags
    place: cython.Py_ssize_t
    at: longlong
    with cython.nogil:
        for place in range(chosen.shape[0]):
            if 0 <= chosen[place] < cells.shape[0]:
                bits: uchar = 0
                for at in range(max(cells[chosen[place], 0], 0), min(cells[chosen[place], 1], size)):
                    bits |= text[at]
                flags_view[place] = bits >> 7
    return flags.view(bool)
