"""Which words get a vector."""

import pytest

from nbsvm_cli.errors import NbsvmError
from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import choose
from scdv_cli.word_vectors import train_vectors


def train(texts, **given):
    settings = choose(**{"dim": 2, "architecture": "svd"} | given)
    return train_vectors(TokenCorpus([texts], mode="word", threads=1), settings, 1)


def test_punctuation_gets_a_vector_only_on_request():
    assert set(train(["a, b!", "😀"]).words) == {"a", "b", "😀"}
    assert set(train(["a,", "b!"], punctuation=True).words) == {"a", ",", "b", "!"}


@pytest.mark.parametrize(
    ("texts", "given", "message"), [(["", "?!"], {}, "no words"), (["a b"], {"min_count": 2}, "Lower --min-count")]
)
def test_text_without_usable_words_is_refused(texts, given, message):
    with pytest.raises(NbsvmError, match=message):
        train(texts, **given)


@pytest.mark.parametrize(("common", "words"), [(90, "abc"), (4, "abcd")])
def test_min_count_falls_until_85_percent_of_the_tokens_are_kept(common, words):
    assert sorted(train(["a " * common + "b " * 5, "c c c d d e"], architecture="svd").words) == list(words)
