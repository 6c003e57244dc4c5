import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_svmlight_file

from scdv_cli.loading import load


@pytest.fixture
def clean_model(nbsvm, cases):
    nbsvm("scdv-fit", cases / "clean.txt", "--vectors", cases / "clean.vec", "--tokens", "space", "-o", "m")
    return "m"


@pytest.mark.parametrize("name", ["same_bom_crlf.txt", "same_wide_spaces.txt"])
def test_text_reads_like_the_clean_file(nbsvm, cases, clean_model, name):
    assert nbsvm("scdv-transform", clean_model, cases / name) == nbsvm("scdv-transform", "m", cases / "clean.txt")


def test_empty_and_unknown_documents_keep_their_rows(nbsvm, cases, clean_model):
    rows = nbsvm("scdv-transform", clean_model, cases / "ok_empty_document.txt").splitlines()
    assert [row == "0" for row in rows] == [False, True, True, False]


def test_other_encoding_is_refused_unless_given(nbsvm, cases, clean_model):
    arguments = ("scdv-transform", clean_model, cases / "bad_shift_jis.txt")
    assert "bad_shift_jis.txt:3: " in nbsvm.fails(*arguments)
    assert nbsvm(*arguments, "--encoding", "shift_jis") == nbsvm("scdv-transform", "m", cases / "clean.txt")


def test_scikit_learn_reads_the_vectors_and_labels(fitted, labelled):
    matrix, labels = load_svmlight_file("train.svm", zero_based=False, n_features=20)
    rows = load("scdv.model").model.transform([text for _, text in labelled])
    assert labels.tolist() == [0, 1, 2] * 30
    assert_allclose(matrix.toarray(), rows.dot(np.eye(20)), rtol=1e-6)


@pytest.mark.filterwarnings("ignore:.*Text file input has been deprecated")
@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_the_docs_example_runs_on_a_test_file_that_lacks_the_top_index(fitted, root, library):
    pytest.importorskip(library)
    (fitted / "test.svm").write_text(re.sub(r" 20:\S+", "", (fitted / "train.svm").read_text()))
    (example,) = re.findall(f"(?s)```python\n(import {library}.*?)```", (root / "docs/guides/scdv.md").read_text())
    names = {}
    exec(example, names)
    assert np.mean(names["labels"] == [0, 1, 2] * 30) > 0.9


def test_chunks_and_threads_change_nothing(fitted, nbsvm, monkeypatch):
    monkeypatch.setattr("scdv_cli.composer.CHUNK_VALUES", 50)
    assert nbsvm("scdv-transform", "scdv.model", "train.tsv", "--threads", 3) == (fitted / "train.svm").read_text()
