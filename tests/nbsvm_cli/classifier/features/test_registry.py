"""A new feature kind needs one small class, and no change to the package."""

import json
import math
import random

import numpy as np
import pytest

import nbsvm_cli
from nbsvm_cli.classifier.features import registry
from nbsvm_cli.classifier.features.rows import RowFeatures
from nbsvm_cli.core.rows import Rows
from nbsvm_cli.errors import NbsvmError


class Shouting(RowFeatures):
    """The share of capitals, which the tokeniser loses."""

    n_features = 1

    def transform(self, texts):
        return Rows.of_table(np.array([[sum(map(str.isupper, text)) / (len(text) or 1)] for text in texts]))

    def name(self, feature):
        return "capitals"


@pytest.fixture
def shouting():
    registry.register("shouting", Shouting)
    yield
    registry.KINDS.pop("shouting", None)


@pytest.fixture
def model(shouting, work):
    """Urgent rows are those that shout or say `now`, so neither kind can tell them alone."""
    chance = random.Random(0)
    plain = [f"{chance.choice(['now', 'later', 'soon'])} order {number}" for number in range(600)]
    texts = [text.upper() if chance.random() < 0.3 else text for text in plain]
    labels = ["urgent" if text.isupper() or "now" in text else "calm" for text in texts]
    nbsvm_cli.fit(texts, labels, blend=["features=shouting", "features=tfidf,ngrams=1"]).save("model")
    return nbsvm_cli.load("model")


def test_a_toy_kind_trains_blends_calibrates_saves_loads_and_explains(model, nbsvm):
    answers = model.predict(["SOON ORDER", "now order", "soon order"], scores=True)
    assert [label for label, _ in answers] == ["urgent", "urgent", "calm"]
    assert all(probability > 0.8 for _, probability in answers)
    why = model.explain("SOON ORDER")
    assert why.contributions[0].name == "capitals"
    assert 1 / (1 + math.exp(-why.score)) == pytest.approx(answers[0][1])
    assert "urgent\tcapitals\t" in nbsvm("explain", "model")
    assert "shouting" in json.dumps(model.describe())


def test_a_model_of_a_kind_that_is_not_registered_is_refused_by_name(model):
    del registry.KINDS["shouting"]
    with pytest.raises(NbsvmError, match="the kind 'shouting'"):
        nbsvm_cli.load("model")


def test_scdv_blends_with_ngrams_and_takes_its_own_options(nbsvm, rows, tsv):
    blend = ["--blend", "ngrams=1", "--blend", "features=scdv,weight=0.5"]
    nbsvm("fit", tsv(rows(200)), *blend, "--dim", 6, "--clusters", 2, "--architecture", "svd", "-o", "model")
    ngrams, scdv = nbsvm_cli.load("model").describe()
    assert (ngrams["kind"], scdv["kind"], scdv["features"]) == ("nb", "scdv", 12)
