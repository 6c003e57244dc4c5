import pytest

ANSWERS, SUMMARY = "1\n-1\n1\n-1\n-1\n", "Accuracy = 100% (5/5)\n"


@pytest.mark.parametrize(
    ("more", "stdout", "stderr"),
    [([], ANSWERS, SUMMARY), (["-"], ANSWERS, SUMMARY), (["out"], SUMMARY, ""), (["-q"], ANSWERS, "")],
)
def test_the_accuracy_line_keeps_out_of_the_labels(nbsvm, cases, more, stdout, stderr):
    result = nbsvm.run("predict", cases / "clean.svm", cases / "clean.model", *more)
    assert (result.stdout, result.stderr) == (stdout, stderr)


def test_names_replace_numbers(nbsvm, work, tickets):
    nbsvm("vectorize", tickets, "--save-vocab", "vocab", "-o", "data")
    nbsvm("train", "-s", 0, "data", "model")
    truth = [line.split("\t")[0] for line in (work / tickets).read_text().splitlines()]
    assert nbsvm("predict", "--names", "vocab", "data", "model").split() == truth
    header, *rows = nbsvm("predict", "--names", "vocab", "-b", 1, "data", "model").splitlines()
    assert header == "labels\tbilling\tbug\tfeature"
    assert [row.split("\t")[0] for row in rows] == truth


def test_names_of_another_model_are_refused(nbsvm, cases, tickets):
    nbsvm("vectorize", tickets, "--save-vocab", "vocab")
    assert "--names" in nbsvm.fails("predict", "--names", "vocab", cases / "clean.svm", cases / "clean.model")


def test_probabilities_need_a_logistic_model(nbsvm, cases):
    assert "-s 0, 6 or 7" in nbsvm.fails("predict", "-b", 1, cases / "clean.svm", cases / "clean.model")


def test_probabilities_of_extreme_scores_are_numbers(nbsvm, cases):
    rows = "1 1:1e6\n-1 3:1e6\n"
    assert nbsvm("predict", "-b", 1, "-", cases / "ok_logistic.model", input=rows) == "labels 1 -1\n1 1 0\n-1 0 1\n"


@pytest.mark.parametrize("solver", [2, 4])
@pytest.mark.parametrize("labels", [(0, 1), (1, 0), (-1, 1), (3, 8)])
def test_a_positive_score_means_the_larger_label_whichever_came_first(nbsvm, make_svmlight, labels, solver):
    nbsvm("train", "-s", solver, make_svmlight("data", labels), "model")
    rows = [line.split("\t") for line in nbsvm("predict", "--scores", "data", "model").splitlines()]
    assert {(int(row[0]), float(row[1]) > 0) for row in rows} == {(max(labels), True), (min(labels), False)}


def test_unlabelled_text_gets_answers_and_no_accuracy(nbsvm, work, tickets):
    nbsvm("vectorize", tickets, "--save-vocab", "vocab", "-o", "data")
    nbsvm("train", "data", "model")
    nbsvm("vectorize", "--vocab", "vocab", "-o", "new", input="charged twice\nlogin fails\n")
    result = nbsvm.run("predict", "new", "model", "out")
    assert (work / "out").read_text() == "0\n1\n"
    assert "%" not in result.output
    assert "unlabelled" in result.stderr
    assert "unlabelled" in nbsvm.fails("sweep", "new", "model")


def test_score_columns_are_named_and_ascend_whichever_label_came_first(nbsvm, work):
    (work / "model").write_text("solver_type L2R_LR\nnr_class 3\nlabel 10 -1 2\nnr_feature 1\nbias -1\nw\n1 3 2\n")
    lines = nbsvm("predict", "--scores", "-", "model", input="2 1:1\n2 1:-1\n")
    assert lines == "-1\t3\t2\t1\t#-1,2,10\n10\t-3\t-2\t-1\t#-1,2,10\n"


def test_swapped_arguments_are_pointed_out(nbsvm, cases, tickets):
    model, data = cases / "clean.model", cases / "clean.svm"
    assert f"Run: nbsvm predict {data} {model}" in nbsvm.fails("predict", model, data)
    assert f"Run: nbsvm evaluate {model} {data}" in nbsvm.fails("evaluate", data, model)
    nbsvm("fit", tickets, "-o", "fitted")
    assert "MODEL and DATA are swapped" in nbsvm.fails("evaluate", tickets, "fitted", "--label", 1)
