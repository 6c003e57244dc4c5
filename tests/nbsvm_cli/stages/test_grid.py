"""`sweep --folds`, against a loop of the commands that it stands for."""

import json
import re
import statistics

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB

from nbsvm_cli.stages import grid


def results(nbsvm, *options):
    report = json.loads(nbsvm("sweep", "data", "--json", *options))
    return {(row["method"], row["alpha"], row["cost"], row["beta"]): row for row in report["results"]}


def accuracy(nbsvm, *arguments, input=None):
    right, rows = nbsvm("predict", *arguments, "out", input=input).split("(")[1].strip(")\n").split("/")
    return int(right) / int(rows)


@pytest.mark.parametrize(
    ("labels", "flags"),
    [((0, 1), ""), ((-1, 1), "--norm none -s 3"), ((3, 1, 2), "--norm before -B 1"), ((3, 1, 2), "-s 0 -e 0.001")],
)
def test_a_grid_equals_the_loop_of_stage_commands(nbsvm, work, make_svmlight, labels, flags):
    rows = (work / make_svmlight("data", labels, rows=60, features=80)).read_text()
    (work / "data").write_text(f"{rows}{rows[: rows.index(chr(10))]}\n1 2:1 500:1\n")  # a repeat, and a lone feature
    options = ("--folds", 3, "--seed", 4, "--alphas", "0.25,2", "--costs", "0.1,5", "--betas", "0,0.25", *flags.split())
    found = results(nbsvm, *options)
    assert len(found) == 8
    for fold in range(3):
        nbsvm("split", "data", "train", "test", "--folds", 3, "--fold", fold + 1, "--seed", 4)
        for (_, alpha, cost, beta), row in found.items():
            nbsvm("calc-lcr", alpha, "train", "-o", "lcr")
            model = nbsvm("train", "-c", cost, *flags.split(), "--lcr", "lcr", "train", "-")
            model = nbsvm("model-modif", beta, input=model)
            assert row["scores"][fold] == accuracy(nbsvm, "--lcr", "lcr", "test", "-", input=model)


@pytest.mark.parametrize(("norm", "unit"), [("none", []), ("after", ["--unit"])])
def test_the_baselines_are_a_plain_svm_and_multinomial_naive_bayes(nbsvm, work, make_svmlight, dense, norm, unit):
    rows = re.sub(r"\.\d+", "1", (work / make_svmlight("data", (0, 1, 1, 2))).read_text())  # counts
    (work / "data").write_text(rows)
    found = results(nbsvm, "--folds", 2, "--baseline", "--costs", 0.1, "--alphas", 0.5, "--betas", 1, "--norm", norm)
    assert list(found) == [("nbsvm", 0.5, 0.1, 1), ("mnb", 0.5, None, None), ("svm", None, 0.1, None)]
    nbsvm("split", "-", "train", "test", "--folds", 2, "--fold", 1, input=rows)
    nbsvm("train", "-c", 0.1, "-o", "model", input=nbsvm("data2binary", *unit, "train"))
    expected = accuracy(nbsvm, "-", "model", input=nbsvm("data2binary", *unit, "test"))
    assert found["svm", None, 0.1, None]["scores"][0] == expected
    (labels, train), (truth, test) = (dense((work / name).read_text(), 40) for name in ("train", "test"))
    expected = MultinomialNB(alpha=0.5).fit(train > 0, labels).score(test > 0, truth)
    assert found["mnb", 0.5, None, None]["scores"][0] == pytest.approx(expected)


def test_a_folds_auc_is_scikit_learns(nbsvm, work, make_svmlight, dense):
    make_svmlight("data", (0, 1))
    (row,) = results(nbsvm, "--folds", 2, "--betas", 0.5, "--metric", "auc").values()
    nbsvm("split", "data", "train", "test", "--folds", 2, "--fold", 2)
    nbsvm("calc-lcr", 1, "train", "-o", "lcr")
    nbsvm("train", "--lcr", "lcr", "train", "model")
    scores = np.loadtxt(nbsvm("predict", "--scores", "--beta", 0.5, "--lcr", "lcr", "test", "model").splitlines())[:, 1]
    assert row["scores"][1] == pytest.approx(roc_auc_score(dense((work / "test").read_text(), 40)[0], scores))


def test_the_table_has_the_mean_and_spread_over_all_repeats(nbsvm, work, make_svmlight):
    options = ("--folds", 3, "--betas", 1)
    make_svmlight("data", (0, 1))
    scores = [s for seed in (5, 6) for row in results(nbsvm, *options, "--seed", seed).values() for s in row["scores"]]
    more = ("--repeats", 2, "--seed", 5, "--baseline", "--tag", "ngrams=2", "--plot", "grid.svg")
    header, row, _, plain = map(str.split, nbsvm("sweep", "data", *options, *more).splitlines())
    assert header == ["alpha", "cost", "beta", "accuracy", "sd", "correct", "rows", "method", "ngrams"]
    expected = [1, 1, 1, 100 * statistics.mean(scores), 100 * statistics.stdev(scores), 40 * sum(scores), 240]
    assert list(map(float, row[:7])) == pytest.approx(expected, abs=1e-3)
    assert [*plain[:3], *plain[7:]] == ["NA", "1", "NA", "svm", "2"]
    assert "SVM cost=1 ngrams=2" in (work / "grid.svg").read_text()


def test_repeated_rows_with_random_labels_score_as_chance_unless_split(nbsvm, work):
    random = np.random.default_rng(0)
    rows = [f"{row % 2} {' '.join(f'{i}:1' for i in np.unique(random.integers(1, 2000, 20)))}\n" for row in range(400)]
    (work / "data").write_text("".join(rows) * 3)
    (together,) = results(nbsvm, "--folds", 5, "--betas", 0.5).values()
    (apart,) = results(nbsvm, "--folds", 5, "--betas", 0.5, "--split-repeats").values()
    assert 0.42 < together["accuracy"] < 0.58 < 0.9 < apart["accuracy"]


