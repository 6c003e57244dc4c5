"""A small corpus of three topics, and word vectors for it."""

import numpy as np
import pytest

from nbsvm_cli.formats.word_vectors import WordVectors

TOPICS = {
    "food": ["soup", "bread", "salt", "oven", "rice", "onion"],
    "space": ["orbit", "moon", "rocket", "comet", "probe", "star"],
    "sport": ["goal", "team", "match", "coach", "score", "league"],
}
FILLERS = ["the", "of", "and"]


@pytest.fixture(scope="session")
def topics():
    return TOPICS


@pytest.fixture(scope="session")
def labelled():
    """90 rows of (topic, text)."""
    rng = np.random.default_rng(0)
    return [
        (topic, " ".join(rng.choice(words + FILLERS, size=rng.integers(4, 12))) + f" {rng.choice(words)}.")
        for _ in range(30)
        for topic, words in TOPICS.items()
    ]


@pytest.fixture(scope="session")
def table():
    """Five-dimensional vectors, in which each topic's words, and the fillers, lie together."""
    rng = np.random.default_rng(1)
    groups = [*TOPICS.values(), FILLERS]
    vectors = [3 * np.eye(5)[k] + 0.4 * rng.normal(size=5) for k, words in enumerate(groups) for _ in words]
    return WordVectors([word for words in groups for word in words], np.array(vectors, np.float32))


@pytest.fixture
def files(work, labelled, table):
    """train.tsv and words.vec in the current folder."""
    (work / "train.tsv").write_text("".join(f"{topic}\t{text}\n" for topic, text in labelled))
    lines = [" ".join([word, *map(str, vector)]) for word, vector in zip(table.words, table.vectors, strict=True)]
    (work / "words.vec").write_text("\n".join(lines))
    return work


@pytest.fixture
def fitted(files, nbsvm):
    """As `files`, with scdv.model (4 clusters of 5 dimensions) and its train.svm."""
    nbsvm("scdv-fit", "train.tsv", "--vectors", "words.vec", "--clusters", 4, "-o", "scdv.model")
    nbsvm("scdv-transform", "scdv.model", "train.tsv", "-o", "train.svm")
    return files
