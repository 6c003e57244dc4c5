import pytest


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("clean", [[2.25], [1.25], [1]]),
        ("same_crlf", [[2.25], [1.25], [1]]),
        ("ok_zero_first", [[-2.25], [-1.25], [-1]]),  # the column scores the smaller label
        ("ok_bias", [[2.25], [1.25], [1], [0.625]]),  # the bias is outside the mean, and only multiplied
        ("ok_three_classes", [[2.25, 2, 3], [1.75, 1, 5]]),  # column means 2, 3, 4
        ("ok_crammer_singer", [[2.25, -2.25], [1.25, -1.25]]),
    ],
)
def test_worked_answers(nbsvm, cases, weights, name, expected):
    model = nbsvm("model-modif", 0.25, cases / f"{name}.model")
    assert weights(model).tolist() == expected
    assert model.splitlines()[:6] == (cases / f"{name}.model").read_text().splitlines()[:6]


def test_a_bias_of_zero_still_has_a_row(nbsvm, cases, weights):
    assert weights(nbsvm("model-modif", 0.25, cases / "ok_bias_zero.model"))[:-1, 0].tolist() == [2.25, 1.25, 1]


@pytest.mark.parametrize("scaling", [[], ["--lcr", "lcr"]])
def test_a_model_is_interpolated_only_once(nbsvm, work, make_svmlight, scaling):
    nbsvm("calc-lcr", 1, make_svmlight("data", (0, 1)), "-o", "lcr")
    nbsvm("train", *scaling, "data", "model")
    nbsvm("model-modif", 0.25, "model", "-o", "once")
    assert (work / "once").read_text().endswith(" beta=0.25\n")
    scores = nbsvm("predict", "--scores", *scaling, "data", "once")
    assert nbsvm("predict", "--scores", *scaling, "data", "model", "--beta", 0.25) == scores
    assert "already, at beta 0.25" in nbsvm.fails("model-modif", 0.5, "once")
    assert "already, at beta 0.25" in nbsvm.fails("sweep", *scaling, "data", "once")
    assert "already, at beta 0.25" in nbsvm.fails("predict", *scaling, "data", "once", "--beta", 1)


def test_beta_1_changes_no_byte(nbsvm, make_svmlight):
    model = nbsvm("train", "-B", 1, make_svmlight("data", (3, 1, 2)), "-")
    assert nbsvm("model-modif", 1, input=model) == model


@pytest.mark.parametrize("name", ["ok_regression", "ok_one_class"])
def test_only_classifiers_are_interpolated(nbsvm, cases, name):
    assert "only a classifier" in nbsvm.fails("model-modif", 0.25, cases / f"{name}.model")
    assert "only a classifier" in nbsvm.fails("sweep", cases / "clean.svm", cases / f"{name}.model")


def test_weights_whose_mean_overflows_are_refused(nbsvm, cases):
    model = (cases / "clean.model").read_text().replace("\n3 ", "\n1e308 ").replace("\n-2 ", "\n1e308 ")
    assert "too large" in nbsvm.fails("model-modif", 0.25, input=model)


@pytest.mark.parametrize("beta", [0, 0.25])
def test_answers_do_not_depend_on_which_label_comes_first(nbsvm, work, make_svmlight, beta):
    lines = (work / make_svmlight("data", (0, 1))).read_text().splitlines(keepends=True)
    nbsvm("calc-lcr", 1, "data", "-o", "lcr")
    answers = []
    for rows, order in ((lines, "0 1"), ([lines[1], lines[0], *lines[2:]], "1 0")):
        model = nbsvm("train", "-s", 2, "--lcr", "lcr", input="".join(rows))
        assert f"label {order}\n" in model
        answers.append(nbsvm("predict", "--lcr", "lcr", "data", "-", input=nbsvm("model-modif", beta, input=model)))
    assert answers[0] == answers[1]
    assert sum(map(str.startswith, lines, answers[0].split())) > 0.75 * len(lines)
