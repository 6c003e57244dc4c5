"""What `fit` does when it is told nothing, and what it then records."""

import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import nbsvm_cli
from nbsvm_cli.classifier.training import defaults


def views(path):
    return {(member["ngrams"], member["chars"]) for member in nbsvm_cli.load(path).describe()}


def test_small_data_gets_characters_and_a_large_corpus_words_alone(nbsvm, rows, tsv, monkeypatch):
    nbsvm("fit", tsv(rows(150, 2)), "-o", "small")
    monkeypatch.setattr(defaults, "MOST_SHORT_CHARACTERS", 1000)
    nbsvm("fit", tsv(rows(150, 2)), "-o", "large")
    assert (views("small"), views("large")) == ({(2, None), (0, "2:5")}, {(2, None)})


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
    assert re.fullmatch(rf"60 rows, 3 classes; .*character n-grams; held-out accuracy [\d.]+%; {size} kB\s+", line)
