"""Repeated texts, groups and row weights."""

import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest

import nbsvm_cli


def report(nbsvm, *arguments):
    return json.loads(nbsvm("cv", *arguments, "--json", "--folds", 5))


def write(name, header, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return name


@pytest.mark.parametrize("repeated", [("c0", "c1"), ("c1",)])
def test_copies_with_equal_tokens_are_counted_and_give_the_plain_model(repeated, nbsvm, rows, tsv):
    plain = rows(400, 2)
    copies = [(label, f" {text.upper()}") for label, text in plain if label in repeated] * 4
    nbsvm("fit", tsv(plain), "-o", "plain")
    assert (
        f"{len(copies):,} of {400 + len(copies):,} rows repeat"
        in nbsvm.run("fit", tsv(plain + copies), "-o", "m").stderr
    )
    texts = [text for _, text in rows(50, 2, seed=1)]
    assert (nbsvm_cli.load("m").predict_proba(texts) == nbsvm_cli.load("plain").predict_proba(texts)).all()


def test_cv_on_tripled_rows_is_cv_on_the_plain_ones_unless_the_papers_protocol_is_asked_for(nbsvm, rows, tsv):
    data = rows(200, 2, signal=0.1)
    plain = report(nbsvm, tsv(data))["accuracy"]
    assert report(nbsvm, tsv(data * 3))["accuracy"] == pytest.approx(plain)
    assert report(nbsvm, tsv(data * 3), "--split-repeats")["accuracy"] > plain + 0.15


def test_random_words_that_were_oversampled_teach_nothing(nbsvm, root):
    classes = report(nbsvm, root / "tests/labelled/oversampled.csv")["classes"]
    assert next(each["f1"] for each in classes if each["label"] == "rare") < 0.3


@pytest.mark.filterwarnings("ignore::nbsvm_cli.errors.NbsvmWarning")
@pytest.mark.parametrize("usual", ["c0", "c1"])
def test_a_text_with_two_labels_gets_the_one_that_it_had_more_often(usual, rows):
    data = rows(200, 2, signal=0.8) + [("c0", "yes and no"), ("c1", "yes and no")] + [(usual, "yes and no")] * 20
    labels, texts = zip(*data, strict=True)
    assert nbsvm_cli.fit(texts, labels).predict(["yes and no"]) == [usual]


def test_a_group_stays_in_one_fold(nbsvm):
    """Each author has a word of their own and one label, which nothing else tells."""
    chance = random.Random(0)
    data = [(f"name{author} w{chance.randrange(10**6)}", author % 2, author) for author in range(60) for _ in range(6)]
    path = write("rows.csv", ("text", "label", "author"), data)
    assert report(nbsvm, path, "--ngrams", 1)["accuracy"] > 0.95
    assert report(nbsvm, path, "--ngrams", 1, "--group", "author")["accuracy"] < 0.7


def test_weights_count_only_against_each_other_and_a_weight_of_0_leaves_a_row_out(rows):
    labels, texts = zip(*rows(300), strict=True)
    expected = nbsvm_cli.fit(texts[:250], labels[:250]).predict_proba(texts)
    weighted = nbsvm_cli.fit(texts, labels, sample_weight=[8] * 250 + [0] * 50)
    assert np.allclose(weighted.predict_proba(texts), expected)


@pytest.mark.parametrize("heavy", ["c0", "c1"])
def test_a_heavier_row_wins_a_disputed_word(heavy, rows):
    labels, texts = zip(*rows(200, 2, signal=0.8), ("c0", "disputed 1"), ("c1", "disputed 2"), strict=True)
    weights = [1] * 200 + [20 if label == heavy else 0.05 for label in labels[200:]]
    assert nbsvm_cli.fit(texts, labels, sample_weight=weights).predict(["disputed"]) == [heavy]


def test_the_checksum_follows_the_rows_and_not_their_order(nbsvm, rows, tsv):
    def checksum(data):
        nbsvm("fit", tsv(data), "-o", "model")
        return nbsvm_cli.load(Path("model")).metadata.checksum

    data = rows(30)
    relabelled, reworded = [("c1", data[0][1]), *data[1:]], [(data[0][0], f"{data[0][1]} more"), *data[1:]]
    assert checksum(data) == checksum(data[::-1])
    assert len({checksum(data), checksum(relabelled), checksum(reworded)}) == 3
