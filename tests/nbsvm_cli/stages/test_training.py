import re
import subprocess

import numpy as np
import pytest
from liblinear import liblinearutil as reference
from numpy.testing import assert_allclose

from nbsvm_cli.stages import training

LABELS = (3, 1, 2, 7)


def scaled(presence, ratios, norm):
    rows = presence * ratios
    lengths = {"after": np.linalg.norm(rows, axis=1), "before": np.linalg.norm(presence, axis=1), "none": [1]}[norm]
    return rows / np.where(np.equal(lengths, 0), 1, lengths)[:, None]


@pytest.fixture
def data(nbsvm, make_svmlight):
    """Writes `data`, `test` and `lcr`, for four classes."""
    make_svmlight("test", LABELS, seed=1)
    nbsvm("calc-lcr", 0.5, make_svmlight("data", LABELS), "-o", "lcr")


@pytest.mark.parametrize("norm", ["after", "before", "none"])
def test_lcr_equals_one_scaled_problem_per_class(nbsvm, work, data, dense, weights, norm):
    (truth, matrix), (_, test) = (dense((work / name).read_text(), 40) for name in ("data", "test"))
    columns, scores = [], []
    for label in LABELS:
        ratios = np.loadtxt("lcr")[:, 1 + sorted(LABELS).index(label)]
        flags = "-q -s 2 -B 1" + " -w1 3" * (label == 2)
        rows = scaled(matrix != 0, ratios, norm).tolist()
        w, bias = reference.train(np.where(truth == label, 1, -1).tolist(), rows, flags).get_decfun()
        columns.append([*w, bias])
        scores.append(scaled(test != 0, ratios, norm) @ (0.75 * np.abs(w).mean() + 0.25 * np.array(w)) + 0.25 * bias)

    model = nbsvm("train", "-s", 2, "-B", 1, "-w2", 3, "--lcr", "lcr", "--norm", norm, "data", "-")
    assert_allclose(weights(model).T, columns, atol=1e-9)
    model = nbsvm("model-modif", 0.25, input=model)
    table = np.loadtxt(nbsvm("predict", "--scores", "--lcr", "lcr", "test", "-", input=model).splitlines())
    assert_allclose(table[:, 1:].T, np.take(scores, np.argsort(LABELS), axis=0), atol=1e-9)
    assert table[:, 0].tolist() == [LABELS[best] for best in np.argmax(scores, axis=0)]


@pytest.mark.parametrize("solver", [1, 2, 5])
def test_classes_trained_in_parallel_give_the_same_bytes(nbsvm, data, monkeypatch, solver):
    monkeypatch.setattr(training, "PARALLEL_ENTRIES", 0)
    models = {nbsvm("train", "-s", solver, "--lcr", "lcr", "--threads", count, "data", "-") for count in (1, 2, 3)}
    assert len(models) == 1


@pytest.mark.parametrize(("copies", "workers"), [(0.5, 1), (2.9, 2), (100, 4)])
def test_only_as_many_workers_start_as_have_room_for_their_copy_of_the_rows(nbsvm, work, monkeypatch, copies, workers):
    pairs = " ".join(f"{index}:1" for index in range(1, 201))
    (work / "data").write_text("".join(f"{row % 4} {pairs}\n" for row in range(200)))
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    started = []
    monkeypatch.setattr(training, "PARALLEL_ENTRIES", 0)
    monkeypatch.setattr(training, "forked_map", lambda job, items, count: started.append(count) or map(job, items))
    monkeypatch.setattr("nbsvm_cli.core.limits._memory_in_use", lambda: (0, 0))
    monkeypatch.setattr("nbsvm_cli.core.cgroups.memory_bytes", lambda: copies * 200 * 200 * 16)  # 16 bytes a value
    nbsvm("train", "-q", "--lcr", "lcr", "--threads", 4, "data", "model")
    assert started == [workers]


@pytest.mark.parametrize("solver", [0, 2])
def test_large_data_without_ratios_is_trained_by_class_to_the_same_weights(nbsvm, data, weights, monkeypatch, solver):
    command = ("train", "-s", solver, "-B", 1, "-w1", 2, "--threads", 2, "data", "-")
    whole = nbsvm(*command)
    monkeypatch.setattr(training, "PARALLEL_ENTRIES", 0)
    by_class = nbsvm(*command)
    assert by_class.splitlines()[:6] == whole.splitlines()[:6]
    assert_allclose(weights(by_class), weights(whole), atol=1e-10)


@pytest.mark.parametrize("solver", [1, 3, 5, 6, 7])
def test_the_shuffling_solvers_reach_the_same_optimum_by_class(nbsvm, data, weights, monkeypatch, solver):
    command = ("train", "-s", solver, "-e", 1e-5, "--cost", 0.1, "-w1", 2, "data", "-")
    whole = nbsvm(*command)
    monkeypatch.setattr(training, "PARALLEL_ENTRIES", 0)
    (by_class,) = {nbsvm(*command, "--threads", count) for count in (1, 2)}
    assert by_class != whole
    assert_allclose(weights(by_class), weights(whole), atol=2e-3)


