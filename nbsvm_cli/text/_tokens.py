# mypy: disable-error-code="valid-type"
"""The compiled loops behind tokens.py, which holds the rules for all but ASCII."""

from collections.abc import Callable

import cython
import numpy as np
from cython import longlong, p_uchar, p_uint, p_ushort, uchar, ulonglong
from cython.cimports.cpython.bytearray import PyByteArray_AS_STRING, PyByteArray_FromStringAndSize, PyByteArray_Resize
from cython.cimports.cpython.bytes import PyBytes_AS_STRING
from cython.cimports.cpython.unicode import PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.nbsvm_cli.core._cpu import count_ones, trailing_zeros

Character = cython.fused_type(cython.uchar, cython.ushort, cython.uint)
SPACE = cython.declare(cython.const[uchar], 32)
DELETE = cython.declare(cython.const[uchar], 127)
PADDING = cython.declare(cython.const[longlong], 128)  # `cut` works on blocks of 64 bytes, and copies as many at once
# Times this, each byte's lowest bit lands in the top byte.
GATHER = cython.declare(cython.const[ulonglong], 0x0102040810204080)
RUN = cython.declare(cython.const[longlong], 32)  # characters
CACHED = cython.declare(cython.const[cython.uint], 0x10000)  # code points


def empty_cache() -> np.ndarray:
    """Return a word for each character: up to seven bytes of spelling, and on top 128 * its flag + its length + 1."""
    return np.zeros(CACHED, np.uint64)


def respell(texts: list, cache: ulonglong[::1], spell: Callable, normalize: Callable) -> tuple:
    """Return the texts, each with a space after it, as one buffer of UTF-8, and where each ends.

    ASCII stays. For the rest, spell(character) gives a flag byte and then the spelling, which `cache` keeps.
    A flag of 1 says that it depends on the neighbours, and the text is then done from normalize(text).
    """
    spellings: cython.p_ulonglong = cython.address(cache[0])
    buffer = PyByteArray_FromStringAndSize(cython.NULL, sum(map(len, texts)) + len(texts) + PADDING + 8 * RUN)
    ends = np.empty(len(texts), np.int64)
    end_of: longlong[::1] = ends
    size: longlong = 0
    row: cython.Py_ssize_t
    text: str
    for row in range(len(texts)):
        text = texts[row] if type(texts[row]) is str else str.__str__(texts[row])
        if text.isascii():
            memcpy(reserve(buffer, size + len(text)) + size, PyUnicode_DATA(text), len(text))
            size += len(text)
        else:
            end: longlong = respell_one(text, buffer, size, spellings, spell, False)
            size = end if end >= 0 else respell_one(normalize(text), buffer, size, spellings, spell, True)
        reserve(buffer, size + 1 + PADDING)[size] = SPACE
        size += 1
        end_of[row] = size
    return buffer, ends


