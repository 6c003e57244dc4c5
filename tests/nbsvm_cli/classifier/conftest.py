import random
from pathlib import Path

import pytest

from nbsvm_cli.classifier.corpus import read_corpus
from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput


def make_rows(count, classes=3, seed=0, signal=0.25):
    """Each word of a row is, with the chance `signal`, one that its class favours, and else one of a long tail."""
    chance = random.Random(seed)

    def word(label):
        if chance.random() < signal:
            return f"topic{label if chance.random() < 0.7 else chance.randrange(classes)}n{chance.randrange(8)}"
        return f"w{int(chance.paretovariate(0.5))}"

    labels = [number % classes for number in range(count)]
    return [(f"c{label}", " ".join(word(label) for _ in range(chance.randint(5, 25)))) for label in labels]


@pytest.fixture
def rows():
    return make_rows


@pytest.fixture
def tsv(work):
    def write(rows, name="rows.tsv"):
        Path(name).write_text("".join(f"{label}\t{text}\n" for label, text in rows))
        return name

    return write


@pytest.fixture
def corpus_of(tsv):
    return lambda rows, **options: read_corpus(
        TextInput([tsv(rows)], TextOptions(**options), purpose="learn"), Recipe()
    )


@pytest.fixture
def tickets(nbsvm, root):
    """A model of the sample tickets."""
    nbsvm("fit", root / "data" / "tickets.csv", "-o", "tickets.model")
    return "tickets.model"
