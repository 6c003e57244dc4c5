import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import Buffered
from nbsvm_cli.formats.word_vectors import WordVectors, read_vectors, write_vectors

CLEAN = [[1, 0.5], [-1, 0.25], [0, 2]]
SAME = ["same_no_header.vec", "same_blank_end.vec", "same_trailing_space.vec", "same_bom_crlf.vec", "same_binary.bin"]
ONE = np.float32(1).tobytes()


@pytest.mark.parametrize("name", ["clean.vec", *SAME, "ok_duplicate_word.vec"])
def test_reads_like_the_clean_file(cases, name, capsys):
    table = read_vectors(str(cases / name))
    assert table.words == ["good", "bad", "映画"]
    assert table.vectors.tolist() == CLEAN
    assert ("vec:5: 'good' is a duplicate" in capsys.readouterr().err) == ("duplicate" in name)


def test_word_may_hold_a_space(cases):
    table = read_vectors(str(cases / "ok_space_in_word.vec"))
    assert (table.words[3], table.vectors[3].tolist()) == ("new york", [3, 4])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bad_short_row.vec", ":3: expected a word and 2 numbers, found 1"),
        ("bad_nan.vec", ":3: a value is not finite"),
        ("bad_count_high.vec", ":1: the header promises 4 words, but 3"),
        ("bad_count_low.vec", ":1: the header promises 2 words, but 3"),
    ],
)
def test_bad_case_is_refused(cases, name, message):
    with pytest.raises(InputError, match=name + message):
        read_vectors(str(cases / name))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"just some text\n", ":1: vectors of 0 numbers"),
        (b"1 99999999999\n", ":1: vectors of 99999999999 numbers"),
        (b"a 1 2\nb 1 2 3\n", ":2: expected a word and 2 numbers, found 3"),
        (b"1 2\na 1\n", ":2: expected a word and 2 numbers, found 1"),
        (b"a 1 2\nb 3_0 1\n", ":2: '3_0' is not a number"),
        (b"a 1 2\nb 0,5 1\n", ":2: '0,5' is not a number"),
        (b"a 1 2\nb 1e30 1\n", ":2: a value is not finite, or is over"),
        (b"a 1 2\ncaf\xe9 1 2\n", ":2: the word .* is not UTF-8"),
        (b"a 1 2\rb 3 4\r", ":1: lines end with CR alone"),
        ("a 1 2\n".encode("utf-16"), ":1: "),
        (b"2 2\na " + ONE * 2 + b"\nb " + ONE, ":3: the binary vectors are cut short"),
        (b"1 1\na " + np.float32("nan").tobytes(), ":2: a value is not finite"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
    ],
)
def test_bad_content_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_vectors(Buffered("v", content))


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz"])
def test_written_vectors_read_back_exactly_here_and_in_gensim(work, name):
    KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(200, 9)) * 10.0 ** rng.integers(-20, 10, (200, 9))).astype(np.float32)
    words = ["7", "映画", "nan", *(f"w{number}" for number in range(197))]
    write_vectors(name, WordVectors(words, vectors))
    ours, peer = read_vectors(name), KeyedVectors.load_word2vec_format(name, binary=".bin" in name)
    assert ours.words == peer.index_to_key == words
    assert_array_equal(ours.vectors, vectors)
    assert_array_equal(peer.vectors, vectors)


def test_binary_file_larger_than_the_buffer_and_without_newlines():
    vectors = np.random.default_rng(0).normal(size=(1500, 1000)).astype(np.float32)
    content = b"1500 1000\n" + b"".join(b"w%d %s" % (row, vector.tobytes()) for row, vector in enumerate(vectors))
    assert_array_equal(read_vectors(Buffered("v", content), lambda row, _: row % 2).vectors, vectors[1::2])


def test_truncated_archive_is_refused(work):
    (work / "v.gz").write_bytes(gzip.compress(b"a 1 2\nb 3 4\n")[:-6])
    with pytest.raises(InputError, match="truncated"):
        read_vectors("v.gz")


@pytest.mark.parametrize("name", ["clean.vec", "same_no_header.vec", "same_binary.bin"])
def test_mutated_file_is_read_or_refused(cases, name):
    rng, original, refused = np.random.default_rng(0), (cases / name).read_bytes(), 0
    for _ in range(500):
        at = rng.integers(len(original))
        content = original[:at] + rng.bytes(rng.integers(3)) + original[at + rng.integers(3) :]
        try:
            table = read_vectors(Buffered("v", content))
        except InputError:
            refused += 1
        else:
            assert np.isfinite(table.vectors).all() and len(set(table.words)) == len(table.vectors)
    assert 0 < refused < 500


@pytest.mark.parametrize("values", [b"1", ONE], ids=["text", "binary"])
def test_words_that_word2vec_cut_inside_a_character_are_skipped_with_one_warning(work, nbsvm, values):
    words = [("映" * 40).encode()[:98], b"good", ("x" + "é" * 60).encode()[:98], b"bad"]
    (work / "v").write_bytes(b"4 1\n" + b"".join(b"%s %s\n" % (word, values) for word in words))
    result = nbsvm.run("scdv-fit", "--vectors", "v", "--clusters", 1, "--save-vectors", "kept", "-o", "m", input="good")
    (warning,) = result.stderr.splitlines()
    assert "v:2: " in warning and "ends inside a character (2 in all)" in warning
    assert (work / "kept").read_text() == "2 1\ngood 1\nbad 1\n"