@cython.cfunc
@cython.inline
def reserve(buffer: bytearray, size: longlong) -> cython.p_char:
    if size > len(buffer):
        PyByteArray_Resize(buffer, size + size // 2)
    return PyByteArray_AS_STRING(buffer)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def cached_length(spellings: cython.p_const_ulonglong, code: cython.uint, normalized: cython.bint) -> ulonglong:
    """Return the length of a character's spelling, or 8 or more if the cache cannot serve."""
    top: ulonglong = spellings[code] >> 56 if code < CACHED else 0
    return (top & 127 if normalized else top) - 1  # an empty word wraps around


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def respell_cached(
    characters: cython.pointer[Character],
    count: longlong,
    spellings: cython.p_const_ulonglong,
    normalized: cython.bint,
    out: cython.p_char,
    size: cython.p_longlong,
) -> longlong:
    """Copy runs of ASCII, and then spell one more run as far as the cache serves. Return the number of characters.

    `out` needs room after size[0] for all characters as ASCII, and for eight bytes each of the last run.
    """
    run = cython.declare(uchar[32])  # RUN
    done: longlong = 0
    written: longlong = size[0]
    at: cython.Py_ssize_t
    while done + RUN <= count:  # the compiler does many at once
        bits: Character = 0
        for at in range(RUN):
            bits |= characters[done + at]
            run[at] = characters[done + at]
        if bits >= 128:
            break
        memcpy(out + written, run, RUN)
        done, written = done + RUN, written + RUN
    end: longlong = min(done + RUN, count)
    while done < end:
        length: ulonglong = cached_length(spellings, characters[done], normalized)
        if length >= 8:
            break
        memcpy(out + written, spellings + characters[done], 8)
        done, written = done + 1, written + length
    size[0] = written
    return done


@cython.cfunc
@cython.exceptval(-2)
def respell_one(
    text: str,
    buffer: bytearray,
    size: longlong,
    spellings: cython.p_ulonglong,
    spell: Callable,
    normalized: cython.bint,
) -> longlong:
    count: longlong = len(text)
    width: cython.int = PyUnicode_KIND(text)
    data: cython.p_void = PyUnicode_DATA(text)
    at: longlong = 0
    while at < count:
        code: cython.uint = PyUnicode_READ(width, data, at)
        if cached_length(spellings, code, normalized) < 8:
            out: cython.p_char = reserve(buffer, size + count - at + 8 * RUN)
            filled: cython.p_longlong = cython.address(size)
            if width == 1:
                at += respell_cached(cython.cast(p_uchar, data) + at, count - at, spellings, normalized, out, filled)
            elif width == 2:
                at += respell_cached(cython.cast(p_ushort, data) + at, count - at, spellings, normalized, out, filled)
            else:
                at += respell_cached(cython.cast(p_uint, data) + at, count - at, spellings, normalized, out, filled)
            continue
        at += 1
        spelling: bytes = spell(chr(code)) if code >= 128 else bytes([0, code])
        source: cython.p_char = PyBytes_AS_STRING(spelling)
        length: ulonglong = len(spelling) - 1
        if code < CACHED and length < 8:
            word: ulonglong = (128 * source[0] + length + 1) << 56
            memcpy(cython.address(word), source + 1, length)
            spellings[code] = word
        if source[0] and not normalized:
            return -1
        memcpy(reserve(buffer, size + length) + size, source + 1, length)
        size += length
    return size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def bits_of(flags: cython.p_const_uchar) -> ulonglong:
    """Return 64 bytes, each 0 or 1, as bits."""
    bits: ulonglong = 0
    word = cython.declare(ulonglong)
    part: cython.int
    for part in range(8):
        memcpy(cython.address(word), flags + 8 * part, 8)
        bits |= (word * GATHER) >> 56 << 8 * part
    return bits


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def between(byte: uchar, low: uchar, high: uchar) -> uchar:
    return cython.cast(uchar, byte - low) <= cython.cast(uchar, high - low)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mark(source: p_uchar, blocks: ulonglong[:, ::1], by_word: cython.bint) -> cython.void:
    """Write for each block of 64 bytes which are in a token, and which are letters. `by_word` also lowers the case."""
    is_kept = cython.declare(uchar[64])
    is_letter = cython.declare(uchar[64])
    block: cython.Py_ssize_t
    at: cython.Py_ssize_t
    byte: uchar
    for block in range(blocks.shape[0]):
        if by_word:
            for at in range(64):  # sums and comparisons, which the compiler does many at once, as it could no table
                byte = source[at] | between(source[at], ord("A"), ord("Z")) << 5
                source[at] = byte
                is_kept[at] = (byte > SPACE) & (byte != DELETE)
                is_letter[at] = between(byte, ord("a"), ord("z")) | between(byte, ord("0"), ord("9")) | (byte > DELETE)
        else:
            for at in range(64):
                is_kept[at] = is_letter[at] = 1 ^ (between(source[at], 9, 13) | between(source[at], 28, SPACE))
        blocks[block, 0], blocks[block, 1] = bits_of(is_kept), bits_of(is_letter)
        source += 64


def cut(buffer: uchar[::1], ends: cython.const[longlong][::1], by_word: cython.bint) -> tuple:
    """Return (the tokens, each after one space; where each one's space stands, and a last space; row pointers).

    It takes what `respell` gave. A run of letters is a token, and so is any other byte that is kept.
    """
    size: longlong = ends[ends.shape[0] - 1] if ends.shape[0] else 0
    if size + PADDING > buffer.shape[0] or size >= 2**30 - PADDING:
        raise OverflowError("too much text at once")
    text, starts = np.empty(2 * size + PADDING, np.uint8), np.empty(size + 1, np.int32)
    indptr = np.zeros(ends.shape[0] + 1, np.int64)
    text_view: uchar[::1] = text
    starts_view: cython.int[::1] = starts
    end_of: longlong[::1] = indptr
    blocks: ulonglong[:, ::1] = np.empty(((size + 63) // 64, 2), np.uint64)
    source: p_uchar = cython.address(buffer[0])
    out: p_uchar = cython.address(text_view[0])
    start_of: cython.p_int = cython.address(starts_view[0])
    written: longlong = 0
    tokens: longlong = 0
    row: cython.Py_ssize_t = 0
    block: cython.Py_ssize_t
    after_letter: ulonglong = 0
    length: longlong
    with cython.nogil:
        memset(source + size, SPACE, PADDING)
        mark(source, blocks, by_word)
        for block in range(blocks.shape[0]):
            kept: ulonglong = blocks[block, 0]
            letters: ulonglong = blocks[block, 1]
            continuing: ulonglong = letters & (letters << 1 | after_letter)
            firsts: ulonglong = kept & ~continuing
            lasts: ulonglong = kept & ~(continuing >> 1)
            after_letter = letters >> 63
            while row < ends.shape[0] and ends[row] <= 64 * (block + 1):
                end_of[row + 1] = tokens + count_ones(firsts << (64 * (block + 1) - ends[row]))
                row += 1
            if continuing & 1:  # the rest of the last block's last token
                memcpy(out + written, source, 64)
                written += trailing_zeros(lasts) + 1
                lasts &= lasts - 1
            while firsts:
                first: longlong = trailing_zeros(firsts)
                length = trailing_zeros(lasts) + 1 - first
                firsts &= firsts - 1
                lasts &= lasts - 1
                start_of[tokens], out[written] = written, SPACE
                memcpy(out + written + 1, source + first, 16)
                if length > 16:
                    memcpy(out + written + 1, source + first, 64)
                written += length + 1
                tokens += 1
            source += 64
        start_of[tokens], out[written] = written, SPACE
    return text[: written + 9], starts[: tokens + 1], indptr  # eight bytes of padding: hashing reads whole words
