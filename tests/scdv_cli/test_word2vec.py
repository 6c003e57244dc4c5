"""Each of gensim's traps."""

import numpy as np
import pytest

from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import choose
from scdv_cli.word2vec import for_corpus
from scdv_cli.word_vectors import train_vectors

pytest.importorskip("gensim")


def train(texts, **given):
    return train_vectors(TokenCorpus(iter([texts]), mode="word", threads=1), choose(**{"dim": 8} | given), 1)


def test_words_past_the_ten_thousandth_are_trained():
    table = train(["a b " * 5100 + "late last " * 200], sample=0.0, epochs=1, window=2)
    # gensim starts each value within 1 / dim of zero.
    assert np.abs(table.vectors[table.words.index("late")]).max() > 2 / 8


@pytest.mark.parametrize("architecture", ["cbow", "skipgram"])
def test_words_of_one_topic_end_up_together(labelled, topics, architecture):
    table = train([text for _, text in labelled], sample=0.0, epochs=30, architecture=architecture)
    vectors = table.vectors - table.vectors.mean(axis=0)
    similarities = vectors @ vectors.T - 1e9 * np.eye(len(vectors))
    for words in topics.values():
        assert {table.words[similarities[table.words.index(word)].argmax()] for word in words} <= set(words)


def test_open_settings_follow_the_corpus_and_given_ones_stay():
    tiny, huge = for_corpus(choose(), 14), for_corpus(choose(), 10**9)
    assert (tiny.epochs, tiny.rate, tiny.sample) == (35, 0.05, 1e-3)
    assert (huge.epochs, huge.rate, huge.sample) == (5, 0.1, 1e-4)
    given = choose(epochs=3, rate=0.01, sample=0.0)
    assert for_corpus(given, 11) == given