def test_the_table_does_not_depend_on_the_number_of_processes(nbsvm, make_svmlight, monkeypatch):
    monkeypatch.setattr(grid, "PARALLEL_ENTRIES", 0)
    make_svmlight("data", (3, 1, 2))
    assert len({nbsvm("sweep", "data", "--folds", 3, "--costs", "1,9", "--threads", count) for count in (1, 2)}) == 1


def test_the_solvers_warning_comes_once(nbsvm, make_svmlight):
    result = nbsvm.run("sweep", make_svmlight("data", (0, 1), rows=300), "--folds", 3, "-s", 3, "--costs", "0.01,1e4")
    _, warning = result.stderr.splitlines()
    assert warning.startswith("Warning: data: at cost 10000, liblinear says: reaching max number of iterations")


def test_a_class_of_one_row_is_missed_in_its_fold(nbsvm, work):
    rows = [f"{label} {label}:1 {10 + number}:1\n" for number, label in enumerate([1, 2] * 4 + [3])]
    (work / "data").write_text("".join(rows))
    (row,) = results(nbsvm, "--folds", 2, "--betas", 1).values()
    assert (row["correct"], row["rows"]) == (8, 9)


@pytest.mark.parametrize(
    ("options", "labels", "cause"),
    [
        ("", "0101", "either MODEL"),
        ("data --folds 2", "0101", "either MODEL"),
        ("data --costs 1,2", "0101", "--costs is for --folds"),
        ("--folds 2 --lcr data", "0101", "Drop --lcr"),
        ("--folds 2 -s 11", "0101", "'11' is not one of"),
        ("--folds 5", "0101", "4 rows, too few for 5 folds"),
        ("--folds 2", "1111", "only one class"),
        ("--folds 2", "0001", "but those of one class"),
        ("--folds 3 --metric auc", "000011", "and so no auc"),
        ("--folds 2 --metric f1", "012012", "two classes"),
    ],
)
def test_what_cannot_be_cross_validated_is_refused(nbsvm, work, options, labels, cause):
    (work / "data").write_text("".join(f"{label} {number}:1\n" for number, label in enumerate(labels, 1)))
    assert cause in nbsvm.fails("sweep", "data", *options.split())


def test_dense_values_are_pointed_to_the_svm(nbsvm):
    rows = "".join(f"{row % 2} 1:{row + 1} 2:-1\n" for row in range(8))
    result = nbsvm.run("sweep", "-", "--folds", 2, "--baseline", input=rows)
    assert "--method svm" in result.stderr
    assert "leaves mnb out" in result.stderr
    assert {line.split()[-1] for line in result.stdout.splitlines()[1:]} == {"nbsvm", "svm"}
    assert "negative values" in nbsvm.fails("sweep", "-", "--folds", 2, "--method", "mnb", input=rows)


@pytest.mark.parametrize("labels", [(0, 1), (3, 1, 2)])
@pytest.mark.parametrize(("method", "flags"), [("nbsvm", []), ("nbsvm", ["--keep-values"]), ("svm", []), ("mnb", [])])
def test_held_out_answers_are_predicts_at_the_best_setting(nbsvm, work, make_svmlight, labels, method, flags):
    rows = (work / make_svmlight("data", labels)).read_text().splitlines()
    grid = ("--method", method, "--alphas", "0.25,2", "--costs", "0.01,1", "--betas", "0,0.5", *flags)
    table = results(nbsvm, "--folds", 3, *grid, "--best", "best", "--answers", "answers", "--scores")
    best = dict(line.split("=") for line in (work / "best").read_text().splitlines())
    assert float(best["accuracy"]) == pytest.approx(100 * max(row["accuracy"] for row in table.values()), abs=1e-3)
    answers = dict(zip(rows, (work / "answers").read_text().splitlines(), strict=True))
    nbsvm("split", "data", "train", "test", "--folds", 3, "--fold", 2)
    if method == "nbsvm":
        nbsvm("calc-lcr", best["alpha"], "train", "-o", "lcr")
        nbsvm("train", "-c", best["cost"], "--lcr", "lcr", *flags, "train", "model")
        scoring = ["--lcr", "lcr", "--beta", best["beta"]]
    else:
        nbsvm(
            "train",
            *(["-c", best["cost"]] if method == "svm" else ["--mnb", "--alpha", best["alpha"]]),
            "train",
            "model",
        )
        scoring = []
    expected = nbsvm("predict", "test", "model", "--scores", *scoring).splitlines()
    for row, line in zip((work / "test").read_text().splitlines(), expected, strict=True):
        ours, theirs = (np.array(text.partition("#")[0].split(), float) for text in (answers[row], line))
        assert ours == pytest.approx(theirs, abs=1e-6)


def test_the_best_setting_can_be_included_by_make(nbsvm, work, make_svmlight):
    options = ("--folds", 2, "--betas", 0.5, "--costs", 3, "--metric", "macro-f1", "--tag", "ngrams=2")
    nbsvm("sweep", make_svmlight("data", (0, 1)), *options, "--best", "best.mk", "--answers", "answers")
    assert re.fullmatch(
        r"method=nbsvm\nalpha=1\ncost=3\nbeta=0.5\nmacro_f1=0\.\d+\nngrams=2\n", (work / "best.mk").read_text()
    )
    assert set((work / "answers").read_text().splitlines()) == {"0", "1"}
