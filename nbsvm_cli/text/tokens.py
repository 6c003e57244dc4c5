"""Cutting text into tokens."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.options import option_name
from nbsvm_cli.core.rows import Array, pointers
from nbsvm_cli.errors import NbsvmError, import_extra
from nbsvm_cli.text import _tokens

MODES = ("word", "space", "ja")
# A stored file may also have the rules that held up to version 2, when İ kept its dot and Arabic its tatweel.
STORED_MODES = (*MODES, "word of version 2", "ja of version 2")
BATCH_CHARACTERS = 1 << 19

# Inclusive ranges of code points.
_CHINESE_AND_JAPANESE = (
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
_VARIATION_SELECTORS = ((0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
_COMPOSING_LETTERS = ((0x1161, 0x11C2), (0x16D67, 0x16D68))  # Hangul jamo and Kirat Rai join the letter before


class Tokens(NamedTuple):
    """Token t is text[starts[t] + 1 : starts[t + 1]], between spaces; document d has tokens indptr[d]:indptr[d + 1]."""

    text: Array
    starts: Array
    indptr: Array


def cut(texts: Sequence[str], mode: str) -> Tokens:
    """Tokenise a batch of texts. docs/reference/reading.md defines the modes."""
    normalizer = normalize if mode in MODES else _normalize_as_version_2
    if mode.startswith("ja"):
        texts, mode = [_mecab_words(normalizer(text)) for text in texts], "space"
    spell = _spell_space if mode == "space" else partial(_spell_word, normalizer)
    buffer, ends = _tokens.respell(list(texts), _spellings(mode), spell, normalizer)
    try:
        return Tokens(*_tokens.cut(buffer, ends, mode != "space"))
    except OverflowError:
        raise NbsvmError("a text is over the limit of 1 GB once normalised. Cut it into several documents.") from None


def split(texts: Sequence[str], mode: str) -> list[list[str]]:
    """Return each text's tokens as strings."""
    tokens = cut(texts, mode)
    text, bounds = tokens.text.tobytes(), tokens.starts[tokens.indptr].tolist()
    return [text[start:end].decode().split(" ")[1:] for start, end in pairwise(bounds)]


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Cut a corpus into runs of texts that make a good unit of work. No texts make one run."""
    if len(texts) < 2:  # a caller with one text at a time would feel the arrays below
        yield texts
        return
    ends = pointers(np.fromiter(map(len, texts), np.int64, len(texts)) + 8)
    count, start = round(ends[-1] / BATCH_CHARACTERS), 0
    for share in range(1, count):
        end = int(ends.searchsorted(ends[-1] * share // count))
        if start < end < len(texts):
            yield texts[start:end]
            start = end
    yield texts[start:]


def is_chinese_or_japanese(character: str) -> bool:
    return _within(character, _CHINESE_AND_JAPANESE)


def joins_previous(character: str) -> bool:
    """Say whether normalising may merge this character into the one before it."""
    first = unicodedata.normalize("NFKD", character)[0]
    return unicodedata.category(first)[0] == "M" or _within(first, _COMPOSING_LETTERS)


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(character) <= high for low, high in ranges)


def normalize(text: str) -> str:
    """Apply NFKC and lower case. Drop the tatweel, which only stretches an Arabic word, and the dot that İ leaves."""
    text = unicodedata.normalize("NFKC", text).lower()
    return text.replace("\u0640", "").replace("i\u0307", "i") if "\u0640" in text or "\u0307" in text else text


def _normalize_as_version_2(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _spaced(character: str) -> str:
    """Spell a normalised character so that cutting at spaces follows the rules of `word`."""
    category = unicodedata.category(character)
    if category[0] == "Z" or category in ("Cc", "Cs") or character == "\u200b":
        return " "
    if category == "Cf":
        return ""
    if _within(character, _VARIATION_SELECTORS):  # they follow an emoji, and would otherwise join the next word
        return f" {character} "
    if category[0] == "M" or (category[0] in "LN" and not is_chinese_or_japanese(character)):
        return character
    return f" {character} "


@lru_cache(maxsize=1 << 14)
def _spell_word(normalizer: Callable[[str], str], character: str) -> bytes:
    # A capital sigma has another lower case at the end of a word.
    needs_neighbours = "Σ" in unicodedata.normalize("NFKC", character) or joins_previous(character)
    if _within(character, _VARIATION_SELECTORS):  # they compose with nothing, and most texts with emoji have one
        needs_neighbours = False
    return bytes([needs_neighbours]) + "".join(map(_spaced, normalizer(character))).encode()


@lru_cache(maxsize=1 << 14)
def _spell_space(character: str) -> bytes:
    return b"\0" + (" " if character.isspace() else character).encode(errors="replace")


@cache
def _spellings(mode: str) -> Array:
    """Return the mode's own cache of spellings."""
    return _tokens.empty_cache()


# fugashi never frees a tagger, so all threads take turns at one. That costs nothing, as it parses under the GIL.
_tagger_lock = threading.Lock()


@cache
def _tagger() -> Any:
    fugashi = import_extra("fugashi", extra="ja", purpose=option_name("tokens", "ja"))
    folder = import_extra("unidic_lite", extra="ja", purpose=option_name("tokens", "ja")).DICDIR
    return fugashi.GenericTagger(f'-Owakati -r "{folder}/mecabrc" -d "{folder}"')


def _mecab_words(text: str) -> str:
    # MeCab stops at a NUL and crashes on very long input, so it gets runs of whole sentences.
    printable = re.sub("[\0-\x1f\ud800-\udfff]", " ", text)
    runs = re.findall(r".{1,4000}(?:[。\s]|$)|.{1,4000}", printable)
    with _tagger_lock:
        return " ".join(map(_tagger().parse, runs))
