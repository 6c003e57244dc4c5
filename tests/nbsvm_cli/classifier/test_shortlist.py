"""More classes than are scored one by one."""

import json
import random

import numpy as np
import pytest

import nbsvm_cli
from nbsvm_cli.classifier.shortlists import scope


def catalogue(classes, each, seed=0):
    """Each class has five words, some of which others share. A row has three of them, and two words of noise."""
    words = [[f"w{word}" for word in random.Random(label).sample(range(classes), 5)] for label in range(classes)]
    chance = random.Random(seed)
    rows = [(label, chance.sample(words[label], 3)) for label in range(classes) for _ in range(each)]
    return [(f"c{label}", " ".join([*own, *(f"w{chance.randrange(classes)}" for _ in "ab")])) for label, own in rows]


@pytest.fixture(scope="module")
def model():
    labels, texts = zip(*catalogue(600, 4), strict=True)
    return nbsvm_cli.fit(texts, labels)


def test_answers_are_right_and_calibrated_and_survive_saving(model, work):
    labels, texts = zip(*catalogue(600, 3, seed=1), strict=True)
    model.save("model")
    assert (model.predict_proba(texts) == nbsvm_cli.load("model").predict_proba(texts)).all()
    answers, scores = map(np.array, zip(*model.predict(texts, scores=True), strict=True))
    assert (answers == labels).mean() > 0.9
    assert abs(scores.mean() - (answers == labels).mean()) < 0.06
    assert model.probabilities(texts).values.shape == (1800, 100)


def test_a_text_without_a_known_word_gets_a_full_list_of_unlikely_labels(model):
    (answer,) = model.predict(["zzz"], top=5, scores=True)
    assert len(dict(answer)) == 5
    assert answer[0][1] < 0.1


def test_contributions_give_the_logits_that_the_answers_follow(model):
    text = catalogue(600, 1, seed=2)[17][1]
    ranked = model.predict([text], top=5)[0]
    scores = [model.explain(text, label).score for label in ranked]
    assert scores == sorted(scores, reverse=True)
    assert model.explain(text).contributions[0].name.strip("[_]") in text


@pytest.mark.parametrize("options", ["", "--ngrams 1 --norm after", "--ngrams 0 --chars 2:4", "--tune --ngrams 1"])
def test_several_labels_go_through_every_command(options, nbsvm, tsv, monkeypatch):
    monkeypatch.setattr(scope, "MOST_CLASSES_SCORED", 20)

    def pairs(seed):
        rows = catalogue(120, 6, seed)
        others = random.Random(seed).sample(rows, len(rows))
        return [(f"{a},{b}", f"{first} {second}") for (a, first), (b, second) in zip(rows, others, strict=True)]

    nbsvm("fit", tsv(pairs(0)), "--label-sep", ",", "-o", "model", *options.split())
    assert nbsvm_cli.load("model").shortlist
    assert json.loads(nbsvm("evaluate", "model", tsv(pairs(1), "test.tsv"), "--json"))["p_at_1"] > 0.5  # by chance 1/60
    assert len({line.split("\t")[0] for line in nbsvm("explain", "model", "--top", 1).splitlines()}) > 100


def test_the_model_does_not_depend_on_the_threads(work):
    labels, texts = zip(*catalogue(400, 3), strict=True)
    for threads in (1, 3):
        nbsvm_cli.fit(texts, labels, threads=threads).save(f"model{threads}")
    assert (work / "model1").read_bytes() == (work / "model3").read_bytes()


def test_a_blend_of_one_member_is_that_single_model():
    labels, texts = zip(*catalogue(400, 3), strict=True)
    blended = nbsvm_cli.fit(texts, labels, blend="features=tfidf,ngrams=1")
    single = nbsvm_cli.fit(texts, labels, features="tfidf", ngrams=1)
    assert blended.metadata.chosen["beta"] < 1
    assert (blended.predict_proba(texts) == single.predict_proba(texts)).all()
