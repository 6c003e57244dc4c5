"""The reproduction of the accuracy tables, on tiny generated corpora."""

import gzip
import json
import random
import shutil
from importlib import import_module

import pytest
from click.testing import CliRunner

from nbsvm_cli import load


@pytest.fixture
def script(root, work, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    return import_module("reproduce")


@pytest.fixture
def reproduce(script):
    return lambda *args: CliRunner().invoke(script.main, args, catch_exceptions=False)


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode()))


def clear_rows(count, labels):
    """Rows whose words are their labels."""
    return [f"{label}\t{label.replace(',', ' ')} item {number}" for label in labels for number in range(count)]


def test_finished_cells_are_kept_until_the_data_changes(reproduce, work):
    for part in ("train", "test"):
        write(work / f"data/sst2/{part}.tsv.gz", clear_rows(20, ["pos", "neg"]))
    options = ["--corpus", "sst2", "--part", "default", "--part", "sklearn"]
    first = reproduce(*options)
    assert first.stderr == "measuring sst2/default\nmeasuring sst2/sklearn\n"
    assert "| sst2 | 100.00 | - | 100.00 | - |" in first.stdout
    second = reproduce(*options)
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert reproduce(*options, "--again").stderr == "measuring sst2/default\n"
    write(work / "data/sst2/test.tsv.gz", clear_rows(21, ["pos", "neg"]))
    assert reproduce(*options).stderr == first.stderr


def test_a_missing_corpus_is_named_and_stops_no_other(reproduce, work):
    for part in ("train", "test"):
        write(work / f"data/imdb/{part}.tsv.gz", clear_rows(10, ["pos", "neg"]))
    result = reproduce("--part", "sklearn")
    assert result.exit_code == 1
    assert result.stderr.count("download_corpora.py banking77") == 2  # its two training files
    assert "| imdb | - | - | 100.00 |" in result.stdout


@pytest.mark.parametrize(("part", "column"), [("default", 0), ("sklearn", 2), ("fasttext", 3)])
def test_multi_label_cells_are_micro_f1(reproduce, work, part, column):
    if part == "fasttext" and not shutil.which("fasttext"):
        pytest.skip("needs fasttext")
    write(work / "data/reuters/train.tsv.gz", clear_rows(20, ["oil", "gas", "tin", "gas,oil"]))
    write(work / "data/reuters/test.tsv.gz", ["gas,oil\tgas oil item", "tin\ttin item", "oil,tin\ttin item"])
    cells = ["-"] * 4
    cells[column] = "88.89"  # 4 right of 4 given and 5 true
    assert f"| reuters, micro-F1 | {' | '.join(cells)} |" in reproduce("--corpus", "reuters", "--part", part).stdout


def test_the_folds_are_those_of_cv(script, nbsvm, work):
    chance = random.Random(0)
    texts = [" ".join(chance.choices("abcdefghijkl", k=6)) for _ in range(60)]
    write(work / "noise/all.tsv.gz", [f"{chance.choice('xy')}\t{text}" for text in texts])
    datasets = import_module("reproduction.datasets")
    data = datasets.Dataset(datasets.cross_validated("noise", 3), work)
    answers = {}

    def fit_and_answer(train, test):
        rows = "".join(f"{min(data.labels[row])}\t{data.texts[row]}\n" for row in train)
        nbsvm("fit", "--format", "tsv", "-o", "model", input=rows)
        unseen = [data.texts[row] for row in test]
        answers.update(zip(unseen, load("model").predict(unseen), strict=True))
        return [frozenset([answers[text]]) for text in unseen]

    (score,) = data.scores(fit_and_answer)
    report = nbsvm("cv", *data.files, "--folds", 3, "--threads", 1, "--json", "--predictions", "answers.tsv")
    listed = [line.split("\t") for line in (work / "answers.tsv").read_text().splitlines()[1:]]
    assert answers == {row[4]: row[2] for row in listed}
    assert score == pytest.approx(100 * json.loads(report)["accuracy"], abs=0.01)


@pytest.mark.parametrize(("corpus", "parts"), [("cr", ["all"]), ("imdb", ["train", "test"])])
def test_the_papers_table_is_measured_by_the_stage_commands(script, nbsvm, reproduce, work, monkeypatch, corpus, parts):
    """Only the order of two words tells the label, so bigrams get all and unigrams half."""
    monkeypatch.setattr(script.paper, "nbsvm", nbsvm)  # in this process, which is quicker
    monkeypatch.setattr(script.paper, "report", lambda *arguments: json.loads(nbsvm(*arguments, "--json")))
    for part in parts:
        write(work / f"data/{corpus}/{part}.tsv.gz", ["pos\tgood not", "neg\tnot good"] * 10)
    rows = [line.split() for line in reproduce("--part", "paper", "--corpus", corpus).stdout.splitlines()[4:-1]]
    expected = {name: "100.00" if name.endswith("bi") else "50.00" for name in script.paper.PUBLISHED}
    assert {row[1]: row[3] for row in rows} == expected


def test_blog_smoothing_inverts_naive_bayes_on_words_of_one_class(reproduce, work, monkeypatch):
    monkeypatch.setenv("PER_CLASS", "8")
    monkeypatch.setenv("BETAS", "0")
    write(work / "data/news20.binary/all.svm.gz", ["+1 1:0.5 2:0.5 5:0.5", "-1 3:0.5 4:0.5 5:0.5"] * 10)
    result = reproduce("--part", "blog")
    assert "| the formula | 100.00 |\n| --blog-smoothing | 0.00 |" in result.stdout
    assert (work / "build/results/blog-sweep.png").read_bytes().startswith(b"\x89PNG")
