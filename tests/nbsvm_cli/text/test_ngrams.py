import random
from collections import Counter

import numpy as np
import pytest

from nbsvm_cli.text.ngrams import Ngrams
from nbsvm_cli.text.vocabulary import VocabularyBuilder


def counted(ngrams, texts):
    """Return each text's counts by name, through a vocabulary built from them in two batches."""
    builder = VocabularyBuilder(ngrams)
    for batch in (texts[:1], texts[1:]):
        builder.add(ngrams.scan(batch))
    vocabulary = builder.vocabulary(builder.numbering.by_count(1)[0])
    names, rows = np.array(vocabulary.names()), vocabulary.count(texts)
    assert len(set(names)) == len(names)
    spans = map(slice, rows.indptr, rows.indptr[1:])
    return [dict(zip(names[rows.indices[span]].tolist(), rows.values[span].tolist(), strict=True)) for span in spans]


def slow_counts(text, longest, chars):
    words = text.split()
    found = [" ".join(words[at : at + n]) for n in range(1, longest + 1) for at in range(len(words) - n + 1)]
    for word in (f"_{word}_" for word in words if chars):
        pieces = (word[at : at + n] for n in range(chars[0], chars[1] + 1) for at in range(len(word) - n + 1))
        found += [f"[{piece}]" for piece in pieces if piece != "_"]
    return Counter(found)


@pytest.mark.parametrize(
    ("longest", "chars"), [(1, None), (3, None), (10, None), (0, (1, 2)), (2, (3, 5)), (0, (10, 10))]
)
def test_counts_equal_a_slow_versions(longest, chars):
    chance = random.Random(0)
    words = ["".join(chance.choices("abéя𐌰", k=chance.choice((1, 2, 7, 8, 9, 17)))) for _ in range(30)]
    texts = [" ".join(chance.choices(words, k=chance.choice((0, 1, 3, 60)))) for _ in range(30)]
    assert counted(Ngrams("word", longest, chars), texts) == [slow_counts(text, longest, chars) for text in texts]


@pytest.mark.parametrize(("counts", "spans"), [(False, False), (False, True), (True, False)])
def test_each_of_thousands_of_texts_has_its_own_distinct_ngrams(counts, spans):
    chance, ngrams = random.Random(0), Ngrams("word", 2)
    texts = [" ".join(chance.choices("abc", k=3)) if row % 4095 else "a rare one" for row in range(9000)]
    texts[5000] = " ".join(f"a-long-word{chance.randrange(20_000)}" for _ in range(30_000))
    scan, alone = ngrams.scan(texts, counts=counts, spans=spans), {text: ngrams.scan([text]) for text in set(texts)}
    assert np.diff(scan.indptr).tolist() == [len(slow_counts(text.replace("-", " - "), 2, None)) for text in texts]
    assert np.array_equal(scan.keys, np.concatenate([alone[text].keys for text in texts]))


def test_character_ngrams_run_across_chinese_and_japanese_characters():
    assert set(counted(Ngrams("word", 0, (3, 3)), ["良い映画ok"])[0]) == {
        "[_良い]",
        "[良い映]",
        "[い映画]",
        "[映画_]",
        "[_ok]",
        "[ok_]",
    }


def test_hashes_stay_as_stored_vocabularies_have_them():
    def mix(state):
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            state = (state % 2**64 ^ state % 2**64 >> shift) * factor % 2**64
        return state ^ state >> 31

    golden = 0x9E3779B97F4A7C15
    good, film = (mix(4 * golden ^ int.from_bytes(word, "little") << 32) for word in (b"good", b"film"))
    assert set(Ngrams("word", 2).scan(["Good film"]).keys.tolist()) == {good, film, mix(good * golden + film)}
