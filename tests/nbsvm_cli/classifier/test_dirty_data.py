"""Small forms of the inputs in scripts/reproduction/dirty.py."""

import json
import math
import random

import numpy as np
import pytest

import nbsvm_cli
from nbsvm_cli.classifier.shortlists import scope

pytestmark = pytest.mark.filterwarnings("ignore::nbsvm_cli.errors.NbsvmWarning")


def fit(rows, **options):
    return nbsvm_cli.fit([text for _, text in rows], [label for label, _ in rows], **options)


def accuracy(model, rows):
    return np.mean(np.equal(model.predict([text for _, text in rows]), [label for label, _ in rows]))


def word(chance):
    return "".join(chance.choices("bcdfghklmnprstvz", k=7))


def prose(count, seed=0, signal=0.1):
    """Two classes, in words without digits: near-copies are found with all numbers taken for one."""
    words, chance = [word(random.Random(number)) for number in range(2000)], random.Random(seed)

    def text(label):
        return " ".join(chance.choice(words[label:60:2] if chance.random() < signal else words) for _ in range(15))

    return [(f"c{number % 2}", text(number % 2)) for number in range(count)]


@pytest.mark.parametrize("most_scored", [300, 2])
def test_a_frequent_text_that_is_its_own_class_gets_that_class(most_scored, rows, work, monkeypatch):
    monkeypatch.setattr(scope, "MOST_CLASSES_SCORED", most_scored)
    monkeypatch.setattr(scope, "SHORTLIST_LENGTH", 2)
    fit(rows(600, signal=0.6) + [("short", "topic1n3")] * 500).save("model")
    model = nbsvm_cli.load("model")
    [(label, probability), (other, _)] = model.predict(["Topic1n3", "topic1n3 topic1n2 topic1n4"], scores=True)
    assert (label, other) == ("short", "c1")
    assert 0.99 < probability <= 1
    assert model.predict_proba(["topic1n3"]).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("as_weights", [False, True])
def test_a_disputed_text_gets_the_share_of_its_copies_or_weights(as_weights, rows):
    plain = rows(200, 2)
    if as_weights:
        model = fit([*plain, ("c0", "prize"), ("c1", "prize")], sample_weight=[1] * 200 + [900, 100])
    else:
        model = fit(plain + [("c0", "prize")] * 900 + [("c1", "prize")] * 100)
    why = model.explain("prize")
    assert why.probability == pytest.approx(0.9, abs=0.002)
    assert 1 / (1 + math.exp(-why.score)) == pytest.approx(why.probability)
    assert "(seen in training)" in dict(why.summary(0))


def test_each_of_a_frequent_texts_labels_gets_its_share(rows):
    data = [([label], text) for label, text in rows(90)] + [(["c0", "c1"], "both")] * 300 + [(["c0"], "both")] * 100
    assert fit(data).predict_proba(["both"])[0] == pytest.approx([1, 0.75, 0], abs=0.005)


def test_a_few_huge_weights_do_not_drown_the_other_rows(rows):
    train, test = rows(1500, 4), rows(2000, 4, seed=1)
    weighted = fit(train, sample_weight=5000 / np.arange(1, 1501) ** 1.2)
    assert accuracy(weighted, test) > accuracy(fit(train), test) - 0.025


def test_weights_that_are_set_by_class_keep_their_full_effect(rows):
    """With no signal, a class's probability is its share of the weight."""
    train = rows(2000, 2, signal=0)
    model = fit(train, sample_weight=[20 if label == "c1" else 1 for label, _ in train])
    assert model.predict_proba([text for _, text in rows(200, 2, 1, 0)])[:, 1].mean() == pytest.approx(
        20 / 21, abs=0.02
    )


@pytest.mark.parametrize(
    "prefix", [lambda n, copy: f"Ticket #{7919 * n % 9000 + copy}: ", lambda n, copy: "Re: " * copy]
)
def test_near_copies_stay_on_one_side_of_cv_and_split(prefix, nbsvm, tsv):
    plain = prose(300)
    copies = [(label, prefix(n, copy) + text) for copy in range(3) for n, (label, text) in enumerate(plain)]
    honest, scored = (json.loads(nbsvm("cv", tsv(data), "--folds", 5, "--json")) for data in (plain, copies))
    assert scored["accuracy"] == pytest.approx(honest["accuracy"], abs=0.08)
    assert honest["accuracy"] < 0.8
    nbsvm("split", tsv(copies), "train.tsv", "test.tsv")
    train, test = ({line[-60:] for line in open(name)} for name in ("train.tsv", "test.tsv"))  # noqa: SIM115
    assert len(train & test) <= 0.05 * len(test)


