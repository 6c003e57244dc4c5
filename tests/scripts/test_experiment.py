"""The example experiment Makefile."""

import csv
import re
import shutil
import subprocess
from itertools import product

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

SETTINGS = ("ngrams", "alpha", "cost", "beta")


@pytest.fixture
def make(root, work, installed, monkeypatch):
    """Runs the Makefile with two jobs, and returns the nbsvm commands that it ran."""
    monkeypatch.delenv("MAKEFLAGS", raising=False)  # `make test` would pass its own on

    def run(*settings):
        command = ["make", "-j2", "-f", root / "scripts/experiment.mk", *settings]
        return sorted(re.findall(r"(?m)^\s*nbsvm ([a-z-]+) ", subprocess.check_output(command, text=True)))

    return run


def results(work):
    with open(work / "build/experiment/results.tsv") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_each_stage_runs_once_and_only_what_changed_runs_again(make, root, work):
    (work / "data").symlink_to(root / "data")
    out, grid = work / "build/experiment", ["ALPHAS=0.25 1", "COSTS=1", "BETAS=0,1"]
    final = [*2 * ["calc-lcr", "train", "predict"], "compare"]
    assert make(*grid) == sorted(["split", *2 * ["vectorize", "vectorize", "sweep"], *final])
    table = results(work)
    systems = [row for row in table if row["method"] == "nbsvm"]
    assert sorted((row["ngrams"], row["alpha"], row["beta"]) for row in systems) == list(
        product("12", ["0.25", "1"], "01")
    )
    accuracies = [float(row["accuracy"]) for row in table]
    assert accuracies == sorted(accuracies, reverse=True)
    second = next(row for row in systems if row["ngrams"] != systems[0]["ngrams"])
    for name, row in (("best", systems[0]), ("second", second)):
        assert (out / f"{name}.system").read_text().split() == [f"{key}={row[key]}" for key in SETTINGS]
    assert "McNemar" in (out / "comparison.txt").read_text()

    assert make(*grid) == []
    for name in ("comparison.txt", "best.answers"):  # as Ctrl-C during the last training leaves it
        (out / name).unlink()
    assert make(*grid) == ["calc-lcr", "compare", "predict", "train"]


def test_three_classes_in_named_columns(make, work):
    rows = [f"{word} number {number},{word}s" for word in ("cat", "dog", "owl") for number in range(5)]
    (work / "pets.csv").write_text("\n".join(["my note,kind", *rows]))
    settings = ["DATA=pets.csv", "READ=--text 'my note' --label kind", "NGRAMS=1", "FOLDS=2", "ALPHAS=1", "BETAS=1"]
    make(*settings, "COSTS=1 10", "METRIC=macro-f1")
    assert [(row["macro-f1"], row["rows"]) for row in results(work) if row["method"] == "nbsvm"] == [("1", "24")] * 2
    assert make(*settings, "COSTS=1 2", "build/experiment/results.tsv") == ["sweep"]
