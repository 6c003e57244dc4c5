import json
import random
import shlex
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as peer

import nbsvm_cli

LABELS = ("=ham", "spam")


def write(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines))
    return path


@pytest.fixture
def compare(nbsvm):
    return lambda *arguments: json.loads(nbsvm("compare", *arguments, "--json", "--samples", 200))


@pytest.fixture(scope="module")
def mail():
    """Test rows, a model, and its probabilities of spam."""
    chance = random.Random(0)
    labels = chance.choices(LABELS, k=160)
    texts = [" ".join(f"w{chance.randrange(20) + 4 * (label == 'spam')}" for _ in range(6)) for label in labels]
    model = nbsvm_cli.fit(texts[:100], labels[:100], ngrams=1)
    return labels[100:], texts[100:], model, model.predict_proba(texts[100:])[:, 1]


def test_accuracy_is_tested_by_mcnemar(nbsvm, compare):
    data = write("data", ["+1 1:1"] * 20 + ["-1 2:1"] * 20)
    a, b = write("a", [1] * 18 + [-1] * 11 + [1] * 11), write("b", [-1] + [1] * 19 + [-1] * 20)
    found = compare(data, a, b)
    assert [found[key] for key in ("a", "b", "difference", "only_a", "only_b")] == [27 / 40, 39 / 40, 12 / 40, 1, 13]
    assert found["p_value"] == pytest.approx(binomtest(1, 14).pvalue)
    assert "B - A     +30.00%" in nbsvm("compare", "-", a, b, input=Path(data).read_text())
    assert (compare(data, a, a)["p_value"], compare(data, a, a, "--metric", "f1")["p_value"]) == (1, 1)


def test_other_metrics_are_tested_by_a_bootstrap(compare):
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 400)
    a, b = (np.where(random.random(400) < skill, truth, random.integers(0, 4, 400)) for skill in (0.5, 0.8))
    files = write("data.tsv", (f"c{label}\trow {n}" for n, label in enumerate(truth))), write("a", "c" + a.astype(str))
    found = compare(*files, write("b", "C" + b.astype(str)), "--metric", "macro-f1")
    assert [found["a"], found["b"]] == pytest.approx([peer.f1_score(truth, own, average="macro") for own in (a, b)])
    assert 0 < found["interval"][0] < found["difference"] < found["interval"][1]
    assert found["p_value"] == 1 / 201


@pytest.mark.parametrize("labels", [(0, 1), (1, 0)])
@pytest.mark.parametrize("form", ["--scores", "-b 1", "--scores --names vocab", "-b 1 --names vocab"])
def test_each_form_of_predict_gives_the_scores_of_evaluate(form, labels, nbsvm, compare, make_svmlight):
    nbsvm("vectorize", "--save-vocab", "vocab", input="bad\tx\ngood film\ty\n")
    nbsvm("train", "-s", 0, make_svmlight("train", labels), "model")
    nbsvm("predict", make_svmlight("test", labels, seed=1), "model", "a", *form.split())
    report = json.loads(nbsvm("evaluate", "model", "test", "--json"))
    for metric in ("accuracy", "auc", "average-precision"):
        found = compare("test", "a", "a", "--metric", metric, *["--names", "vocab"] * ("names" in form))
        assert found["a"] == pytest.approx(report[metric.replace("-", "_")])
    if "names" in form:
        assert "give --names" in nbsvm.fails("compare", "test", "a", "a")


