"""Pruning, by default and under --max-size."""

from pathlib import Path

import numpy as np
import pytest

import nbsvm_cli


@pytest.mark.parametrize("classes", [2, 8])
def test_a_model_fills_the_size_and_stays_accurate_and_calibrated(classes, nbsvm, rows, tsv):
    train, (labels, texts) = tsv(rows(3000, classes)), zip(*rows(3000, classes, seed=1), strict=True)
    accuracies = {}
    for size in ("none", "30kB"):
        nbsvm("fit", train, "--ngrams", 2, "--max-size", size, "-o", size)
        answers, scores = map(np.array, zip(*nbsvm_cli.load(size).predict(texts, scores=True), strict=True))
        accuracies[size] = (answers == labels).mean()
        assert abs(scores.mean() - accuracies[size]) < 0.04
    assert 20_000 < Path("30kB").stat().st_size <= 30_000 < Path("none").stat().st_size / 4
    assert accuracies["30kB"] > accuracies["none"] - 0.02


def test_a_model_without_names_still_explains_a_text(nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(1000)), "--max-size", "20kB", "-o", "model")
    assert "topic1n3" in nbsvm("explain", "model", "-", input="topic1n3\n")
    assert "dropped this model's n-gram names" in nbsvm.fails("explain", "model")


def test_a_size_that_nothing_fits_is_refused(nbsvm, rows, tsv):
    assert "Raise --max-size" in nbsvm.fails("fit", tsv(rows(100)), "--max-size", "1kB", "-o", "model")
    assert not Path("model").exists()


def test_many_classes_are_pruned_by_default_and_answer_alike(rows):
    (labels, texts), others = zip(*rows(3000, 30), strict=True), [text for _, text in rows(1000, 30, seed=1)]
    pruned, whole = (nbsvm_cli.fit(texts, labels, max_size=size) for size in (None, "none"))
    assert pruned.size() < 0.6 * whole.size()
    assert np.mean(np.equal(pruned.predict(others), whole.predict(others))) > 0.97


def test_a_model_with_norm_after_can_be_pruned_to_a_size(rows):
    (labels, texts), others = zip(*rows(1000), strict=True), [text for _, text in rows(500, seed=1)]
    pruned, whole = (nbsvm_cli.fit(texts, labels, norm="after", max_size=size) for size in ("30kB", None))
    assert pruned.size() <= 30_000 < whole.size() / 4
    assert np.mean(np.equal(pruned.predict(others), whole.predict(others))) > 0.9
