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
    result = compare(data, a, b)
    assert [result[key] for key in ("a", "b", "difference", "only_a", "only_b")] == [27 / 40, 39 / 40, 12 / 40, 1, 13]
    assert result["p_value"] == pytest.approx(binomtest(1, 14).pvalue)
    assert "B - A     +30.00%" in nbsvm("compare", "-", a, b, input=Path(data).read_text())
    assert (compare(data, a, a)["p_value"], compare(data, a, a, "--metric", "f1")["p_value"]) == (1, 1)


def test_other_metrics_are_tested_by_a_bootstrap(compare):
    random = np.random.default_rng(0)
    truth = random.integers(0, 3, 400)
    a, b = (np.where(random.random(400) < skill, truth, random.integers(0, 4, 400)) for skill in (0.5, 0.8))
    files = write("data.tsv", (f"c{label}\trow {n}" for n, label in enumerate(truth))), write("a", "c" + a.astype(str))
    result = compare(*files, write("b", "C" + b.astype(str)), "--metric", "macro-f1")
    assert [result["a"], result["b"]] == pytest.approx(
        [peer.f1_score(truth, answers, average="macro") for answers in (a, b)]
    )
    assert 0 < result["interval"][0] < result["difference"] < result["interval"][1]
    assert result["p_value"] == 1 / 201


@pytest.mark.parametrize("labels", [(0, 1), (1, 0)])
@pytest.mark.parametrize("form", ["--scores", "-b 1", "--scores --names vocab", "-b 1 --names vocab"])
def test_each_form_of_predict_gives_the_scores_of_evaluate(form, labels, nbsvm, compare, make_svmlight):
    nbsvm("vectorize", "--save-vocab", "vocab", input="bad\tx\ngood film\ty\n")
    nbsvm("train", "-s", 0, make_svmlight("train", labels), "model")
    nbsvm("predict", make_svmlight("test", labels, seed=1), "model", "a", *form.split())
    report = json.loads(nbsvm("evaluate", "model", "test", "--json"))
    for metric in ("accuracy", "auc", "average-precision"):
        result = compare("test", "a", "a", "--metric", metric, *["--names", "vocab"] * ("names" in form))
        assert result["a"] == pytest.approx(report[metric.replace("-", "_")])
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


@pytest.fixture
def four_systems(work):
    """Of 40 rows, the first system gets 0 to 19 right. The others gain 10, gain 6, and gain 1 and lose 4."""
    write("data", ["1 1:1", "0 2:1"] * 20)
    rights = {"a": range(20), "b": range(30), "c": range(26), "d": range(4, 21)}
    return [write(name, [(row + (row in right)) % 2 for row in range(40)]) for name, right in rights.items()]


def test_the_table_tests_each_system_against_the_first(nbsvm, four_systems):
    header, *rows = (line.split("\t") for line in nbsvm("compare", "data", *four_systems).splitlines())
    table = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert table["system"] == ("a", "b", "c", "d")
    assert table["accuracy"] == ("50.00", "75.00", "65.00", "42.50")
    assert table["difference"] == ("", "25.00", "15.00", "-7.50")
    assert float(table["low"][1]) == round(100 * binomtest(30, 40).proportion_ci(method="wilson").low, 2)
    p_values = np.array([2 / 2**10, 2 / 2**6, 2 * 6 / 2**5])
    assert list(map(float, table["p_value"][1:])) == pytest.approx(p_values, rel=0.01)
    assert list(map(float, table["p_corrected"][1:])) == pytest.approx(p_values * [3, 2, 1], rel=0.01)


def test_a_bootstrap_gives_each_of_many_systems_its_interval(compare, four_systems):
    systems = compare("data", *four_systems, "--metric", "micro-f1")["systems"]
    for system, right in zip(systems, (20, 30, 26, 17), strict=True):
        assert system["score"] == right / 40
        assert system["interval"] == pytest.approx(binomtest(right, 40).proportion_ci(method="wilson"), abs=0.05)
    assert systems[1]["p_value"] < systems[1]["p_corrected"] < 0.05 < systems[3]["p_value"]


def test_names_stay_text_in_the_table_and_the_picture(nbsvm, four_systems):
    files = "data", *four_systems[:2], "--systems", "=1+1,<b>|$x"
    nbsvm("compare", *files, "-o", "table.md", "--plot", "table.svg")
    assert "| \\<b\\>\\|\\$x | 75.00 |" in Path("table.md").read_text()
    assert "<!-- p = 0.002 -->" in Path("table.svg").read_text()
    assert nbsvm("compare", *files, "--output-format", "tsv").splitlines()[1].startswith("'=1+1\t50.00")
    assert "Give one for each" in nbsvm.fails("compare", *files, "c")


def test_one_system_gets_its_row(nbsvm, four_systems):
    assert nbsvm("compare", "data", "b", "--metric", "f1").splitlines()[1].startswith("b\t75.00\t")


def test_folds_of_probabilities_can_be_joined(compare):
    data = write("data", ["0 1:1", "1 1:1"] * 2)
    folds = write("a", ["labels 0 1", "0 0.9 0.1", "1 0.2 0.8", "labels 1 0", "0 0.3 0.7", "0 0.4 0.6"])
    assert (compare(data, folds, folds)["a"], compare(data, folds, folds, "--metric", "auc")["a"]) == (0.75, 1)