def test_a_long_footer_that_all_rows_share_makes_no_copies(nbsvm, tsv):
    footer = prose(4, seed=9)[0][1] * 4
    assert "repeat" not in nbsvm.run("fit", tsv([(a, f"{b} {footer}") for a, b in prose(300)]), "-o", "model").stderr


def test_a_template_that_makes_up_its_class_is_still_learnt_and_scored(nbsvm, tsv):
    templates = [text for _, text in prose(12)]
    data = [(f"c{n % 12}", f"{templates[n % 12]} {n}") for n in range(240)]
    assert json.loads(nbsvm("cv", tsv(data), "--folds", 3, "--json"))["accuracy"] == 1


def test_a_tail_of_tiny_classes_past_the_shortlists_threshold_costs_the_large_ones_nothing(rows):
    chance, train, test = random.Random(0), rows(2000, 5), rows(2000, 5, seed=1)
    tiny = [(f"tiny{n}", " ".join(word(chance) for _ in range(6))) for n in range(300) for _ in range(3)]
    model = fit(train + tiny)
    assert model.shortlist
    assert accuracy(model, test) > accuracy(fit(train), test) - 0.015


@pytest.mark.parametrize("count", [290, 325])
def test_labels_of_two_rows_are_found_by_their_keywords(count):
    chance, common = random.Random(1), prose(2000, signal=0.3)
    keywords = [word(chance) for _ in range(count)] * 3
    marked = [([label, key], f"{text} {key}") for (label, text), key in zip(common, keywords, strict=False)]
    model = fit(marked[: 2 * count] + [([label], text) for label, text in common[1000:]])
    answers = model.predict([text for _, text in marked[2 * count :]])
    assert np.mean([key in answer and len(answer) <= 2 for key, answer in zip(keywords, answers, strict=False)]) > 0.9


def test_one_huge_row_is_cut_and_changes_neither_the_members_nor_the_accuracy(rows):
    train, test = rows(1000, 2), rows(2000, 2, seed=1)
    with pytest.warns(match="1 of the texts dwarf the others"):
        model = fit([*train, ("c0", " ".join(f"x{n}" for n in range(1_200_000)))])
    assert model.size() < 2 * fit(train).size()
    assert accuracy(model, test) > accuracy(fit(train), test) - 0.015


def test_three_held_out_rows_of_a_rare_class_do_not_set_the_blend(rows):
    data = [row for number, row in enumerate(rows(6000, 2)) if row[0] == "c0" or number < 12]
    for seed in range(2):
        assert [member["weight"] for member in fit(data, seed=seed).metadata.chosen["blend"]] == [1, 1, 1]


def test_sampled_negatives_score_as_all_negatives_do(rows, monkeypatch):
    train, test = rows(3000, 60, signal=0.4), rows(3000, 60, seed=1, signal=0.4)
    sampled = accuracy(fit(train), test)
    monkeypatch.setattr(scope, "FEWEST_NEAREST", 60)
    assert sampled > accuracy(fit(train), test) - 0.01


def test_a_heavy_weight_on_the_larger_class_keeps_the_order_of_the_scores(rows):
    from sklearn.metrics import roc_auc_score

    train, (labels, texts) = rows(601, 2), zip(*rows(500, 2, seed=1), strict=True)
    model = fit(train, sample_weight=[300 if label == "c0" else 1 for label, _ in train])
    assert roc_auc_score(labels, -model.predict_proba(texts)[:, 0]) > 0.65


def test_texts_are_answered_by_their_counts_also_where_all_of_them_repeat():
    model = fit([("a", "yes")] * 900 + [("b", "yes")] * 100 + [("b", "no")] * 1000)
    assert model.predict_proba(["yes", "no"])[:, 0] == pytest.approx([0.9, 0], abs=0.002)


@pytest.mark.parametrize("options", [{"tune": True, "ngrams": 2}, {"tune": True}, {}])
def test_the_chosen_options_give_the_same_model_where_negatives_are_sampled(options, rows):
    train, texts = rows(400, 20, signal=0.6), [text for _, text in rows(100, 20, seed=1)]
    model = fit(train, **options)
    assert (fit(train, **model.metadata.chosen).predict_proba(texts) == model.predict_proba(texts)).all()
