"""The example experiment Makefile."""

import csv
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


@pytest.fixture
def make(root, work, installed, monkeypatch):
    """Runs the Makefile with two jobs, and returns the nbsvm commands that it ran."""
    monkeypatch.delenv("MAKEFLAGS", raising=False)  # `make test` would pass its own on

    def run(*settings):
        command = ["make", "-j2", "-f", root / "scripts/experiment.mk", "OUT=out", *settings]
        return sorted(re.findall(r"\bnbsvm ([a-z][a-z2-]+) ", subprocess.check_output(command, text=True)))

    return run


def results(work):
    with open(work / "out/results.tsv") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def table(work):
    rows = [line.split("|")[1:3] for line in (work / "out/table.md").read_text().splitlines()[2:] if "|" in line]
    return {system.strip(): float(score) for system, score in rows}


def test_the_whole_paper_is_made_and_only_what_changed_runs_again(make, root, work):
    (work / "data").symlink_to(root / "data")
    out, grid = work / "out", ["COSTS=1", "BETAS=0,1", "NGRAMS=2"]
    assert make(*grid).count("sweep") == 6
    assert list(table(work)) == ["svm", "mnb", "nbsvm-2", "nbsvm-tfidf", "nbsvm-chars", "scdv", "blend"]
    assert (out / "nbsvm-2.png").read_bytes().startswith(b"\x89PNG")
    accuracies = [float(row["accuracy"]) for row in results(work)]
    assert accuracies == sorted(accuracies, reverse=True)
    best = next(row for row in results(work) if row["system"] == "nbsvm-2")
    assert f"alpha={best['alpha']}\ncost=1\nbeta={best['beta']}\n" in (out / "nbsvm-2.best").read_text()

    assert make(*grid) == []
    for name in ("table.md", "nbsvm-2.scores"):  # as Ctrl-C during the last training leaves it
        (out / name).unlink()
    assert make(*grid) == ["calc-lcr", "compare", "predict", "train"]
    assert make(*grid, "BLEND=svm scdv") == ["blend", "compare"]


def test_three_classes_in_named_columns_and_a_test_file_with_a_new_class(make, work):
    rows = [f"{word} number {number},{word}s" for word in ("cat", "dog", "owl") for number in range(6)]
    (work / "pets.csv").write_text("\n".join(["my note,kind", *rows]))
    (work / "new.csv").write_text("my note,kind\na cat,cats\na dog,dogs\nan owl,owls\nan eel,eels\n")
    settings = ["DATA=pets.csv", "TEST=new.csv", "READ=--text 'my note' --label kind", "FOLDS=2"]
    settings += ["SYSTEMS=svm nbsvm-tfidf blend", "BLEND=svm nbsvm-tfidf"]
    make(*settings, "COSTS=1 10")
    assert table(work) == {"svm": 75, "nbsvm-tfidf": 75, "blend": 75}
    assert make(*settings, "COSTS=1 2", "out/results.tsv") == ["sweep", "sweep"]