@pytest.mark.parametrize("norm", ["after", "before", "none"])
def test_for_two_classes_lcr_equals_piping_through_data2lcr(nbsvm, make_svmlight, weights, norm):
    nbsvm("calc-lcr", 1, make_svmlight("data", (0, 1)), "-o", "lcr")
    nbsvm("data2lcr", "lcr", "data", "--norm", norm, "-o", "scaled")
    piped = nbsvm("train", "-s", 2, "scaled", "-")
    direct = nbsvm("train", "-s", 2, "--lcr", "lcr", "--norm", norm, "data", "-")
    assert_allclose(weights(direct), weights(piped), atol=1e-5)
    expected = nbsvm("predict", "scaled", "-", input=piped)
    assert nbsvm("predict", "--lcr", "lcr", "data", "-", input=direct) == expected
    assert nbsvm("predict", "--lcr", "lcr", "--norm", norm, "data", "-", input=piped) == expected


@pytest.mark.parametrize("flags", [("-v", 3), ("-C",)])
def test_held_out_rows_are_never_scored_with_their_own_ratios(nbsvm, data, flags):
    assert "nbsvm cv" in nbsvm.fails("train", *flags, "--lcr", "lcr", "data")


def test_ratios_of_other_classes_are_refused(nbsvm, data, cases):
    assert "calc-lcr" in nbsvm.fails("train", "--lcr", cases / "clean.lcr", "data")
    assert "calc-lcr" in nbsvm.fails("train", "--lcr", "lcr", cases / "clean.svm")
    assert "another solver" in nbsvm.fails("train", "-s", 4, "--lcr", "lcr", "data")


@pytest.mark.parametrize(
    "command", [("predict", "test", "model"), ("sweep", "test", "model"), ("evaluate", "model", "test")]
)
def test_a_model_is_scored_only_with_its_own_ratios(nbsvm, data, command):
    nbsvm("train", "--lcr", "lcr", "data", "model")
    nbsvm("calc-lcr", 1, "data", "-o", "other")
    assert "trained with --lcr" in nbsvm.fails(*command)
    assert "other ratios" in nbsvm.fails(*command, "--lcr", "other")
    assert "--norm after" in nbsvm.fails(*command, "--lcr", "lcr", "--norm", "none")


def test_model_name_defaults_to_the_current_folder_and_a_pipe_to_stdout(nbsvm, work, cases):
    assert nbsvm("train", cases / "clean.svm") == ""
    assert nbsvm("train", input=(cases / "clean.svm").read_text()) == (work / "clean.svm.model").read_text()


def test_a_substituted_pipe_gives_its_number_to_no_model(work, installed, cases):
    printed = subprocess.check_output(["bash", "-c", 'nbsvm train <(cat "$0")', cases / "clean.svm"], text=True)
    assert printed.startswith("solver_type")
    assert not list(work.iterdir())


def test_flags_may_follow_the_data(nbsvm, work, cases):
    nbsvm("train", cases / "clean.svm", "-s", 0)
    assert "L2R_LR\n" in (work / "clean.svm.model").read_text()


def test_weight_of_an_absent_label_only_warns(nbsvm, cases):
    result = nbsvm.run("train", "-w9", 2, cases / "clean.svm", "-")
    assert "label 9" in result.stderr
    assert result.stdout == nbsvm("train", cases / "clean.svm", "-")


@pytest.mark.parametrize(
    ("flags", "rows", "cause"),
    [
        ("", "1 1:1e200\n-1 2:1\n", ":1: value 1e\\+200 is over the limit"),
        ("-s 11", "1 1:1\n1e200 2:1\n", ":2: label 1e\\+200 is over the limit"),
        ("", "1\n-1\n", "no row has a feature"),
        ("-v 2", "", "no rows"),
        ("-s 11 -v 2", "1 1:1\n", "two rows"),
        ("-s 11 -C", "0 1:1\n0 2:1\n", "every label is 0"),
        ("-s 21 -B 1", "1 1:1\n", "bias"),
        ("-R", "1 1:1\n-1 2:1\n", "-B 1"),
        ("-R -B 1 -s 1", "1 1:1\n-1 2:1\n", "-R option"),
        ("-C -s 1", "1 1:1\n-1 2:1\n", "-s 0, -s 2 and -s 11"),
    ],
)
def test_what_would_crash_or_mislead_liblinear_is_refused(nbsvm, flags, rows, cause):
    assert re.search(cause, nbsvm.fails("train", *flags.split(), input=rows))
