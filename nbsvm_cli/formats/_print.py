# mypy: disable-error-code="valid-type, index"
"""Compiled writers of svmlight rows and tables of numbers. Each sizes its buffer for the longest possible text."""

import cython
import numpy as np
from cython import double, longdouble, longlong, p_char, ulonglong
from cython.cimports.libc.float import LDBL_MANT_DIG
from cython.cimports.libc.math import fabs, fabsl, llrintl, signbit
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memcpy, memset

NUMBER = cython.declare(cython.const[cython.int], 26)  # "-1.2345678901234567e-308", a separator and snprintf's NUL
SLACK = cython.declare(cython.const[cython.int], 64)  # fixed-size copies may run this far past the text
Printed = cython.struct(bits=ulonglong, size=longlong, text=cython.char[32])
PAIRS = cython.declare(cython.char[200])
TENS = cython.declare(longdouble[28])
WHOLE_TENS = cython.declare(ulonglong[19])
TENS[0] = 1
for power in range(27):
    TENS[power + 1] = TENS[power] * 10
for power in range(19):
    WHOLE_TENS[power] = 10**power
for pair in range(100):
    PAIRS[2 * pair], PAIRS[2 * pair + 1] = 48 + pair // 10, 48 + pair % 10


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_digits(at: p_char, number: ulonglong, count: cython.int) -> cython.void:
    while count >= 2:
        count -= 2
        memcpy(at + count, PAIRS + 2 * (number % 100), 2)
        number //= 100
    if count:
        at[0] = 48 + number


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_whole(at: p_char, number: ulonglong) -> p_char:
    count: cython.int = 1
    while count < 19 and number >= WHOLE_TENS[count]:
        count += 1
    put_digits(at, number, count)
    return at + count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def put_number(at: p_char, number: double, digits: cython.int) -> p_char:
    """Write as printf's %.{digits}g, but whole numbers in full. The hard cases go to snprintf."""
    at[0] = ord("-")
    at += signbit(number) != 0
    size: double = fabs(number)
    if size < 1e15 and size == cython.cast(longlong, size):
        return put_whole(at, cython.cast(longlong, size))
    bits = cython.declare(longlong)
    memcpy(cython.address(bits), cython.address(size), 8)
    exponent: longlong = (((bits >> 52) - 1023) * 78913) >> 18  # floor(log10(size)), or one less
    shift: longlong = digits - 1 - exponent
    if 1 <= shift <= (27 if LDBL_MANT_DIG >= 64 else 22 if digits <= 15 else 0):
        above: cython.bint = size * TENS[shift] >= TENS[digits]
        scaled: longdouble = size * TENS[shift - above]
        mantissa: longlong = llrintl(scaled)
        if fabsl(scaled - mantissa) != 0.5 and cython.cast(ulonglong, mantissa) != WHOLE_TENS[digits]:
            return put_mantissa(at, mantissa, digits, exponent + above)
    return at + snprintf(at, NUMBER, "%.*g", digits, size)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_mantissa(at: p_char, mantissa: ulonglong, digits: cython.int, exponent: cython.int) -> p_char:
    """Write mantissa x 10 ** (exponent + 1 - digits), for -28 < exponent < digits."""
    i: cython.int
    if -4 <= exponent < 0:
        memcpy(at, b"0.0000", 6)
        at += 1 - exponent
        put_digits(at, mantissa, digits)
        at += digits
    else:
        put_digits(at + 1, mantissa, digits)
        whole: cython.int = max(exponent, 0) + 1
        for i in range(whole):
            at[i] = at[i + 1]
        at[whole] = ord(".")
        at += digits + 1
    while (at - 1)[0] == 48:
        at -= 1
    at -= (at - 1)[0] == ord(".")
    if exponent < -4:
        memcpy(at, b"e-", 2)
        put_digits(at + 2, -exponent, 2)
        at += 4
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def put_label(at: p_char, label: double) -> p_char:
    """Write a label so that it reads back exactly, and 0.1 as 0.1."""
    end: p_char = put_number(at, label, 15)
    if fabs(label) < 1e15 and label == cython.cast(longlong, label):
        return end
    end[0] = 0
    return end if strtod(at, cython.NULL) == label else put_number(at, label, 17)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_remembered(at: p_char, number: double, digits: cython.int, recent: cython.pointer[Printed]) -> p_char:
    """Do as put_number, or copy the text from one of the 256 `recent` numbers: rare features have equal ratios."""
    bits = cython.declare(ulonglong)
    memcpy(cython.address(bits), cython.address(number), 8)
    golden: ulonglong = 0x9E3779B97F4A7C15
    slot: cython.pointer[Printed] = recent + ((bits * golden) >> 56)
    if slot.bits == bits and slot.size:
        memcpy(at, slot.text, 32)
    else:
        slot.bits, slot.size = bits, put_number(at, number, digits) - at
        memcpy(slot.text, at, 32)
    return at + slot.size


def svmlight(
    labels: cython.const[double][::1],
    indptr: cython.const[longlong][::1],
    indices: cython.const[cython.int][::1],
    values: cython.const[double][::1] | None,
    digits: cython.int,
    ending: bytes,
) -> memoryview:
    """Return one-based rows without their zeros, each followed by `ending`. Values are all 1 when None."""
    ones: cython.bint = values is None
    ending_size: cython.size_t = len(ending)
    ending_text: cython.p_const_char = ending
    text = np.empty(labels.shape[0] * (NUMBER + ending_size) + indices.shape[0] * (12 + NUMBER) + SLACK, np.uint8)
    view: cython.uchar[::1] = text
    start = cython.cast(p_char, cython.address(view[0]))
    at: p_char = start
    row: cython.Py_ssize_t
    entry: longlong
    with cython.nogil:
        for row in range(labels.shape[0]):
            at = put_label(at, labels[row])
            for entry in range(indptr[row], indptr[row + 1]):
                value: double = 1.0 if ones else values[entry]
                if value == 0:
                    continue
                at[0] = 32
                at = put_whole(at + 1, cython.cast(cython.uint, indices[entry]) + 1)
                memcpy(at, b":1", 2)
                at = at + 2 if value == 1 else put_number(at + 1, value, digits)
            memcpy(at, ending_text, ending_size)
            at += ending_size
    return text.data[: at - start]


def table(numbers: cython.const[double][:, ::1], digits: cython.int, separator: cython.char, end: bytes) -> memoryview:
    """Return a line per row, each closed by `end`."""
    end_text: cython.p_const_char = end
    end_size: cython.Py_ssize_t = len(end)
    text = np.empty(numbers.shape[0] * (numbers.shape[1] * NUMBER + end_size) + SLACK, np.uint8)
    view: cython.uchar[::1] = text
    start = cython.cast(p_char, cython.address(view[0]))
    at: p_char = start
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    recent = cython.declare(Printed[256])
    with cython.nogil:
        memset(recent, 0, cython.sizeof(recent))
        for row in range(numbers.shape[0]):
            for column in range(numbers.shape[1]):
                number: double = numbers[row, column]
                if 0 < number < 1e15 and number == cython.cast(longlong, number):  # an index never comes again
                    at = put_whole(at, cython.cast(longlong, number))
                else:
                    at = put_remembered(at, number, digits, recent)
                at[0] = separator
                at += column + 1 < numbers.shape[1]
            memcpy(at, end_text, end_size)
            at += end_size
    return text.data[: at - start]
