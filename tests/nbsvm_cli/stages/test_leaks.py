"""`train -v` and `-C` refuse a training file from `data2lcr`, and take all other signed data."""

import numpy as np
import pytest


def write(path, labels, values, seed=0):
    """Write rows of Zipf's features, whatever the label. values(indices) gives their values."""
    random = np.random.default_rng(seed)
    rows = (np.unique(random.zipf(1.3, 20) % 3000 + 1) for _ in labels)
    pairs = (" ".join(map("{}:{}".format, indices, values(indices))) for indices in rows)
    path.write_text("".join(map("{} {}\n".format, labels, pairs)))


@pytest.mark.parametrize("flags", [("-v", 3), ("-C", "-B", 1)])
@pytest.mark.parametrize(
    ("labels", "smoothing"),
    [([1, -1], [1]), ([2, 1], [0.1]), ([0, 1], [1, "--blog-smoothing"]), ([0] * 9 + [1], [1]), ([0] + [1] * 5, [0.1])],
)
def test_rows_scaled_by_their_own_labels_are_refused(nbsvm, work, labels, smoothing, flags):
    write(work / "data", labels * (600 // len(labels)), np.ones_like)
    nbsvm("calc-lcr", *smoothing, "data", "-o", "lcr")
    assert "sweep DATA --folds" in nbsvm.fails("train", *flags, input=nbsvm("data2lcr", "lcr", "data"))


def test_the_training_part_of_such_rows_is_refused_too(nbsvm, work):
    write(work / "data", [0, 1] * 300, np.ones_like)
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    nbsvm("data2lcr", "lcr", "data", "-o", "scaled")
    nbsvm("split", "scaled", "train", "test", "--test-size", 0.1)
    assert "sweep DATA --folds" in nbsvm.fails("train", "-v", 3, "train")


def test_rows_scaled_by_other_rows_ratios_are_taken(nbsvm, work):
    for seed, name in enumerate(["train", "test"]):
        write(work / name, [0, 1] * 200, np.ones_like, seed)
    nbsvm("calc-lcr", 1, "train", "-o", "lcr")
    assert "Accuracy" in nbsvm("train", "-v", 3, input=nbsvm("data2lcr", "lcr", "test"))


@pytest.mark.parametrize(
    "values",
    [
        lambda indices: np.random.default_rng(indices).normal(size=len(indices)),
        lambda indices: 1 - indices % 2 * 2,  # hashed features
        lambda indices: np.where(indices == 2, -1, 1),
        np.negative,
    ],
)
def test_other_signed_rows_are_taken(nbsvm, work, values):
    write(work / "data", [0, 1] * 200, values)
    assert "Accuracy" in nbsvm("train", "-v", 3, "data")
