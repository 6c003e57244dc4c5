import pytest

SCDV = "--architecture svd --dim 2 --clusters 2 --min-count 1"


@pytest.mark.parametrize(
    ("learn", "apply"), [("vectorize --save-vocab", "vectorize --vocab"), (f"scdv-fit {SCDV} -o", "scdv-transform")]
)
@pytest.mark.parametrize(("first", "second", "unseen"), [("cat", "dog", "owl"), ("0", "2", "owl"), ("0", "2", "1")])
def test_a_row_of_an_unseen_class_is_reported_and_missed(nbsvm, learn, apply, first, second, unseen):
    rows = f"{first}\tpurr meow milk\n{second}\twoof bark bone\n" * 3
    nbsvm(*learn.split(), "words", input=rows)
    nbsvm("train", "-o", "model", input=nbsvm(*apply.split(), "words", input=rows))
    result = nbsvm.run(*apply.split(), "words", input=f"{rows}{unseen}\tpurr meow\n{unseen}\twoof bark\n")
    assert f"<stdin>: 2 row(s) have a label that training lacked: '{unseen}'" in result.stderr
    assert "(6/8)" in nbsvm("predict", "-", "model", "out", input=result.stdout)


def test_new_values_for_regression_are_no_unseen_classes(nbsvm):
    nbsvm("vectorize", "--save-vocab", "words", input="0.5\tone\n1.5\ttwo\n")
    result = nbsvm.run("vectorize", "--vocab", "words", input="0.7\tone\n")
    assert (result.stdout[:4], result.stderr) == ("0.7 ", "")


def test_tfidf_is_stored_in_the_vocabulary(nbsvm, tickets):
    rows = nbsvm("vectorize", tickets, "--tfidf", "--save-vocab", "words")
    assert rows == nbsvm("vectorize", tickets, "--vocab", "words")
    assert rows == nbsvm("vectorize", tickets, "--features", "tfidf", "--save-vocab", "same")
    assert rows != nbsvm("vectorize", tickets, "--save-vocab", "counts")
    assert "fixed --tfidf" in nbsvm.fails("vectorize", tickets, "--vocab", "counts", "--tfidf")
