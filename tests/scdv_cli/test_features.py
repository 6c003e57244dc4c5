import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nbsvm_cli.classifier.recipe import Recipe
from nbsvm_cli.core.rows import Rows
from scdv_cli.features import ScdvFeatures


@pytest.fixture(params=[None, "blog"])
def features(request, files, labelled):
    texts = [text for _, text in labelled]
    options = {"vectors": "words.vec", "clusters": 3, "preset": request.param}
    return ScdvFeatures.fit(texts, Recipe(kind_options=options), 2)


def weights_for(features, columns=1):
    return np.random.default_rng(0).normal(size=(features.n_features, columns))


@pytest.mark.parametrize("text", ["moon soup the moon, unknown goal", "moon", "unknown", ""])
def test_contributions_sum_to_the_score(features, text):
    weights = weights_for(features)
    parts = {name: value for name, value, _ in features.contributions(text, weights[:, 0])}
    assert set(parts) == set(text.split()) & set(features.model.words)
    assert sum(parts.values()) == pytest.approx(features.transform([text]).dot(weights)[0, 0], abs=1e-12)


def test_word_scores_are_those_of_one_word_documents(features):
    weights = weights_for(features, 2)
    scores = features.transform(features.model.words).dot(weights)
    for column, strongest in enumerate(features.strongest(Rows.of_table(weights.T), 3)):
        best = [word for word in np.argsort(-scores[:, column])[:3] if scores[word, column] > 0]
        assert [word for word, _ in strongest] == [features.model.words[word] for word in best]
        assert_allclose([value for _, value in strongest], scores[best, column], rtol=1e-4)


def test_survives_storing_and_pickling(features):
    for copy in (ScdvFeatures.from_stored(*features.to_stored()), pickle.loads(pickle.dumps(features))):
        assert_array_equal(copy.transform(["moon soup"]).values, features.transform(["moon soup"]).values)


def test_no_texts_give_no_rows(features):
    assert len(features.transform([])) == 0
