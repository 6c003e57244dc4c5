"""Every file in tests/cases gives the result in its README, through every command that reads its kind."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

from nbsvm_cli.commands.main import cli
from nbsvm_cli.formats.word_vectors import WordVectors, write_vectors

CASES = Path(__file__).parent.parent / "cases"
R = np.array([1.193922, 0.095310, -1.290984, 0.500775, -0.597837])
DATA, MODEL, LCR = (CASES / f"clean.{kind}" for kind in ("svm", "model", "lcr"))

# FILE is the case. Each command writes `out`.
SVMLIGHT_READERS = {
    "calc-lcr": ["calc-lcr", 1, "FILE", "-o", "out"],
    "data2lcr": ["data2lcr", LCR, "FILE", "-o", "out"],
    "data2binary": ["data2binary", "FILE", "-o", "out"],
    "train": ["train", "FILE", "out"],
    "predict": ["predict", "--scores", "FILE", MODEL, "out"],
    "sweep": ["sweep", "FILE", MODEL, "-o", "out"],
    "evaluate": ["evaluate", MODEL, "FILE", "-o", "out"],
    "split": ["split", "FILE", "out", "other"],
    "scdv-search": ["scdv-search", "SCDV", "FILE", CASES / "clean.txt", "-o", "out"],
}
MODEL_READERS = {
    "predict": ["predict", "--scores", DATA, "FILE", "out"],
    "model-modif": ["model-modif", 0.25, "FILE", "-o", "out"],
    "sweep": ["sweep", DATA, "FILE", "-o", "out"],
    "evaluate": ["evaluate", "FILE", DATA, "-o", "out"],
    "scdv-clusters": ["scdv-clusters", "SCDV", "--importance", "FILE", "-o", "out"],
}
RATIO_READERS = {
    "data2lcr": ["data2lcr", "FILE", DATA, "-o", "out"],
    "train": ["train", "--lcr", "FILE", DATA, "out"],
    "predict": ["predict", "--scores", "--lcr", "FILE", DATA, MODEL, "out"],
    "sweep": ["sweep", "--lcr", "FILE", DATA, MODEL, "-o", "out"],
    "evaluate": ["evaluate", "--lcr", "FILE", MODEL, DATA, "-o", "out"],
}
READERS = {"svm": SVMLIGHT_READERS, "model": MODEL_READERS, "lcr": RATIO_READERS}
READ_CLASSES = ("calc-lcr", "train", "predict", "sweep", "evaluate")

REFUSED = {
    "bad_duplicate_index.svm": (3, "duplicate feature index 4"),
    "bad_negative_index.svm": (3, "'-1' is not a positive whole number"),
    "bad_fractional_index.svm": (3, "'1.5' is not a positive whole number"),
    "bad_index_overflow.svm": (3, "4294967300 is too large"),
    "bad_nan_value.svm": (3, "not finite"),
    "bad_inf_value.svm": (3, "not finite"),
    "bad_value_overflow.svm": (3, "not finite"),
    "bad_decimal_comma.svm": (3, "not a number"),
    "bad_underscore.svm": (3, "not a number"),
    "bad_nul_byte.svm": (3, "not a number"),
    "bad_missing_colon.svm": (3, "not index:value"),
    "bad_missing_value.svm": (3, "not index:value"),
    "bad_double_colon.svm": (3, "not index:value"),
    "bad_missing_label.svm": (3, "label is missing"),
    "bad_instance_weight.svm": (3, "row weight"),
    "bad_text_label.svm": (3, "'pos' is not a number"),
    "bad_nan_label.svm": (3, "'nan' is not finite"),
    "bad_multilabel.svm": (3, "one label"),
    "bad_label_overflow.svm": (3, "beyond 32 bits"),
    "bad_cut_short.svm": (5, "'3:' is not index:value"),
    "bad_cut_short.svm.gz": (None, "truncated archive"),
    "bad_csv.svm": (1, ","),
    "bad_utf16.svm": (1, "UTF-16"),
    "bad_empty.svm": (None, "no rows"),
    "task_zero_based.svm": (1, "--zero-based"),
    "task_real_labels.svm": (1, "not a whole number"),
    "bad_too_few_rows.model": (8, "too few rows"),
    "bad_too_many_rows.model": (10, "too many rows"),
    "bad_no_label.model": (5, "no `label` line"),
    "bad_solver.model": (1, "C_SVC"),
    "bad_nan.model": (8, "not finite"),
    "bad_duplicate.lcr": (4, "duplicate feature index 2"),
    "bad_value.lcr": (2, "'abc' is not a number"),
}
NO_CLASSES = ("bad_label_overflow.svm", "task_real_labels.svm")


def kind(name):
    return name.split(".")[1]


def with_readers(names):
    return [(name, reader) for name in sorted(names) for reader in READERS.get(kind(name), ())]


def named(pattern):
    return [path.name for path in CASES.glob(pattern)]


@pytest.fixture(scope="module")
def arguments(tmp_path_factory):
    """arguments(case, reader) returns the command line."""
    folder = tmp_path_factory.mktemp("cases")
    scdv, vectors = folder / "scdv", folder / "vectors"
    # Words along each of six axes, both ways, can add up to any row of six features.
    words = ["good", *(f"w{number}" for number in range(11))]
    write_vectors(str(vectors), WordVectors(words, np.vstack([np.eye(6), -np.eye(6)])))
    options = ["--vectors", vectors, "--tokens", "space", "--clusters", 1, "--scale", "raw", "--sparsity", 0]
    assert (
        CliRunner().invoke(cli, list(map(str, ["scdv-fit", CASES / "clean.txt", *options, "-o", scdv]))).exit_code == 0
    )
    return lambda name, reader: [
        {"FILE": CASES / name, "SCDV": scdv}.get(word, word) for word in READERS[kind(name)][reader]
    ]


@pytest.fixture
def result(nbsvm, arguments):
    def run(name, reader, *options):
        printed = nbsvm(*arguments(name, reader), *options)
        if reader == "split":  # rows are copied as they were written
            return nbsvm("data2binary", "out", "other", *options)
        return printed, Path("out").read_text()

    return run


@pytest.mark.parametrize(("name", "reader"), with_readers(named("same_*")))
def test_another_spelling_reads_like_the_clean_file(result, name, reader):
    assert result(name, reader) == result(f"clean.{kind(name)}", reader)


@pytest.mark.parametrize("reader", SVMLIGHT_READERS)
def test_zero_based_reads_like_the_clean_file_when_declared(result, reader):
    assert result("task_zero_based.svm", reader, "--zero-based") == result("clean.svm", reader)


def test_every_bad_case_has_an_expected_message():
    assert {name for name in named("bad_*") if kind(name) in READERS} <= set(REFUSED)


@pytest.mark.parametrize(("name", "reader"), with_readers(REFUSED))
def test_bad_file_gets_file_line_and_cause_and_leaves_the_old_output(nbsvm, work, arguments, name, reader):
    if name in NO_CLASSES and reader not in READ_CLASSES:
        nbsvm(*arguments(name, reader))
        return
    (work / "out").write_text("old")
    line, cause = REFUSED[name]
    message = nbsvm.fails(*arguments(name, reader))
    assert re.search(rf"{name}{f':{line}' if line else ''}: .*{re.escape(cause)}", message), message
    assert {path.name: path.read_text() for path in work.iterdir()} == {"out": "old"}


@pytest.mark.parametrize(("name", "reader"), with_readers([*named("ok_*.svm"), "task_negative_value.svm"]))
def test_valid_data_passes_through_every_command(nbsvm, arguments, name, reader):
    if reader == "scdv-search" and name in ("ok_index_gap.svm", "ok_unseen_feature.svm"):
        assert name in nbsvm.fails(*arguments(name, reader))  # their features are not this model's
        return
    nbsvm(*arguments(name, reader))
    assert not re.search(r"\bnan|\binf", Path("out").read_text())


def ratios(nbsvm, name):
    return np.loadtxt(nbsvm("calc-lcr", 1, CASES / name).splitlines())


@pytest.mark.parametrize(
    ("name", "sign", "last_index"),
    [
        ("clean.svm", 1, 5),
        ("ok_labels_0_1.svm", 1, 5),
        ("ok_labels_1_2.svm", 1, 5),
        ("ok_zero_first.svm", 1, 5),
        ("ok_minus_first.svm", 1, 5),
        ("ok_large_labels.svm", -1, 5),
        ("ok_label_only_row.svm", 1, 5),
        ("ok_subnormal.svm", 1, 5),
        ("task_negative_value.svm", 1, 5),
        ("ok_index_gap.svm", 1, 1000),
        ("task_large_index.svm", 1, 2_000_000_000),
    ],
)
def test_ratios(nbsvm, name, sign, last_index):
    table = ratios(nbsvm, name)
    assert table[:, 0].tolist() == [1, 2, 3, 4, last_index]
    assert_allclose(table[:, 1], sign * R, atol=1e-6)


def test_ratios_of_three_classes(nbsvm):
    first = [-0.613104, 0.485508, 0.890973, -0.900787, -0.207639]
    second = [-0.613104, -0.613104, 0.080043, 0.080043, 1.178655]
    assert nbsvm("calc-lcr", 1, CASES / "ok_three_classes.svm").startswith("# labels 1 2 3\n")
    assert_allclose(ratios(nbsvm, "ok_three_classes.svm")[:, 1:].T, [first, second, R], atol=1e-6)


def trained(nbsvm, name, *options):
    return nbsvm("train", *options, CASES / name, "-")


@pytest.mark.parametrize(
    ("name", "labels"),
    [("ok_labels_0_1", "1 0"), ("ok_labels_1_2", "2 1"), ("ok_zero_first", "0 1"), ("ok_minus_first", "1 -1")],
)
def test_model_labels(nbsvm, weights, name, labels):
    model = trained(nbsvm, f"{name}.svm", "-s", 2)
    assert f"\nlabel {labels}\n" in model
    sign = -1 if name == "ok_zero_first" else 1
    assert_allclose(weights(model), sign * weights(trained(nbsvm, "clean.svm", "-s", 2)))


def test_large_labels_are_printed_in_full_with_probabilities(nbsvm):
    data = CASES / "ok_large_labels.svm"
    header, *rows = nbsvm("predict", "-b", 1, data, "-", input=trained(nbsvm, data.name, "-s", 0)).splitlines()
    truth = [line.split()[0] for line in data.read_text().splitlines()]
    assert header.split() == ["labels", *dict.fromkeys(truth)]
    assert [row.split()[0] for row in rows] == truth


def test_label_only_row_stays_a_row(nbsvm):
    rows = nbsvm("data2lcr", LCR, CASES / "ok_label_only_row.svm").splitlines()
    assert len(rows) == 6
    assert len(rows[5].split()) == 1


@pytest.mark.parametrize(
    ("name", "answers"),
    [("ok_unseen_feature", "1 -1 -1"), ("task_large_index", "1 -1 1 -1 -1"), ("ok_index_gap", "1 -1 1 -1 -1")],
)
def test_features_beyond_the_model_are_dropped(nbsvm, name, answers):
    assert nbsvm("predict", CASES / f"{name}.svm", MODEL).split() == answers.split()


def test_large_index_is_refused_for_training(nbsvm):
    assert re.search(r"task_large_index.svm:4: .* GB of memory", nbsvm.fails("train", CASES / "task_large_index.svm"))


@pytest.mark.parametrize("name", NO_CLASSES)
def test_any_label_is_fine_for_regression(nbsvm, name):
    assert "squared error" in nbsvm("predict", CASES / name, "-", "out", input=trained(nbsvm, name, "-s", 11))


def test_one_class_suits_only_prediction_and_its_own_solver(nbsvm):
    data = CASES / "task_one_class.svm"
    assert "ONECLASS_SVM" in trained(nbsvm, data.name, "-s", 21)
    assert "Accuracy" in nbsvm("predict", data, MODEL, "out")
    for command in (["calc-lcr", 1], ["train"]):
        assert "task_one_class.svm: only one class" in nbsvm.fails(*command, data)


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("clean", [1, -1, 1, -1, -1]),
        ("ok_zero_first", [1, 0, 1, 0, 0]),
        ("ok_bias", [1, -1, 1, -1, 1]),
        ("ok_bias_zero", [1, -1, 1, -1, -1]),
        ("ok_three_classes", [2, 2, 3, 3, 3]),
        ("ok_crammer_singer", [1, -1, 1, -1, -1]),
        ("ok_regression", [1, -3, 9, -4, -2]),
        ("ok_one_class", [-1, -1, 1, -1, -1]),
    ],
)
def test_predictions(nbsvm, name, answers):
    model = CASES / f"{name}.model"
    assert nbsvm("predict", DATA, model).split() == list(map(str, answers))
    accuracy = np.mean(np.array(answers) == [1, -1, 1, -1, -1])
    if name != "ok_regression":
        assert json.loads(nbsvm("evaluate", model, DATA, "--json"))["accuracy"] == accuracy
    if name not in ("ok_regression", "ok_one_class"):
        assert float(nbsvm("sweep", DATA, model, "--betas", 1).splitlines()[1].split()[1]) == 100 * accuracy


def test_probabilities(nbsvm):
    header, *rows = nbsvm("predict", "-b", 1, DATA, CASES / "ok_logistic.model").splitlines()
    assert header == "labels 1 -1"
    assert [row.split()[1] for row in rows] == ["0.731059", "0.0474259", "0.999877", "0.0179862", "0.119203"]


def test_regression_summary(nbsvm):
    assert nbsvm("predict", DATA, CASES / "ok_regression.model", "out").splitlines() == [
        "Mean squared error = 15.6 (regression)",
        "Squared correlation coefficient = 0.693141 (regression)",
    ]


def test_scaled_rows(nbsvm, dense):
    matrix = dense(nbsvm("data2lcr", LCR, DATA), 5)[1]
    assert_allclose(matrix[0], [0.218218, -0.436436, 0, 0.872872, 0], atol=1e-6)
    assert not matrix[4].any()


@pytest.mark.parametrize("name", ["clean.txt", "same_bom_crlf.txt", "same_wide_spaces.txt"])
def test_text_has_three_documents(nbsvm, name):
    rows = nbsvm("vectorize", CASES / name, "--tokens", "space", "--save-vocab", "vocab")
    assert rows == "0 1:2 2:1\n0 2:1 3:1\n0 1:1 4:1\n"  # good, film, bad, 映画


def test_empty_and_unknown_documents_keep_their_rows(nbsvm):
    nbsvm("vectorize", CASES / "clean.txt", "--save-vocab", "vocab")
    rows = nbsvm("vectorize", CASES / "ok_empty_document.txt", "--vocab", "vocab").splitlines()
    assert [row == "0" for row in rows] == [False, True, True, False]


def test_every_text_command_names_the_line_that_is_not_utf8(nbsvm, tickets):
    path = CASES / "bad_shift_jis.txt"
    nbsvm("fit", tickets, "-o", "model")
    for command in (
        ["vectorize", path, "--save-vocab", "out"],
        ["split", path, "out", "other"],
        ["fit", path, "-o", "out"],
        ["cv", path, "-o", "out"],
        *([name, "model", path, "-o", "out"] for name in ("classify", "evaluate", "explain")),
    ):
        assert re.search("bad_shift_jis.txt:3: .*--encoding", nbsvm.fails(*command))
        assert not Path("out").exists()
    assert len(nbsvm("classify", "model", path, "--encoding", "shift_jis").splitlines()) == 3
