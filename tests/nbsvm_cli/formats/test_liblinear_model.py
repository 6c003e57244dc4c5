import pytest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nr_class 2", "nr_class 3", ":3: label '1 -1' must have 3 values"),
        ("nr_class 2", "nr_class 99999999", ":2: nr_class '99999999' must be whole and from 1 to 10000"),
        ("label 1 -1", "label 1 1", ":3: label '1 1' names a class twice"),
        ("nr_feature 3", "nr_feature -3", ":4: nr_feature '-3' must be whole"),
        ("nr_feature 3", "nr_feature 2000000000", ":9: too few rows of weights: 3 of 2000000000"),
        ("bias -1", "bias nan", ":5: bias 'nan' is not finite"),
        ("bias -1", "bias -1\nbias 1", ":6: 'bias 1' does not belong"),
        ("\n3 ", "\n3 4 ", ":7: too many numbers"),
        ("-2 \n", "-2 \n# nbsvm norm=after ratios=12", ": its last line, which records the ratios or beta, is damaged"),
    ],
)
def test_a_damaged_model_is_refused_at_its_line(nbsvm, cases, old, new, message):
    model = (cases / "clean.model").read_text().replace(old, new)
    assert f"<stdin>{message}" in nbsvm.fails("model-modif", 1, input=model)


def test_a_model_cut_anywhere_in_its_weights_is_refused(nbsvm, cases):
    model = nbsvm("train", "-s", 0, cases / "clean.svm", "-")
    for size in range(len(model.rstrip())):
        assert "<stdin>" in nbsvm.fails("model-modif", 1, input=model[:size]), size


def test_a_stamp_that_is_cut_is_refused(nbsvm, cases):
    model = nbsvm("train", "--lcr", cases / "clean.lcr", cases / "clean.svm", "-")
    for size in range(model.index("#") + 1, len(model.rstrip())):
        assert "<stdin>" in nbsvm.fails("model-modif", 1, input=model[:size]), size


def test_rows_and_our_own_files_are_named(nbsvm, cases, tickets):
    assert "Is this a model file?" in nbsvm.fails("predict", cases / "clean.svm", cases / "clean.svm")
    nbsvm("vectorize", tickets, "--save-vocab", "vocab")
    assert "not a liblinear model" in nbsvm.fails("predict", cases / "clean.svm", "vocab")
