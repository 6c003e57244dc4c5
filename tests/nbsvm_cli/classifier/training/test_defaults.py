"""What `fit` does when it is told nothing, and what it then records."""

import os
import pty
import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import nbsvm_cli
from nbsvm_cli.classifier.training import defaults


def heads(texts, labels):
    """Return how many tokens each member on characters reads: all, if None."""
    return [member.get("head") for member in nbsvm_cli.fit(texts, labels).describe() if member["chars"]]


def test_character_ngrams_read_ever_less_of_each_text_as_the_corpus_outgrows_their_budget(rows, monkeypatch):
    labels, texts = zip(*rows(16, 2), strict=True)
    texts, found = [" ".join([text] * 6) for text in texts], []
    for share in (1.1, 0.8, 0.5, 0.2):
        for budget in ("LONG_TEXT_BUDGET", "SHORT_TEXT_BUDGET"):
            monkeypatch.setattr(defaults, budget, share * sum(map(len, texts)))
        found.append(heads(texts, labels))
    assert (found[0], found[3]) == ([None], [])
    assert found[1][0] > found[2][0] > 10


def test_text_that_is_not_cut_into_words_keeps_its_character_ngrams_past_the_budget(monkeypatch):
    monkeypatch.setattr(defaults, "SHORT_TEXT_BUDGET", 100)
    chance = random.Random(0)
    labels = ["แมว", "สุนัข"] * 200
    texts = ["".join([*chance.choices("กขคงจฉชซ", k=6), label, *chance.choices("กขคงจฉชซ", k=6)]) for label in labels]
    assert nbsvm_cli.fit(texts[:300], labels[:300]).predict(texts[300:]) == labels[300:]


@pytest.mark.parametrize("option", ["--features nb", "--ngrams 2", "--alpha 0.25", "--beta 0.35", "--norm before"])
def test_any_feature_option_means_the_single_model(option, nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(300)), *option.split(), "-o", "model")
    expected = "--features nb --ngrams 2 --alpha 0.25 --beta 0.35 --norm before --cost 1"
    assert shlex.join(nbsvm_cli.load("model").metadata.options) == expected


@pytest.mark.parametrize("classes", [2, 4])
def test_the_recorded_options_and_like_give_the_same_model(classes, nbsvm, rows, tsv):
    data = tsv(rows(400, classes))
    nbsvm("fit", data, "--seed", 3, "-o", "first")
    nbsvm("fit", data, *nbsvm_cli.load("first").metadata.options, "-o", "again")
    nbsvm("fit", data, "--like", "first", "-o", "like")
    assert Path("first").read_bytes() == Path("like").read_bytes()
    texts = [text for _, text in rows(50, classes, seed=1)]
    assert (nbsvm_cli.load("first").predict_proba(texts) == nbsvm_cli.load("again").predict_proba(texts)).all()


@pytest.mark.parametrize("options", [[], ["--seed", 3, "--min-df", 2], ["--tune"]])
def test_like_chooses_anew_what_was_not_asked_for(options, nbsvm, rows, tsv):
    """Under 50 rows there is no search, and so no winner to repeat."""
    nbsvm("fit", tsv(rows(30)), *options, "-o", "few")
    nbsvm("fit", tsv(rows(600)), "--like", "few", "-o", "like")
    nbsvm("fit", tsv(rows(600)), *(option for option in options if option != "--tune"), "-o", "plain")
    assert Path("like").read_bytes() == Path("plain").read_bytes()


def test_like_chooses_anew_where_a_version_2_model_had_the_default(nbsvm, root, rows, tsv):
    nbsvm("fit", tsv(rows(600)), "--like", root / "tests/stored/version2.model", "-o", "like")
    nbsvm("fit", tsv(rows(600)), "-o", "plain")
    assert Path("like").read_bytes() == Path("plain").read_bytes()


def test_like_brings_the_reading_options_and_yields_to_those_given(nbsvm, root):
    Path("a.csv").write_text("title,body,team\nrefund,please,billing|web\nparcel,lost,shipping\n")
    nbsvm("fit", "a.csv", "--text", "title,body", "--label", "team", "--label-sep", "|", "--ngrams", 1, "-o", "old")
    nbsvm("fit", "a.csv", "--like", "old", "--alpha", 2, "-o", "new")
    new = nbsvm_cli.load("new")
    assert new.labels == ["billing", "shipping", "web"]
    assert "--ngrams 1 --alpha 2" in shlex.join(new.metadata.options)
    nbsvm("fit", root / "data/tickets.csv", "--like", root / "tests/stored/version1-blend.model", "-o", "from1")
    assert nbsvm_cli.load("from1").metadata.options.count("--blend") > 1


@pytest.mark.parametrize("options", [{}, {"ngrams": 2}, {"features": "tfidf"}, {"norm": "after"}])
def test_one_known_word_does_not_speak_for_a_foreign_text(options, rows):
    labels, texts = zip(*rows(900, 6, signal=0.5), strict=True)
    foreign = " ".join(["topic2n1", *(chr(0x3B1 + n % 20) + chr(0x3B1 + n // 20) * 3 for n in range(200))])
    alone, among = nbsvm_cli.fit(texts, labels, **options).predict_proba(["topic2n1", foreign])[:, 2]
    assert alone > 0.6
    assert among < 0.4


def test_rows_that_no_label_fits_get_none(nbsvm, root):
    path = root / "tests/labelled/no_label_applies.csv"
    nbsvm("fit", path, "--label-sep", ",", "-o", "model")
    answers = nbsvm("classify", "model", path).splitlines()
    assert all(answers[:-15])
    assert answers[-15:] == [""] * 15


def test_one_label_and_none_are_enough(rows):
    labels, texts = zip(*rows(300, 2, signal=0.9), strict=True)
    model = nbsvm_cli.fit(texts, [["toxic"] * (label == "c1") for label in labels])
    assert model.predict(["topic1n1 topic1n2 topic1n3", "topic0n1 topic0n2 topic0n3"]) == [["toxic"], []]


def test_on_a_terminal_fit_ends_with_one_line(root, work, installed):
    leader, terminal = pty.openpty()
    subprocess.run(["nbsvm", "fit", root / "data/tickets.csv", "-o", "model"], stderr=terminal, check=True)
    line = os.read(leader, 1000).decode()
    for descriptor in (leader, terminal):
        os.close(descriptor)
    size = round(Path("model").stat().st_size / 1000)
    assert re.fullmatch(rf"60 rows, 3 classes; .*character n-grams.*; held-out accuracy [\d.]+%; {size} kB\s+", line)
