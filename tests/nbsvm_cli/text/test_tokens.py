import random
import sys
import threading
import unicodedata

import pytest

from nbsvm_cli.text import tokens

UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC ITERATION", "IDEOGRAPHIC CLOSING", "IDEOGRAPHIC NUMBER ZERO")
ALPHABETS = [
    "aZ09 .,'-_\t\n\0\x1f\x7f",
    "eEéÅßIi\u0307İıǆ\u0301\u0323\u0327 ",
    "ΟΔΣσς'.\u0301 ",
    "कि्षाँ\u093c\u200d ",
    "العَرَبِيَّةﷺ\u200f\u0640\ufe71",
    "น้ำไทย\u200b",
    "映画かカ\u3099ｶﾞ々ー。、Ａ１\u3000𠮷\ufe00",
    "\u1100\u1161\u11a8가각ㄱㅏ ",
    "😀👩\u200d💻❤\ufe0f=\u0338<㎡½™\xad\xa0\u2028\ud800",
]


def slow_words(text):
    """docs/reference/reading.md's rules, one character at a time."""
    words = [""]
    for character in unicodedata.normalize("NFKC", text).lower().replace("ـ", "").replace("İ".lower(), "i"):
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if category in ("Zs", "Zl", "Zp", "Cc", "Cs") or name == "ZERO WIDTH SPACE":
            words.append("")
        elif category == "Cf":
            continue
        elif (category[0] == "M" and "VARIATION SELECTOR-" not in name) or (
            category[0] in "LN" and not name.startswith(UNSPACED)
        ):
            words[-1] += character
        else:
            words += [character, ""]
    return list(filter(None, words))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't STOP...", "don ' t stop . . ."),
        ("İPTAL I\u0307ptal iptal ıslak", "iptal iptal iptal ıslak"),
        ("جمـــيل ـــ جميل", "جميل جميل"),
        ("Ｃafe\u0301 ﬁn", "café fin"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("良い映画2本、ｶﾞ", "良 い 映 画 2 本 、 ガ"),
        ("한국어 단어", "한국어 단어"),
        ("ΟΔΟΣ ΣΟΣ", "οδος σος"),
        ("soft\xadhyphen ❤\ufe0f", "softhyphen ❤ \ufe0f"),
    ],
)
def test_worked_examples(text, expected):
    assert tokens.split([text], "word") == [expected.split()]


@pytest.mark.parametrize("alphabet", [*ALPHABETS, "".join(ALPHABETS)], ids=lambda alphabet: ascii(alphabet[:3]))
def test_tokens_equal_a_slow_tokenisers(alphabet):
    chance = random.Random(0)
    texts = ["".join(chance.choices(alphabet, k=chance.randrange(20))) for _ in range(500)]
    assert tokens.split(texts, "word") == list(map(slow_words, texts))
    assert tokens.split(texts, "space") == [text.encode(errors="replace").decode().split() for text in texts]


@pytest.mark.parametrize("letter", "Aé語😀")
def test_tokens_of_any_length_are_cut_at_any_place_in_a_block(letter):
    ascii = "".join(map(chr, range(128)))
    texts = [
        f"{letter}{' ' * gap}{'Bc3'[size % 3] * size}{end}"
        for gap in (0, 1, 63)
        for size in range(200)
        for end in ("", "!x")
    ]
    texts += [ascii[start:] + letter + ascii[:start] for start in range(128)]
    assert tokens.split(texts, "word") == list(map(slow_words, texts))
    assert tokens.split(texts, "space") == [text.split() for text in texts]


@pytest.mark.parametrize("character", "\xadЖ語½⅒㌀\u0301𠮷", ids=ascii)
def test_runs_of_a_character_whose_spelling_is_empty_short_or_long(character):
    texts = [f"{'a' * before}{character * size}{'b' * 40}" for before in (0, 31, 32, 70) for size in (1, 31, 33, 900)]
    assert tokens.split(texts, "word") == list(map(slow_words, texts))
    assert [tokens.split([text], "word")[0] for text in texts] == list(map(slow_words, texts))


def test_every_character_that_composes_with_the_one_before_is_known():
    pairs = (unicodedata.decomposition(chr(code)).split() for code in range(sys.maxunicode + 1))
    texts = ["".join(chr(int(code, 16)) for code in pair) for pair in pairs if pair and pair[0][0] != "<"]
    assert tokens.split(texts, "word") == list(map(slow_words, texts))


def test_a_sample_of_all_characters():
    codes = [*range(0x3100), *range(0x3100, 0x1A000, 7), *range(0x1F000, 0x20100)]
    texts = [f"a{chr(code)}b" for code in codes if chr(code).isprintable()]
    assert tokens.split(texts, "word") == list(map(slow_words, texts))


@pytest.mark.parametrize("sizes", [[30_000] * 50, [1, 3_000_000, 1, 1], [3_000_000] * 2])
def test_batches_cover_the_corpus_in_order(sizes):
    texts = [str(number % 10) * size for number, size in enumerate(sizes)]
    parts = list(tokens.batches(texts))
    assert len(parts) > 1
    assert all(parts)
    assert [text for part in parts for text in part] == texts


def test_mecab_cuts_words_also_after_a_nul_and_in_a_long_text():
    pytest.importorskip("fugashi")
    short, long = tokens.split(["映画を\0見た", "映画を見た。" * 2000], "ja")
    assert short == ["映画", "を", "見", "た"]
    assert long == [*short, "。"] * 2000


def test_many_threads_share_one_tagger(monkeypatch):
    fugashi = pytest.importorskip("fugashi")
    made, make = [], fugashi.GenericTagger
    monkeypatch.setattr(fugashi, "GenericTagger", lambda options: made.append(options) or make(options))
    tokens._tagger.cache_clear()
    results = {}

    def work(number):
        results[number] = tokens.split([f"映画を{number}回見た"], "ja")

    threads = [threading.Thread(target=work, args=[number]) for number in range(30)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {number: [["映画", "を", str(number), "回", "見", "た"]] for number in range(30)}
    assert len(made) == 1
