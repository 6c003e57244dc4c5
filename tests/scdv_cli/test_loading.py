"""The SCDV commands take a model from `fit --features scdv`."""

import numpy as np
import pytest

import nbsvm_cli
from scdv_cli.loading import load

SCDV = ("--vectors", "words.vec", "--clusters", 4)


@pytest.mark.parametrize("features", [("--features", "scdv"), ("--blend", "features=nb", "--blend", "features=scdv")])
def test_a_classifier_answers_as_scdv_fits_model_does(fitted, nbsvm, features):
    nbsvm("fit", "train.tsv", *features, *SCDV, "-o", "classifier")
    assert nbsvm("scdv-transform", "classifier", "train.tsv") == (fitted / "train.svm").read_text()
    assert nbsvm("scdv-clusters", "classifier") == nbsvm("scdv-clusters", "scdv.model")
    own, expected = (nbsvm("scdv-search", name, "train.svm", input="moon\n") for name in ("classifier", "scdv.model"))
    assert own == expected and own.endswith("space\n")


def test_the_classifiers_columns_are_remembered(fitted, nbsvm, labelled):
    (fitted / "train.csv").write_text("topic,body\n" + "".join(f"{topic},{text}\n" for topic, text in labelled))
    nbsvm("fit", "train.csv", "--text", "body", "--label", "topic", "--features", "scdv", *SCDV, "-o", "classifier")
    assert nbsvm("scdv-transform", "classifier", "train.csv") == (fitted / "train.svm").read_text()


def test_a_classifiers_weights_rank_its_clusters(fitted, nbsvm):
    nbsvm("fit", "train.tsv", "--features", "scdv", *SCDV, "-o", "m")
    weights = nbsvm_cli.load("m").members[0].weights
    sizes = sum(np.abs(weights.of(np.arange(20), column)) for column in range(3)).reshape(4, 5).sum(axis=1)
    rows = sorted(line.split("\t") for line in nbsvm("scdv-clusters", "m", "--importance", "m").splitlines()[1:])
    assert [float(row[1]) for row in rows] == pytest.approx(sizes, rel=1e-5)
    assert "no weights for this SCDV model" in nbsvm.fails("scdv-clusters", "m", "--importance", "scdv.model")
    nbsvm("fit", "train.tsv", "--features", "scdv", *SCDV, "--scale", "unit", "-o", "other")
    assert "no weights for this SCDV model" in nbsvm.fails("scdv-clusters", "m", "--importance", "other")


def test_a_classifier_without_scdv_is_refused(files, nbsvm):
    nbsvm("fit", "train.tsv", "--ngrams", 1, "-o", "m")
    assert "m: this classifier has no SCDV features" in nbsvm.fails("scdv-clusters", "m")


def test_a_version_1_classifier_lists_its_words(root, nbsvm):
    path = root / "tests" / "stored" / "version1-scdv.model"
    lines = nbsvm("scdv-clusters", path, "--importance", path, "--top", 1000).splitlines()[1:]
    listed = [word for line in lines for word in line.split("\t")[2].split()]
    assert listed and sorted(listed) == sorted(load(str(path)).model.words)
