"""The SVD's vectors against numpy's exact SVD of a table that is filled in by the definition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nbsvm_cli.errors import NbsvmError
from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import choose
from scdv_cli.word_vectors import train_vectors


def train(texts, dim, threads=1):
    corpus = TokenCorpus([texts[:7], texts[7:]], mode="word", threads=threads)
    return train_vectors(corpus, choose(architecture="svd", dim=dim, min_count=1), threads)


def by_definition(passages, words, dim):
    counts = np.array([[passage.count(word) for word in words] for passage in passages], float)
    ratios = counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))
    _, values, right = np.linalg.svd(np.log(np.maximum(ratios, 1)), full_matrices=False)
    return right[:dim].T * np.sqrt(values[:dim])


@pytest.mark.parametrize("dim", [3, 21, 30])
def test_vectors_are_those_of_the_exact_svd(labelled, dim):
    texts = [text.rstrip(".") for _, text in labelled]
    table = train([*texts, ""], dim)
    exact = by_definition([text.split() for text in texts], table.words, dim)
    assert table.vectors.shape == (21, dim)
    assert_allclose(table.vectors @ table.vectors.T, exact @ exact.T, atol=1e-3)  # a column's sign is arbitrary


def test_a_long_text_is_cut_into_equal_passages_of_about_60_tokens():
    tokens = [f"w{number}" for number in np.random.default_rng(0).integers(20, size=200)]
    table = train([" ".join(tokens[:120]), " ".join(tokens[120:])], 5)
    exact = by_definition([tokens[:60], tokens[60:120], tokens[120:]], table.words, 5)
    assert_allclose(table.vectors @ table.vectors.T, exact @ exact.T, atol=1e-3)


def test_few_dimensions_find_the_topics_of_many_words_on_any_thread_count(monkeypatch):
    monkeypatch.setattr("scdv_cli.svd._CHUNK", 50)
    rng = np.random.default_rng(0)
    texts = [" ".join(f"{topic}{n}" for n in rng.integers(100, size=30)) for topic in "abc" * 100]
    table = train(texts, 3)
    assert table.vectors.tobytes() == train(texts, 3, threads=3).vectors.tobytes()
    unit = table.vectors / np.linalg.norm(table.vectors, axis=1, keepdims=True)
    assert_allclose(unit @ unit.T, [[one[0] == other[0] for other in table.words] for one in table.words], atol=0.1)


@pytest.mark.parametrize("texts", [["a b"], ["a b", "b a"]])
def test_texts_that_tell_nothing_of_their_words_are_refused(texts):
    with pytest.raises(NbsvmError, match="texts that differ"):
        train(texts, 2)
