import numpy as np
import pytest
from numpy.testing import assert_allclose

from scdv_cli._word2vec import Word2Vec
from scdv_cli.corpus import TokenCorpus
from scdv_cli.settings import choose
from scdv_cli.word2vec import for_corpus
from scdv_cli.word_vectors import train_vectors


def train(texts, **given):
    return train_vectors(TokenCorpus(iter([texts]), mode="word", threads=1), choose(**{"dim": 8} | given), 1)


def test_words_past_the_ten_thousandth_are_trained():
    table = train(["a b " * 5100 + "late last " * 200], sample=0.0, epochs=1, window=2)
    # Each value starts within 1 / dim of zero.
    assert np.abs(table.vectors[table.words.index("late")]).max() > 2 / 8


@pytest.mark.parametrize("architecture", ["cbow", "skipgram"])
def test_words_of_one_topic_end_up_together(labelled, topics, architecture):
    table = train([text for _, text in labelled], sample=0.0, epochs=30, architecture=architecture)
    vectors = table.vectors - table.vectors.mean(axis=0)
    similarities = vectors @ vectors.T - 1e9 * np.eye(len(vectors))
    for words in topics.values():
        assert {table.words[similarities[table.words.index(word)].argmax()] for word in words} <= set(words)


@pytest.mark.parametrize("skipgram", [False, True])
@pytest.mark.parametrize("window", [1, 3, 20])
def test_the_compiled_steps_are_those_of_a_plain_word2vec(skipgram, window):
    """CBOW reads a word's vector before any of its steps: with distinct words, as it was before the sentence."""
    random = np.random.default_rng(0)
    words, noise = random.permutation(15).astype(np.int32), random.integers(0, 15, 9999, np.int32)
    start = random.normal(0, 0.3, (2, 15, 32)).astype(np.float32)
    compiled, rate = start.copy(), 0.01
    Word2Vec(*compiled, noise, window, 2, 7).train(np.array([0, 6, 15]), words, np.float32([rate] * 2), skipgram)

    (inputs, outputs), samples, state = start.astype(np.float64), iter(noise), 7
    for sentence in (words[:6].tolist(), words[6:].tolist()):
        read_from = inputs if skipgram else inputs.copy()
        for centre, word in enumerate(sentence):
            state = (state * 6364136223846793005 + 1) % 2**64
            reach = 1 + ((state >> 32) * window >> 32)
            neighbours = sentence[max(centre - reach, 0) : centre] + sentence[centre + 1 : centre + reach + 1]
            for context in [[other] for other in neighbours] if skipgram else [neighbours]:
                hidden = read_from[context].mean(axis=0)
                for target in [word, *(other for other in (next(samples), next(samples)) if other != word)]:
                    step = rate * ((target == word) - 1 / (1 + np.exp(-hidden @ outputs[target])))
                    inputs[context] += step * outputs[target]
                    outputs[target] += step * hidden
    assert_allclose(compiled, [inputs, outputs], atol=1e-5)


def test_open_settings_follow_the_corpus_and_given_ones_stay():
    tiny, huge = for_corpus(choose(), 14), for_corpus(choose(), 10**9)
    assert (tiny.epochs, tiny.sample) == (50, 1e-3)
    assert (huge.epochs, huge.sample) == (5, 1e-4)
    given = choose(epochs=3, sample=0.0)
    assert for_corpus(given, 11) == given
