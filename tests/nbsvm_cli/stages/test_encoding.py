import shutil
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose


def test_rows_are_unit_vectors_under_numeric_labels(nbsvm, tiny_encoder, dense):
    text = nbsvm("vectorize", "--encoder", tiny_encoder.write(), input="+1\tapp fails\n-1\tcard\n")
    labels, matrix = dense(text, 8)
    means = np.array([tiny_encoder.tokens(f"[CLS] {words} [SEP]").mean(axis=0) for words in ("app fails", "card")])
    assert labels.tolist() == [1, -1]
    assert_allclose(matrix, means / np.linalg.norm(means, axis=1, keepdims=True), atol=1e-6)


def test_without_a_vocabulary_a_label_has_one_number_in_every_file(nbsvm, tiny_encoder, tickets):
    Path("train.svm").write_text(nbsvm("vectorize", tickets, "--encoder", tiny_encoder.write()))
    Path("test.svm").write_text(nbsvm("vectorize", "--encoder", "tiny", input="Feature\twish\nbug\tfrozen\n"))
    nbsvm("train", "train.svm", "-o", "model")
    given = [line.split()[0] for line in Path("test.svm").read_text().splitlines()]
    assert nbsvm("predict", "test.svm", "model").split() == given
    assert given[0] != given[1]


def test_a_vocabulary_holds_the_encoder_and_names_the_classes(nbsvm, tiny_encoder, tickets):
    rows = nbsvm("vectorize", tickets, "--encoder", tiny_encoder.write(), "--save-vocab", "vocab")
    assert {line.split()[0] for line in rows.splitlines()} == {"0", "1", "2"}
    shutil.rmtree("tiny")
    assert nbsvm("vectorize", tickets, "--vocab", "vocab", "--encoder", "tiny") == rows
    nbsvm("train", "-o", "model", input=rows)
    test = nbsvm("vectorize", "--vocab", "vocab", input="feature\twish\nbug\tfrozen\n")
    assert nbsvm("predict", "-", "model", "--names", "vocab", input=test).split() == ["feature", "bug"]
    assert "fixed --encoder" in nbsvm.fails("vectorize", tickets, "--vocab", "vocab", "--encoder", "other")


def test_ngram_options_do_not_go_with_an_encoder(nbsvm, tickets):
    assert "--ngrams is for n-grams" in nbsvm.fails("vectorize", tickets, "--encoder", "tiny", "--ngrams", 2)
