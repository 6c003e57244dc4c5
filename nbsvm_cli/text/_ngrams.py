# mypy: disable-error-code="valid-type, attr-defined"
"""The compiled loops behind ngrams.py. Stored vocabularies hold these hashes: changing them needs a new format."""

import cython
import numpy as np
from cython import longlong, p_const_uchar, uchar, ulonglong
from cython.cimports.libc.string import memcpy
from cython.cimports.nbsvm_cli.core._cpu import prefetch

GOLDEN = cython.declare(cython.const[ulonglong], 0x9E3779B97F4A7C15)
MIX_1 = cython.declare(cython.const[ulonglong], 0xBF58476D1CE4E5B9)
MIX_2 = cython.declare(cython.const[ulonglong], 0x94D049BB133111EB)
CHARACTER_KIND = cython.declare(cython.const[cython.int], 16)
SKETCHED_TOKENS = cython.declare(cython.const[cython.int], 64)  # at the start of a text

STAMP_BITS = cython.declare(cython.const[cython.int], 12)

# The n-grams found so far. `counts` and `spans` are NULL if they are not wanted.
# The slots are a hash set of one document's keys. A slot's top bits hold the document's stamp, so the set need not be
# cleared between documents. The key's lowest bits are left out, as they already chose the slot.
NotedNgrams = cython.struct(
    keys=cython.p_ulonglong,
    counts=cython.p_int,
    spans=cython.p_int,
    size=longlong,
    slots=cython.p_ulonglong,
    slot_counts=cython.p_int,
    mask=ulonglong,
    stamp=ulonglong,
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def mix(state: ulonglong) -> ulonglong:
    """The finaliser of SplitMix64, a bijection."""
    state = (state ^ (state >> 30)) * MIX_1
    state = (state ^ (state >> 27)) * MIX_2
    return state ^ (state >> 31)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def absorb(state: ulonglong, at: p_const_uchar, size: longlong) -> ulonglong:
    """Take one to eight bytes into a hash. Reads eight."""
    word = cython.declare(ulonglong)
    memcpy(cython.address(word), at, 8)
    return mix(state ^ (word << (-8 * size & 63)))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def hash_bytes(at: p_const_uchar, size: longlong) -> ulonglong:
    """Hash one or more bytes. Reads up to seven bytes past them."""
    state: ulonglong = size * GOLDEN
    while size > 8:
        state = absorb(state, at, 8)
        at += 8
        size -= 8
    return absorb(state, at, size)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def note(
    noted: cython.pointer[NotedNgrams], key: ulonglong, start: cython.int, end: cython.int, kind: cython.int
) -> cython.void:
    """Add an n-gram unless its document has had it, with no branch on that: it could not be predicted.

    Until the document ends, `counts` holds the n-gram's slot.
    """
    stamped: ulonglong = noted.stamp | key >> STAMP_BITS
    slot: ulonglong = key & noted.mask
    while (noted.slots[slot] ^ stamped) - 1 < ~cython.cast(ulonglong, 0) >> STAMP_BITS:  # this stamp, another key
        slot = (slot + 1) & noted.mask
    is_new: cython.int = noted.slots[slot] != stamped
    noted.slots[slot], noted.keys[noted.size] = stamped, key
    if noted.counts:
        noted.slot_counts[slot] = (noted.slot_counts[slot] & (is_new - 1)) + 1
        noted.counts[noted.size] = slot
    if noted.spans:
        span: cython.p_int = noted.spans + 3 * noted.size
        span[0], span[1], span[2] = start, end, kind
    noted.size += is_new


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hash_words(
    text: p_const_uchar, starts: cython.p_const_int, tokens: longlong, hashes: cython.p_ulonglong
) -> cython.void:
    """Hash each token. Those over eight bytes are done again afterwards, which costs less than a branch."""
    long_ones = cython.declare(longlong[256])
    done: longlong
    token: longlong
    at: longlong
    for done in range(0, tokens, 256):
        n_long: longlong = 0
        for token in range(done, min(done + 256, tokens)):
            size: longlong = starts[token + 1] - starts[token] - 1
            hashes[token] = absorb(size * GOLDEN, text + starts[token] + 1, size)
            long_ones[n_long] = token
            n_long += size > 8
        for at in range(n_long):
            token = long_ones[at]
            hashes[token] = hash_bytes(text + starts[token] + 1, starts[token + 1] - starts[token] - 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def note_words(
    noted: NotedNgrams,
    hashes: cython.p_const_ulonglong,
    starts: cython.p_const_int,
    tokens: longlong,
    longest: cython.int,
) -> longlong:
    ending_here = cython.declare(ulonglong[16])  # the keys of the 1-, 2-, ... grams that end at the current token
    token: longlong
    n: cython.int
    for token in range(tokens):
        end: cython.int = starts[token + 1]
        word: ulonglong = hashes[token]
        for n in range(min(longest - 1, token), 1, -1):
            ending_here[n] = mix(ending_here[n - 1] * GOLDEN + word)
            note(cython.address(noted), ending_here[n], starts[token - n] + 1, end, n + 1)
        if longest > 1 and token:
            ending_here[1] = mix(hashes[token - 1] * GOLDEN + word)
            note(cython.address(noted), ending_here[1], starts[token - 1] + 1, end, 2)
        note(cython.address(noted), word, starts[token] + 1, end, 1)
    return noted.size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_words_quickly(
    noted: NotedNgrams,
    hashes: cython.p_const_ulonglong,
    starts: cython.p_const_int,
    tokens: longlong,
    longest: cython.int,
) -> longlong:
    """Do `note_words`, with the usual cases called apart.

    Even the two equal calls get a copy of the loop each, from which the compiler drops the tests that were made here.
    """
    if longest != 2 or noted.counts:
        return note_words(noted, hashes, starts, tokens, longest)
    if noted.spans:
        return note_words(noted, hashes, starts, tokens, 2)
    return note_words(noted, hashes, starts, tokens, 2)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_ideograph(text: p_const_uchar, starts: cython.p_const_int, token: longlong) -> cython.bint:
    """Say whether a token is one character from U+3000 to U+9FFF."""
    return starts[token + 1] - starts[token] == 4 and 0xE3 <= text[starts[token] + 1] <= 0xE9


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_characters(
    noted: NotedNgrams,
    text: p_const_uchar,
    starts: cython.p_const_int,
    tokens: longlong,
    shortest: cython.int,
    longest: cython.int,
) -> longlong:
    """Note the n-grams within each word and the spaces around it. A run of ideographs counts as one word."""
    ending_here = cython.declare(ulonglong[16])
    start_of = cython.declare(cython.int[16])
    token: longlong = 0
    n: cython.int
    while token < tokens:
        first: cython.int = starts[token]
        token += 1
        while token < tokens and is_ideograph(text, starts, token - 1) and is_ideograph(text, starts, token):
            token += 1
        last: cython.int = starts[token]
        seen: cython.int = 0
        at: cython.int = first
        while at <= last:
            start: cython.int = at
            character: ulonglong = text[at]
            at += 1
            while at <= last and text[at] & 0xC0 == 0x80:
                character = character << 8 | text[at]
                at += 1
            if character == 32 and first < start < last:
                continue
            seen = min(seen + 1, longest)
            for n in range(seen - 1, 0, -1):
                ending_here[n] = mix(ending_here[n - 1] * GOLDEN + character)
                start_of[n] = start_of[n - 1]
            ending_here[0] = mix(character + MIX_1)
            start_of[0] = start
            for n in range(max(shortest - 1, 1 if character == 32 else 0), seen):
                note(cython.address(noted), ending_here[n], start_of[n], at, CHARACTER_KIND + n + 1)
    return noted.size


def scan(
    text: cython.const[uchar][::1],
    starts: cython.const[cython.int][::1],
    rows: cython.const[longlong][::1],
    words: cython.int,
    shortest: cython.int,
    longest: cython.int,
    head: longlong,
    with_counts: cython.bint,
    with_spans: cython.bint,
) -> tuple:
    """Return (indptr, keys, counts, spans) of the distinct n-grams in each document's first `head` tokens.

    A span is (start, end, kind).
    """
    if not (0 <= words < 16 and 0 <= shortest <= longest < 16 and head > 0):
        raise ValueError("n-grams must be shorter than 16")
    lengths: longlong = longest - shortest + 1 if longest else 0
    n_rows: cython.Py_ssize_t = rows.shape[0] - 1
    row: cython.Py_ssize_t
    at: longlong
    total: longlong = 1
    largest: longlong = 0
    most_tokens: longlong = 1
    for row in range(n_rows):
        tokens: longlong = min(rows[row + 1] - rows[row], head)
        most: longlong = most_ngrams(cython.address(starts[rows[row]]), tokens, words, lengths)
        total += most
        largest = max(largest, most)
        most_tokens = max(most_tokens, tokens)
    if largest >= 2**31:
        raise MemoryError
    indptr, keys = np.zeros(n_rows + 1, np.int64), np.empty(total, np.uint64)
    counts = np.empty(total if with_counts else 1, np.int32)
    spans = np.empty((total if with_spans else 1, 3), np.int32)
    end_of: longlong[::1] = indptr
    keys_view: ulonglong[::1] = keys
    counts_view: cython.int[::1] = counts
    spans_view: cython.int[:, ::1] = spans
    hashes: ulonglong[::1] = np.empty(most_tokens, np.uint64)
    slots: ulonglong[::1] = np.empty(slots_for(largest), np.uint64)
    slot_counts: cython.int[::1] = np.empty(slots.shape[0] if with_counts else 1, np.int32)
    noted = cython.declare(NotedNgrams)
    noted.slots, noted.slot_counts, noted.stamp = cython.address(slots[0]), cython.address(slot_counts[0]), 0
    noted.keys, noted.size = cython.address(keys_view[0]), 0
    noted.counts = cython.address(counts_view[0]) if with_counts else cython.NULL
    noted.spans = cython.address(spans_view[0, 0]) if with_spans else cython.NULL
    with cython.nogil:
        for row in range(n_rows):
            token_starts: cython.p_const_int = cython.address(starts[rows[row]])
            tokens = min(rows[row + 1] - rows[row], head)
            first: longlong = noted.size
            if row % ((1 << STAMP_BITS) - 1) == 0:  # every stamp has been used, or none
                slots[:], noted.stamp = 0, 0
            noted.stamp += cython.cast(ulonglong, 1) << (64 - STAMP_BITS)
            noted.mask = slots_for(most_ngrams(token_starts, tokens, words, lengths)) - 1
            if words:
                hash_words(cython.address(text[0]), token_starts, tokens, cython.address(hashes[0]))
                noted.size = note_words_quickly(noted, cython.address(hashes[0]), token_starts, tokens, words)
            if longest:
                noted.size = note_characters(noted, cython.address(text[0]), token_starts, tokens, shortest, longest)
            if with_counts:
                for at in range(first, noted.size):
                    counts_view[at] = slot_counts[cython.cast(cython.uint, counts_view[at])]
            end_of[row + 1] = noted.size
    size: longlong = noted.size
    return indptr, keys[:size], counts[: size if with_counts else 0], spans[: size if with_spans else 0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def most_ngrams(starts: cython.p_const_int, tokens: longlong, words: longlong, lengths: longlong) -> longlong:
    return tokens * words + (starts[tokens] - starts[0] + tokens) * lengths


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def slots_for(ngrams: longlong) -> longlong:
    """Return a power of two above `ngrams`: far above while that is cheap, so that probes seldom collide."""
    slots: longlong = 1 << STAMP_BITS
    while slots <= ngrams + ngrams // 4 or slots < min(24 * ngrams, 1 << 15):
        slots *= 2
    return slots


def gather(
    text: cython.const[uchar][::1], starts: cython.const[longlong][::1], ends: cython.const[longlong][::1]
) -> object:
    """Return text[start:end] and a line break for each span, as one array."""
    size: longlong = 0
    i: cython.Py_ssize_t
    for i in range(starts.shape[0]):
        if not 0 <= starts[i] <= ends[i] < text.shape[0]:
            raise ValueError("a name lies outside its text")
        size += ends[i] - starts[i] + 1
    lines = np.empty(size, np.uint8)
    out: uchar[::1] = lines
    size = 0
    with cython.nogil:
        for i in range(starts.shape[0]):
            prefetch(cython.address(text[starts[min(i + 32, starts.shape[0] - 1)]]))
            memcpy(cython.address(out[size]), cython.address(text[starts[i]]), ends[i] - starts[i])
            size += ends[i] - starts[i] + 1
            out[size - 1] = 10
    return lines


def hash_texts(
    text: cython.const[uchar][::1],
    starts: cython.const[cython.int][::1],
    rows: cython.const[longlong][::1],
) -> np.ndarray:
    """Return a hash of each document's tokens."""
    keys = np.empty(rows.shape[0] - 1, np.uint64)
    key_of: ulonglong[::1] = keys
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(rows.shape[0] - 1):
            first: longlong = starts[rows[row]]
            last: longlong = starts[rows[row + 1]]
            key_of[row] = hash_bytes(cython.address(text[first]), last - first + 1)
    return keys


def sketch_texts(
    text: cython.const[uchar][::1],
    starts: cython.const[cython.int][::1],
    rows: cython.const[longlong][::1],
) -> np.ndarray:
    """Return (n_rows, 16): the least hash of the bigrams that fall into each bin, and all ones for an empty bin.

    All tokens that end in a digit count as the same one.
    """
    sketches = np.full((rows.shape[0] - 1, 16), 0xFFFFFFFF, np.uint32)
    least: cython.uint[:, ::1] = sketches
    row: cython.Py_ssize_t
    token: longlong
    with cython.nogil:
        for row in range(rows.shape[0] - 1):
            bins: cython.p_uint = cython.address(least[row, 0])
            previous: ulonglong = 0
            for token in range(rows[row], min(rows[row + 1], rows[row] + SKETCHED_TOKENS)):
                size: longlong = starts[token + 1] - starts[token] - 1
                ends_in_digit: cython.bint = 48 <= text[starts[token + 1] - 1] <= 57
                word: ulonglong = 1 if ends_in_digit else hash_bytes(cython.address(text[starts[token] + 1]), size)
                if previous:
                    key: ulonglong = mix(previous * GOLDEN + word)
                    bins[key >> 60] = min(bins[key >> 60], cython.cast(cython.uint, key))
                previous = word
    return sketches
