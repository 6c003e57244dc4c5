import numpy as np
import pytest
from numpy.testing import assert_allclose

TEXT = "1\tb a b\n0\ta c\n1\t\n"


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("", "1 1:1 2:2\n0 1:1 3:1\n1\n"),  # a is in most documents; then b and c, as they came
        ("--min-df 2", "1 1:1\n0 1:1\n1\n"),
        ("--max-features 2", "1 1:1 2:2\n0 1:1\n1\n"),
    ],
)
def test_features_are_numbered_from_the_most_frequent(nbsvm, options, rows):
    assert nbsvm("vectorize", "--save-vocab", "vocab", *options.split(), input=TEXT) == rows


@pytest.mark.parametrize("options", ["--ngrams 3", "--tokens space --chars 2:4", "--features tfidf --min-df 2"])
def test_the_vocabulary_cuts_text_as_it_was_cut_in_training(nbsvm, tickets, options):
    rows = nbsvm("vectorize", tickets, "--save-vocab", "vocab", *options.split())
    assert nbsvm("vectorize", tickets, "--vocab", "vocab") == rows
    assert "--ngrams" in nbsvm.fails("vectorize", tickets, "--vocab", "vocab", "--ngrams", 5)


def test_tfidf_by_its_formula(nbsvm, dense):
    matrix = dense(nbsvm("vectorize", "--save-vocab", "vocab", "--features", "tfidf", input=TEXT), 3)[1]
    first = np.array([np.log(4 / 3) + 1, (1 + np.log(2)) * (np.log(4 / 2) + 1), 0])
    assert_allclose(matrix[0], first / np.linalg.norm(first), rtol=1e-6)


def test_threads_change_no_byte(nbsvm, work):
    (work / "text").write_text(
        "".join(f"{row % 3}\t{f'w{row % 997} v{row * row % 89} ' * 20}\n" for row in range(9000))
    )
    results = {
        (
            nbsvm("vectorize", "text", "--ngrams", 2, "--save-vocab", "vocab", "--threads", count),
            (work / "vocab").read_bytes(),
        )
        for count in (1, 3)
    }
    assert len(results) == 1
