import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.core.rows import Rows
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.files import Buffered
from nbsvm_cli.formats.svmlight import SvmlightInput, format_rows

CUTS = [(1, 1), (2, 3), (7, 2), (64, 3), (1000, 2), (1 << 20, 2)]  # (bytes in a block, threads)


def read(source, block_bytes=1 << 20, threads=1):
    """Return (label, {one-based index: value}) for each row."""
    rows = []
    for block in SvmlightInput([source], False, threads, block_bytes).map(lambda block: block):
        for label, start, end in zip(block.labels, block.rows.indptr, block.rows.indptr[1:], strict=False):
            indices = (block.rows.indices[start:end] + 1).tolist()
            assert indices == sorted(indices)
            rows.append((label, dict(zip(indices, block.rows.values[start:end].tolist(), strict=True))))
    return rows


def untidy_lines(chance):
    """Return lines with their ends in every allowed spelling, and the rows that they stand for."""
    lines, rows = [], []
    for _ in range(40):
        indices = chance.sample(range(1, chance.choice((100, 70_000, 2**31))), chance.choice((0, 1, 5, 60)))
        row = {index: chance.choice((0.0, 1.0, chance.gauss(0, 1))) for index in indices}
        label = chance.choice((1, -1, 0.1))
        fields = [str(label), *chance.choice(([], ["qid:3"])), *(f"{index}:{value!r}" for index, value in row.items())]
        line = (
            chance.choice(("", " ")) + chance.choice((" ", "\t", "  ")).join(fields) + chance.choice(("", " ", "#9:9"))
        )
        ending = chance.choice(("\n", "\r\n", "\r"))
        lines += [line + ending, *chance.choice(([], [], [" " + ending], ["# note" + ending]))]
        rows.append((label, {index: value for index, value in row.items() if value}))
    return lines, rows


@pytest.mark.parametrize(("block_bytes", "threads"), CUTS)
@pytest.mark.parametrize("seed", range(3))
def test_any_block_size_and_thread_count_reads_the_same_rows(seed, block_bytes, threads):
    lines, rows = untidy_lines(random.Random(seed))
    assert read(Buffered("data", "".join(["\ufeff", *lines]).encode()), block_bytes, threads) == rows


@pytest.mark.parametrize(("block_bytes", "threads"), CUTS)
@pytest.mark.parametrize(("seed", "bad"), [(0, "1 2:x\n"), (1, "1 5:1 3:1 5:1\n"), (2, "pos\n")])
def test_any_block_size_and_thread_count_blames_the_first_bad_line(seed, bad, block_bytes, threads):
    lines = untidy_lines(random.Random(seed))[0]
    lines[30:30] = [bad, "1 1:1\n", "1 1:1 1:1\n", "x\n"]
    with pytest.raises(InputError) as caught:
        read(Buffered("data", "".join(lines).encode()), block_bytes, threads)
    assert caught.value.line == 31


def test_line_numbers_start_again_in_each_file(nbsvm, work):
    (work / "a").write_text("1 1:1\n" * 3)
    (work / "b").write_text("1 1:1\n1.5 1:1\n1 x\n")
    assert "b:2: label 1.5" in nbsvm.fails("calc-lcr", 1, "a", "b")


def test_what_is_written_reads_back():
    chance = np.random.default_rng(0)
    labels = np.array([0.1, -1, 20240101, 1 / 3, 3e20, -1e-300])
    indices = np.sort(chance.integers(0, 2**31 - 1, (6, 50), np.int32))
    indices[0, 0], indices[0, -1] = 0, 2**31 - 2
    values = chance.normal(size=(6, 50)) * 10.0 ** chance.integers(-300, 300, (6, 50))
    text = bytes(format_rows(labels, Rows(np.arange(7) * 50, indices.ravel(), values.ravel())))
    rows = read(Buffered("data", text))
    assert text.startswith(b"0.1 1:")
    assert [label for label, _ in rows] == labels.tolist()
    assert [list(row) for _, row in rows] == (indices + 1).tolist()
    assert_allclose([list(row.values()) for _, row in rows], values, rtol=5e-7)


@pytest.mark.parametrize(("index", "flags"), [(2**31 - 1, []), (2**31 - 2, ["--zero-based"])])
def test_the_largest_index_and_the_next(nbsvm, index, flags):
    assert nbsvm("data2binary", *flags, input=f"1 {index}:2\n") == "1 2147483647:1\n"
    assert "too large" in nbsvm.fails("data2binary", *flags, input=f"1 {index + 1}:2\n")


@pytest.mark.parametrize(
    "name", ["heart_scale", "agaricus.txt.train", "agaricus.txt.test", "rank.test", "svmlight_classification.txt"]
)
def test_public_files_read_as_scikit_learn_reads_them(shared, name):
    from sklearn.datasets import load_svmlight_file

    path = str(shared / "formats/public" / name)
    matrix, labels = load_svmlight_file(path, zero_based=False)
    rows = [{index + 1: value for index, value in enumerate(row) if value} for row in matrix.toarray().tolist()]
    assert read(path) == list(zip(labels, rows, strict=True))


def test_other_public_files_are_refused_with_the_cause_or_sorted(nbsvm, shared):
    folder = shared / "formats/public"
    assert "is not a number" in nbsvm.fails("data2binary", folder / "svmlight_invalid.txt")
    assert "one label" in nbsvm.fails("data2binary", folder / "svmlight_multilabel.txt")
    assert "no row has a feature" in nbsvm.fails("train", folder / "rank.test.query")
    label, *pairs = (folder / "svmlight_invalid_order.txt").read_text().split()
    row = {int(index): float(value) for index, value in (pair.split(":") for pair in pairs)}
    assert read(str(folder / "svmlight_invalid_order.txt")) == [(float(label), row)]
