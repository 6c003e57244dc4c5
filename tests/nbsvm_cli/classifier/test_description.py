import json
from pathlib import Path

import pytest


@pytest.fixture
def info(nbsvm):
    def describe(path):
        description = json.loads(nbsvm("info", path, "--json"))
        assert nbsvm("info", input=Path(path).read_bytes()).split()[:2] == ["kind", description["kind"]]
        return description

    return describe


def test_each_file_of_the_stages_is_described(nbsvm, info):
    rows = "spam\tbuy now\nham\tsee you now\nham\tsee\n"
    nbsvm("vectorize", "--ngrams", 1, "--save-vocab", "vocab", "-o", "rows", input=rows)
    nbsvm("calc-lcr", 1, "rows", "-o", "lcr")
    nbsvm("train", "--lcr", "lcr", "--norm", "none", "rows", "svm")
    nbsvm("model-modif", 0.25, "svm", "-o", "model")
    assert info("vocab").items() >= {"kind": "vocabulary", "features": 4, "classes": ["ham", "spam"]}.items()
    assert info("rows").items() >= {"kind": "svmlight", "highest_index": 4, "nonzero_values": 6, "rows": [2, 1]}.items()
    assert info("lcr").items() >= {"kind": "ratios", "features": 4}.items()
    expected = {"kind": "liblinear", "solver": 1, "beta": 0.25, "norm": "none", "ratios": info("lcr")["checksum"]}
    assert info("model").items() >= expected.items()


def test_features_are_listed_under_the_indices_that_vectorize_writes(nbsvm):
    nbsvm("vectorize", "--ngrams", 2, "--save-vocab", "vocab", input="a\tnot good\nb\tvery good\n")
    names = dict(line.split("\t") for line in nbsvm("info", "vocab", "--features").splitlines())
    pairs = nbsvm("vectorize", "--vocab", "vocab", input="b\tvery good\n").split()[1:]
    assert len(names) == 5
    assert {names[pair.partition(":")[0]] for pair in pairs} == {"very", "good", "very good"}


@pytest.mark.parametrize(("name", "kind"), [("model", "classifier"), ("vocab", "vocabulary"), ("scdv", "scdv")])
def test_version_1_files_are_described(name, kind, info, root):
    description = info(root / "tests" / "stored" / f"version1.{name}")
    assert description["kind"] == kind
    assert len(description["classes"]) > 1


def test_other_files_and_damaged_ones_are_refused(nbsvm, cases, tickets):
    assert "neither a model" in nbsvm.fails("info", cases / "clean.txt")
    assert "is empty" in nbsvm.fails("info", input="")
    assert "too few rows" in nbsvm.fails("info", cases / "bad_too_few_rows.model")
    assert "truncated" in nbsvm.fails("info", input=Path(tickets).read_bytes()[:-9])
    assert "not a vocabulary" in nbsvm.fails("info", tickets, "--features")


def test_a_classifier_tells_how_it_was_made(nbsvm, info, rows, tsv):
    data = rows(100)
    Path("rows.csv").write_text("body,team\n" + "".join(f"{text},{label}\n" for label, text in data[::-1]))
    nbsvm("fit", "rows.csv", "--text", "body", "--label", "team", "--features", "tfidf", "-o", "model")
    nbsvm("fit", tsv(data), "-o", "same")
    nbsvm("fit", tsv(data[1:]), "-o", "other")
    model = info("model")
    assert (model["classes"], model["rows"], model["n_rows"]) == (["c0", "c1", "c2"], [34, 33, 33], 100)
    assert model["columns"].items() >= {"text": ["body"], "label": "team"}.items()
    assert "--features tfidf" in model["options"]
    assert [member["kind"] for member in model["members"]] == ["tfidf"]
    assert 0.4 < model["held_out_score"] <= 1
    assert model["checksum"] == info("same")["checksum"] != info("other")["checksum"]


def test_a_liblinear_model_shows_how_its_rows_were_scaled(nbsvm, cases):
    def recorded(*training):
        nbsvm("train", *training, "-o", "model")
        shown = json.loads(nbsvm("info", "model", "--json"))
        return [shown.get(key) for key in ("method", "scaled_by", "norm", "keep_values")]

    rows = cases / "clean.svm"
    nbsvm("calc-lcr", 1, rows, "-o", "lcr")
    nbsvm("data2lcr", "lcr", rows, "--norm", "before", "-o", "scaled")
    assert recorded(rows) == [None, None, None, None]
    assert recorded(rows, "--mnb") == ["mnb", None, None, None]
    assert recorded("scaled") == [None, "data2lcr", "before", False]
    assert recorded(rows, "--lcr", "lcr", "--keep-values", "--norm", "none") == [None, "train --lcr", "none", True]
