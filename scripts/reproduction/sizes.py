"""The table of model size, accuracy and calibration, beside fastText's quantised models."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import nbsvm_cli
from reproduction import fasttext
from reproduction.ours import fitted, scratch
from reproduction.results import Results, cells, markdown
from reproduction.rows import read_columns

BINS = 10
SIZES = {"default": (), "unpruned": ("--max-size", "none"), "2MB": ("--max-size", "2MB")}
FASTTEXT_EPOCHS = {"imdb": 5, "20news": 25, "lid-lingua": 10}
FASTTEXT_ROWS = 52_000  # of 50 dimensions, which makes about 2 MB


def qualities(model: Path, answers: Sequence[tuple[str, float]], labels: Sequence[str]) -> dict[str, float]:
    """The calibration error is the mean gap between probability and accuracy, over bins of equal width."""
    answered, probabilities = map(np.array, zip(*answers, strict=True))
    right = answered == np.array(labels)
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, probabilities - right)).sum() / len(right)
    return {"megabytes": model.stat().st_size / 1e6, "accuracy": 100 * right.mean(), "calibration_error": error}


def ours(train: Path, test: Path, *options: str) -> dict[str, float]:
    labels, texts = read_columns(test)
    with fitted(train, *options) as model:
        return qualities(model, nbsvm_cli.load(model).predict(texts, scores=True), labels)


def quantized(corpus: str, train: Path, test: Path) -> dict[str, float]:
    epochs = f"-epoch {FASTTEXT_EPOCHS[corpus]}"
    with scratch() as folder:
        labels, texts = read_columns(train)
        fasttext.train(folder, corpus, [[label] for label in labels], fasttext.tokenized(texts), epochs)
        model = fasttext.quantize(folder, corpus, f"{epochs} -cutoff {FASTTEXT_ROWS}")
        labels, texts = read_columns(test)
        answers = [own.popitem() for own in fasttext.probabilities(model, fasttext.tokenized(texts), 1)]
        return qualities(model, answers, labels)


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    rows = []
    for corpus in (name for name in FASTTEXT_EPOCHS if name in names):
        files = [corpora / corpus / f"{part}.tsv.gz" for part in ("train", "test")]
        found = {
            " ".join(["nbsvm", *options]): results.get(f"{corpus}/size-{size}", files, partial(ours, *files, *options))
            for size, options in SIZES.items()
        }
        measure = partial(quantized, corpus, *files)
        found["fastText, quantised"] = results.get(f"{corpus}/fasttext-quantized", files, measure, peer=True)
        for title, result in found.items():
            figures = cells(result, "{megabytes:.1f} MB", "{accuracy:.2f}", "{calibration_error:.3f}")
            rows.append([corpus, title, *figures])
    return markdown(["corpus", "model", "size", "accuracy", "calibration error"], rows, text_columns=2) if rows else ""
