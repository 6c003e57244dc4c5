import pytest

from nbsvm_cli.text.labels import Classes


def vectorize(nbsvm, labels):
    """Return each label's number, and the warnings."""
    result = nbsvm.run("vectorize", "--save-vocab", "vocab", input="".join(f"{label}\tword\n" for label in labels))
    assert result.exit_code == 0, result.stderr
    return [row.split()[0] for row in result.stdout.splitlines()], result.stderr


def test_names_are_numbered_from_0_in_sorted_order(nbsvm):
    assert vectorize(nbsvm, ["spam", "ham", "eggs", "spam"]) == (["2", "1", "0", "2"], "")


def test_numbers_pass_through_in_any_spelling(nbsvm):
    labels = ["+1", "1.0", "-1", "−1", "１０", "2.5"]
    numbers, warnings = vectorize(nbsvm, labels)
    assert numbers == ["1", "1", "-1", "-1", "10", "2.5"]
    assert "the label '1.0' is read as '+1' in 1 row(s)" in warnings


def test_case_and_spaces_do_not_make_classes(nbsvm):
    numbers, warnings = vectorize(nbsvm, ["spam", " spam\xa0", "SPAM", "not  spam", "not spam"])
    assert numbers == ["1", "1", "1", "0", "0"]
    assert (
        warnings == "Warning: <stdin>: the label 'SPAM' is read as 'spam' in 1 row(s). "
        "To keep them apart, give --exact-labels.\n"
    )


def test_the_commonest_spelling_names_the_class():
    assert Classes.learn([("spam",), ("Spam",), ("Spam",), ("e\u0301",), ("é",), ("é",)]).names == ["Spam", "é"]


@pytest.mark.parametrize(
    ("labels", "warning"),
    [
        (["bug", "bug.", "billing"], "'bug.' and 'bug' are two classes"),
        (["0", "1", "0", "1", "1", "n/a"], "'n/a' is no number"),
        ([f"ticket-{number}" for number in range(30)], "30 of the 30 classes have a single row"),
    ],
)
def test_likely_slips_are_pointed_out(nbsvm, labels, warning):
    assert warning in vectorize(nbsvm, labels)[1]


def test_names_that_differ_by_a_symbol_are_no_slip(nbsvm):
    assert vectorize(nbsvm, ["c", "c#", "c++"]) == (["0", "1", "2"], "")


def test_test_text_gets_the_training_numbers(nbsvm):
    vectorize(nbsvm, ["a", "b", "c"])
    assert nbsvm("vectorize", "--vocab", "vocab", input="C\tword\n") == "2 1:1\n"


def test_a_spelling_that_only_the_test_text_has_is_counted_too(nbsvm):
    nbsvm("fit", "-o", "model", input="a\tone\nb\ttwo\n")
    vectorize(nbsvm, ["a", "b"])
    for command in (["evaluate", "model"], ["vectorize", "--vocab", "vocab"]):
        warnings = nbsvm.run(*command, input="A\tone\nA\tword\nb\ttwo\n").stderr
        assert "the label 'A' is read as 'a' in 2 row(s)" in warnings


def test_svmlight_takes_one_label(nbsvm):
    assert ":2: the row has 2 labels" in nbsvm.fails(
        "vectorize", "--save-vocab", "vocab", "--label-sep", ",", input="a\tx\na,b\ty\n"
    )
