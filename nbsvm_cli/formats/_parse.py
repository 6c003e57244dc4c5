# mypy: disable-error-code="valid-type"
"""Compiled parsers of untrusted text: svmlight rows, and tables of numbers.

A block ends with a line break, which stops every scan. The outputs are sized by counting its line breaks and colons.
"""

import cython
import numpy as np
from cython import bint, double, longdouble, longlong, p_const_uchar, uchar, ulonglong
from cython.cimports.libc.float import LDBL_MANT_DIG
from cython.cimports.libc.math import isfinite
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memchr, memcpy, memset
from cython.cimports.nbsvm_cli.core._cpu import trailing_zeros

MARK_BITS = cython.declare(cython.const[cython.int], 12)
TENS = cython.declare(double[23])
LONG_TENS = cython.declare(longdouble[28])
LONG_TENS[0] = 1
for power in range(27):
    LONG_TENS[power + 1] = LONG_TENS[power] * 10
for power in range(23):
    TENS[power] = 10**power
WHOLE_TENS = cython.declare(ulonglong[9], [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_digit(byte: uchar) -> bint:
    return cython.cast(uchar, byte - 48) < 10


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_break(byte: uchar) -> bint:
    return byte == 10 or byte == 13


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def ends_row(byte: uchar) -> bint:
    return is_break(byte) or byte == ord("#")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def skip_blanks(at: p_const_uchar) -> p_const_uchar:
    while at[0] == 32 or at[0] == 9:
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def next_line(at: p_const_uchar, end: p_const_uchar) -> p_const_uchar:
    while not is_break(at[0]):
        at += 1
    return at + 2 if at[0] == 13 and at + 1 < end and at[1] == 10 else at + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def read_digits(at: p_const_uchar, end: p_const_uchar, number: cython.p_ulonglong) -> p_const_uchar:
    """Append a run of digits to a number, eight at a time: where the run ends cannot be predicted. Return its end."""
    every_byte: ulonglong = 0x0101010101010101
    pairs: ulonglong = 0x00FF00FF00FF00FF
    quads: ulonglong = 0x0000FFFF0000FFFF
    word = cython.declare(ulonglong)
    while end - at >= 8:
        memcpy(cython.address(word), at, 8)
        word ^= 0x30 * every_byte
        others: ulonglong = ((word + 0x76 * every_byte) | word) & (0x80 * every_byte)
        count: cython.int = trailing_zeros(others) >> 3 if others else 8
        word = (word << (32 - 4 * count)) << (32 - 4 * count)  # a single shift by 64 would be undefined
        word = (word * 2561) >> 8  # neighbours join into numbers of 2, 4 and then 8 digits
        word = ((word & pairs) * 6553601) >> 16
        word = ((word & quads) * ((cython.cast(ulonglong, 10_000) << 32) + 1)) >> 32
        number[0] = number[0] * WHOLE_TENS[count] + word
        at += count
        if others:
            return at
    while is_digit(at[0]):
        number[0] = number[0] * 10 + (at[0] - 48)
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def read_number(start: p_const_uchar, end: p_const_uchar, out: cython.p_double) -> p_const_uchar:
    """Read a finite decimal number that ends its field. Return where it ends, or NULL."""
    negative: bint = start[0] == ord("-")
    first: p_const_uchar = start + (negative | (start[0] == ord("+")))
    at: p_const_uchar = first
    mantissa: ulonglong = 0
    exponent: longlong = 0
    while is_digit(at[0]):
        mantissa = mantissa * 10 + (at[0] - 48)
        at += 1
    digits: longlong = at - first
    if at[0] == ord("."):
        at += 1
        fraction: p_const_uchar = at
        at = read_digits(at, end, cython.address(mantissa))
        exponent = fraction - at
        digits -= exponent
    if digits == 0:
        return cython.NULL
    if at[0] != 32:
        if at[0] | 32 == ord("e"):
            sign: longlong = -1 if at[1] == ord("-") else 1
            at += 2 if sign < 0 or at[1] == ord("+") else 1
            if not is_digit(at[0]):
                return cython.NULL
            written: longlong = 0
            while is_digit(at[0]):
                written = min(written * 10 + (at[0] - 48), 1_000_000_000)
                at += 1
            exponent += sign * written
        if at[0] != 32 and at[0] != 9 and not ends_row(at[0]):
            return cython.NULL
    if digits <= 15 and -22 <= exponent <= 0:  # both operands are exact, so the quotient is rounded once
        out[0] = cython.cast(longlong, mantissa) / TENS[-exponent]
    else:
        out[0] = long_number(first, mantissa, digits, exponent)
        if not isfinite(out[0]):
            return cython.NULL
    out[0] *= 1 - 2 * negative
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def long_number(first: p_const_uchar, mantissa: ulonglong, digits: longlong, exponent: longlong) -> double:
    """Convert a model's 17 digits in extended precision, and leave the hard cases to strtod."""
    at: p_const_uchar = first
    while at[0] == 48 or at[0] == ord("."):
        digits -= at[0] == 48
        at += 1
    if LDBL_MANT_DIG >= 64 and digits <= 18 and -27 <= exponent <= 0:
        wide: longdouble = cython.cast(longlong, mantissa) / LONG_TENS[-exponent]
        rounded: double = cython.cast(double, wide)
        # Rounding twice errs only if `wide` lies midway between two doubles: then its mirror image is a double too.
        mirror: longdouble = wide + (wide - rounded)
        if wide == rounded or mirror != cython.cast(double, mirror):
            return rounded
    return strtod(cython.cast(cython.p_const_char, first), cython.NULL)


@cython.cfunc
def count_marks(block: cython.const[uchar][::1]) -> tuple[longlong, longlong]:
    """Return the number of line-break bytes and of colons."""
    size: longlong = block.shape[0]
    if size == 0 or not is_break(block[size - 1]):
        raise ValueError("a block must end with a line break")
    at: p_const_uchar = cython.address(block[0])
    breaks: longlong = 0
    colons: longlong = 0
    i: cython.int
    with cython.nogil:
        while size > 0:  # byte-sized counters let the compiler use full vector registers
            step: cython.int = min(size, 240)
            some_breaks: uchar = 0
            some_colons: uchar = 0
            for i in range(step):
                some_breaks += (at[i] == 10) | (at[i] == 13)
                some_colons += at[i] == ord(":")
            breaks += some_breaks
            colons += some_colons
            at += step
            size -= step
    return breaks, colons


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_mark(start: p_const_uchar, stop: p_const_uchar) -> cython.short:
    """Return the number that the blanks before `stop` spell, or 0. See marks.py."""
    blanks: p_const_uchar = stop
    while blanks > start and ((blanks - 1)[0] == 32 or (blanks - 1)[0] == 9):
        blanks -= 1
    mark: cython.short = 0
    i: cython.int
    if stop - blanks == 2 + MARK_BITS and blanks[0] == 32 and blanks[1] == 9:
        for i in range(MARK_BITS):
            mark = 2 * mark + (blanks[2 + i] == 9)
    return mark


def svmlight(block: cython.const[uchar][::1], base: cython.int) -> tuple:
    """Return (labels, lines, marks, indptr, indices, values, lines read, tidy, the first bad field's offset or -1).

    `tidy` says that indices ascend and no value is zero. After a bad field, the rows before it are returned.
    """
    breaks, colons = count_marks(block)
    labels, lines, indptr = np.empty(breaks), np.empty(breaks, np.int64), np.zeros(breaks + 1, np.int64)
    indices, values = np.empty(colons + 1, np.int32), np.empty(colons + 1)
    marks = np.empty(breaks, np.int16)
    mark_of: cython.short[::1] = marks
    label_of: double[::1] = labels
    line_of: longlong[::1] = lines
    end_of: longlong[::1] = indptr
    index_of: cython.int[::1] = indices
    value_of: double[::1] = values
    start: p_const_uchar = cython.address(block[0])
    end: p_const_uchar = start + block.shape[0]
    at: p_const_uchar = start
    field: p_const_uchar = start
    rows: longlong = 0
    entries: longlong = 0
    line: longlong = 0
    tidy: bint = True
    with cython.nogil:
        while at < end:
            line += 1
            field = skip_blanks(at)
            if ends_row(field[0]):
                at = next_line(field, end)
                continue
            at = read_number(field, end, cython.address(label_of[rows]))
            previous: longlong = -1
            while at != cython.NULL:
                field = at = skip_blanks(at)
                index: longlong = 0
                while is_digit(at[0]) and index <= 2147483647:
                    index = index * 10 + (at[0] - 48)
                    at += 1
                if at == field:
                    if ends_row(at[0]):
                        break
                    at = skip_query_id(at, end) if previous < 0 else cython.NULL
                    continue
                index -= base
                if at[0] != ord(":") or not 0 <= index < 2147483647:
                    at = cython.NULL
                    break
                at = read_number(at + 1, end, cython.address(value_of[entries]))
                index_of[entries] = index
                tidy &= (index > previous) & (at == cython.NULL or value_of[entries] != 0)
                previous = index
                entries += 1
            if at == cython.NULL:
                break
            line_of[rows], mark_of[rows] = line, read_mark(start, at)
            rows += 1
            end_of[rows] = entries
            at = next_line(at, end)
    entries = end_of[rows]
    bad = field - start if at == cython.NULL else -1
    by_row = labels[:rows], lines[:rows], marks[:rows], indptr[: rows + 1]
    return *by_row, indices[:entries], values[:entries], line, tidy, bad


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def skip_query_id(at: p_const_uchar, end: p_const_uchar) -> p_const_uchar:
    unused = cython.declare(double)
    if at[0] == ord("q") and at[1] == ord("i") and at[2] == ord("d") and at[3] == ord(":"):
        return read_number(at + 4, end, cython.address(unused))
    return cython.NULL


def table(block: cython.const[uchar][::1], width: longlong) -> tuple:
    """Return (numbers (n, width), lines, lines read, offset of the first bad field or -1).

    A short row is bad at its end, and a long one at its first surplus field.
    """
    most: longlong = min(count_marks(block)[0], block.shape[0] // (2 * width) + 1)
    numbers, lines = np.empty((most, width)), np.empty(most, np.int64)
    number_of: double[:, ::1] = numbers
    line_of: longlong[::1] = lines
    start: p_const_uchar = cython.address(block[0])
    end: p_const_uchar = start + block.shape[0]
    at: p_const_uchar = start
    field: p_const_uchar = start
    rows: longlong = 0
    line: longlong = 0
    column: longlong
    with cython.nogil:
        while at < end:
            line += 1
            field = skip_blanks(at)
            if not ends_row(field[0]):
                for column in range(width):
                    at = read_number(field, end, cython.address(number_of[rows, column]))
                    if at == cython.NULL:
                        break
                    field = skip_blanks(at)
                if at == cython.NULL or not ends_row(field[0]):
                    at = cython.NULL
                    break
                line_of[rows] = line
                rows += 1
            at = next_line(field, end)
    return numbers[:rows], lines[:rows], line, field - start if at == cython.NULL else -1


def first_cells(block: bytes) -> tuple:
    """Return each line's text before its first tab, and the block with spaces in place of that text."""
    cells, blanked = [], bytearray(block)
    at: cython.p_char = blanked
    end: cython.p_char = at + len(block)
    while at < end:
        line_end = cython.cast(cython.p_char, memchr(at, 10, end - at))
        if line_end == cython.NULL:
            raise ValueError("a block must end with a line break")
        size: cython.Py_ssize_t = 0
        while at + size < line_end and at[size] != 9:
            size += 1
        cells.append(at[:size])
        memset(at, 32, size)
        at = line_end + 1
    return cells, bytes(blanked)
