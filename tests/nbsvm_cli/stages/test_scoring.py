import pytest


@pytest.mark.parametrize(
    ("labels", "flags", "norm"),
    [
        ((0, 1), "-s 2 -B 1", None),
        ((1, 0), "-s 4", None),
        ((3, 1, 2), "-s 0 -B 1", None),
        ((0, 1), "-s 2", "after"),
        ((3, 1, 2), "-s 1 -B 1", "before"),
        ((3, 1, 2), "-s 2", "none"),
    ],
)
def test_sweep_equals_model_modif_then_predict(nbsvm, make_svmlight, labels, flags, norm):
    nbsvm("calc-lcr", 1, make_svmlight("data", labels), "-o", "lcr")
    make_svmlight("test", labels, features=45, seed=1)
    scaling = ["--lcr", "lcr", "--norm", norm] if norm else []
    nbsvm("train", *flags.split(), *scaling, "data", "model")
    header, *table = (line.split("\t") for line in nbsvm("sweep", "test", "model", *scaling).splitlines())
    assert header == ["beta", "accuracy", "correct", "rows"]
    assert [float(row[0]) for row in table] == [step / 10 for step in range(11)]
    for beta, accuracy, correct, rows in table:
        summary = nbsvm("predict", *scaling, "test", "-", "out", input=nbsvm("model-modif", beta, "model"))
        assert summary == f"Accuracy = {accuracy}% ({correct}/{rows})\n"


def test_sweep_takes_a_list_of_betas_tags_and_a_plot(nbsvm, work, cases):
    options = ("--betas", "0,1", "--tag", "alpha=0.25", "--plot", "beta.svg")
    assert nbsvm("sweep", cases / "clean.svm", cases / "clean.model", *options).splitlines() == [
        "beta\taccuracy\tcorrect\trows\talpha",
        "0\t40\t2\t5\t0.25",  # all weights are 2, so every row is positive
        "1\t100\t5\t5\t0.25",
    ]
    assert "<svg" in (work / "beta.svg").read_text()


def test_a_score_that_overflows_names_its_row(nbsvm, cases):
    assert "<stdin>:2: " in nbsvm.fails("predict", "-", cases / "clean.model", input="1 1:1\n1 1:1e308\n")