@pytest.mark.parametrize(
    ("data", "form"),
    [
        *(("d.csv", f"--scores -o a.{kind}") for kind in ("txt", "csv", "jsonl", "json", "xlsx", "parquet")),
        *(("d.csv", f"--scores --append -o a.{kind}") for kind in ("csv", "tsv", "jsonl", "xlsx", "parquet")),
        ("d.csv", "--scores --id id -o a.txt"),
        ("d.csv", "--scores --id id --top 2 -o a.txt"),
        ("d.csv", "--scores --id id --top 2 --output-format csv -o a.txt"),
        ("d.csv", "--scores --append --top 2 -o a.csv"),
        ("d.tsv", "--scores --append -o a.txt"),
        ("d.tsv", "--scores --append --top 2 -o a.tsv"),
        ("bare", "--scores --append -o a.txt"),
        ("d.ft", "--scores --append -o a.txt"),
        *(("d.csv", f"--score-of spam {more}") for more in ("-o a.txt", "--id id -o a.txt", "-o a.csv")),
        ("d.csv", "--score-of spam --append -o a.csv"),
        ("d.tsv", "--score-of spam --append -o a.txt"),
    ],
)
def test_each_form_of_classify_is_read(data, form, mail, nbsvm, compare):
    labels, texts, model, scores = mail
    model.save("model")
    rows = list(zip(labels, texts, strict=True))
    write(
        "d.csv",
        ["id,predicted,text,label", ",,,", *(f"{n},spam,{text},{label}" for n, (label, text) in enumerate(rows))],
    )
    write("d.tsv", ["\t".join(rows[0]) + "\t", "", *map("\t".join, rows[1:])])
    write("d.ft", (f"__label__{label} {text}" for label, text in rows))
    write("bare", texts)
    nbsvm("classify", "model", data, *shlex.split(form))
    files = data.replace("bare", "d.tsv"), form.split()[-1], form.split()[-1]
    assert compare(*files, "--metric", "auc")["a"] == pytest.approx(peer.roc_auc_score(labels, scores), abs=0.002)
    if "--score-of" in form:
        assert "only scores" in nbsvm.fails("compare", *files)
    else:
        assert compare(*files)["a"] == peer.accuracy_score(labels, model.predict(texts))


@pytest.mark.parametrize("output", ["a.txt", "a.csv", "a.jsonl", "a.parquet"])
def test_label_sets_and_empty_answers_are_read(output, mail, nbsvm, compare):
    labels = ["spam|bulk" if label == "spam" else "" for label in mail[0]]
    data = write("data.tsv", map("\t".join, zip(labels, mail[1], strict=True)))
    nbsvm("fit", data, "--label-sep", "|", "--ngrams", 1, "-o", "model")
    nbsvm("classify", "model", data, "--scores", "--min-score", 0.6, "-o", output)
    report = json.loads(nbsvm("evaluate", "model", data, "--min-score", 0.6, "--json"))
    assert compare(data, output, output, "--label-sep", "|", "--metric", "micro-f1")["a"] == report["micro_f1"] > 0


@pytest.mark.parametrize("options", [[], ["--id", "id"]])
def test_the_sorted_predictions_of_cv_are_read(options, mail, nbsvm, compare):
    rows = enumerate(zip(*mail[:2], strict=True))
    write("d.csv", ["id,label,text", *(f"{99 - n},{label},{text}" for n, (label, text) in rows)])
    report = json.loads(nbsvm("cv", "d.csv", "--ngrams", 1, "--folds", 2, "--json", "--predictions", "a.csv", *options))
    assert compare("d.csv", "a.csv", "a.csv", *options)["a"] == report["accuracy"]


@pytest.mark.parametrize(
    ("answers", "options", "cause"),
    [
        ("a\nb\n", [], "it has 2 answers, but data.tsv has 3 rows"),
        ("a\nb\na\nb\n", [], "it has 4 answers"),
        ("", [], "it has 0 answers"),
        ("a\tone\nb\ttwo\na\tthree\n", [], "it has the rows, but no answers"),
        ("a\nb\na\n", ["--metric", "auc"], "needs a label and a score"),
        ("a\t0.9\n\t0.6\na\t0.8\n", ["--metric", "auc"], "without --min-score"),
    ],
)
def test_answers_that_do_not_fit_are_refused(answers, options, cause, nbsvm):
    write("data.tsv", ["a\tone", "b\ttwo", "a\tthree"])
    assert cause in nbsvm.fails("compare", "data.tsv", "-", write("b", "aba"), *options, input=answers)


def test_another_programs_probability_of_one_class_keeps_its_order(compare):
    data, a = write("data.tsv", ["a\tx", "b\ty", "b\tz"]), write("a", ["a\t0.1", "a\t0.4", "b\t0.9"])
    assert compare(data, a, a, "--metric", "auc")["a"] == 1
