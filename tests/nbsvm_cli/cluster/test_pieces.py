"""Pieces must read as their whole shard does. These tests need no cluster."""

import gzip
import json
import pickle
from functools import reduce

import numpy as np
import pytest

from nbsvm_cli.cluster.pieces import cut, shards_of
from nbsvm_cli.cluster.runner import shard_outputs
from nbsvm_cli.errors import InputError, NbsvmError
from nbsvm_cli.formats.documents.reader import TextInput
from nbsvm_cli.formats.svmlight import SvmlightInput
from nbsvm_cli.stages.vectorizing import VocabularyLearner
from nbsvm_cli.text.ngrams import Ngrams

ROWS = [("ab"[number % 2], f"word{number % 37} word{number}") for number in range(600)]
TEXTS = {
    "plain.tsv": "".join(f"{label}\t{text}\n" for label, text in ROWS),
    "header.tsv": "\ufefftext\tlabel\r\n" + "\r\n".join(f"{text}\t{label}" for label, text in ROWS),
    "rows.jsonl": "".join(json.dumps({"label": label, "text": text}) + "\n\n" for label, text in ROWS),
    "fast.txt": "".join(f"__label__{label} {text}\n" for label, text in ROWS),
}
SVMLIGHT = [f"{number} {number + 1}:1" for number in range(300)]


def read(data, work, size=500):
    pieces = [piece for shard in shards_of(data) for piece in cut(shard, size)]
    found = []
    for piece in pieces:
        with piece.opened():
            found += [item for items in piece.map(work) for item in items]
    return found, len(pieces)


def pairs(documents):
    return [(labels[0], text.strip()) for labels, text in zip(documents.labels, documents.texts, strict=True)]


@pytest.mark.parametrize("name", TEXTS)
def test_text_is_cut_without_losing_or_repeating_a_row(work, name):
    (work / name).write_bytes(TEXTS[name].encode())
    found, count = read(TextInput([name]), pairs)
    assert found == ROWS
    assert count > 10


@pytest.mark.parametrize("size", [1, 7, 500])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_svmlight_is_cut_at_line_ends(work, end, size):
    (work / "a.svm").write_bytes(("\ufeff" + end.join(SVMLIGHT)).encode())
    assert read(SvmlightInput(["a.svm"]), lambda block: block.labels, size)[0] == list(range(300))


def test_quoted_and_compressed_files_stay_whole(work):
    (work / "a.csv").write_text("label,text\n" + "".join(f'{label},"{text}\nmore"\n' for label, text in ROWS))
    (work / "b.tsv").write_bytes(gzip.compress(TEXTS["plain.tsv"].encode()))
    assert read(TextInput(["a.csv", "b.tsv"]), pairs) == ([(label, f"{text}\nmore") for label, text in ROWS] + ROWS, 2)


@pytest.mark.parametrize("line", [3, 250, 600])
@pytest.mark.parametrize("bad", [b"\tno label", b"a\t\xff"])
def test_a_bad_text_row_has_the_shards_line_number(work, line, bad):
    lines = TEXTS["plain.tsv"].encode().split(b"\n")
    lines[line - 1] = bad
    (work / "a.tsv").write_bytes(b"\n".join(lines))
    with pytest.raises(InputError, match=rf"^a\.tsv:{line}: "):
        read(TextInput(["a.tsv"]), pairs)


def test_a_shard_that_changed_is_refused(work):
    (work / "a.svm").write_text("1 1:1\n")
    [shard] = shards_of(SvmlightInput(["a.svm"]))
    (work / "a.svm").write_text("1 1:1\n2 1:1\n")
    with pytest.raises(InputError, match="storage that every machine has"), shard.opened():
        pass


def test_merged_vocabularies_equal_one_count(work):
    (work / "a.tsv").write_text(TEXTS["plain.tsv"])
    data, learner = TextInput(["a.tsv"]), VocabularyLearner(Ngrams(words=2), use_idf=False, min_df=1, max_features=None)
    parts = (pickle.loads(pickle.dumps(learner.counted(piece))) for piece in cut(shards_of(data)[0], 2000))
    merged, whole = reduce(VocabularyLearner.merged, parts).builder, learner.counted(data).builder
    assert merged.vocabulary(np.arange(len(merged))).names() == whole.vocabulary(np.arange(len(whole))).names()
    assert merged.numbering.counts.tolist() == whole.numbering.counts.tolist()


def test_each_shard_names_its_own_output():
    assert shard_outputs("out/*.svm", ["in/a.tsv.gz", "b.1.csv", "c/"]) == ["out/a.svm", "out/b.1.svm", "out/c.svm"]
    with pytest.raises(NbsvmError, match="would both be written"):
        shard_outputs("*.svm", ["x/a.tsv", "y/a.tsv"])


def test_each_table_of_a_folder_is_a_shard(work):
    (work / "all").mkdir()
    for name in ("plain.tsv", "rows.jsonl"):
        (work / "all" / name).write_text(TEXTS[name])
    assert [shard.name for shard in shards_of(TextInput(["all"]))] == ["all/plain.tsv", "all/rows.jsonl"]
    assert read(TextInput(["all"]), pairs)[0] == ROWS * 2
