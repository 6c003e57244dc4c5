"""`split`, `cv` and `sweep --folds` cut the same folds from every form of a corpus."""

import csv
import random
from pathlib import Path

import pytest

N_ROWS = 150
UNIQUE = set(range(N_ROWS)) - {100, 101}


@pytest.fixture
def corpus(nbsvm):
    """Row 100 repeats row 0 in every form. Row 101 is row 1 backwards, and so repeats it only as unigrams."""
    chance = random.Random(0)
    labels = chance.choices(["zebra", "ant", "Moth"], [5, 3, 1], k=N_ROWS)
    texts = [[f"id{row}x", *chance.choices("abcdefg", k=4)] for row in range(N_ROWS)]
    texts[100], texts[101] = texts[0], texts[1][::-1]
    rows = [f"{label}\t{' '.join(text)}" for label, text in zip(labels, texts, strict=True)]
    Path("text.tsv").write_text("".join(f"{row}\n" for row in rows))
    for order in (1, 2):
        lines = nbsvm("vectorize", "text.tsv", "--ngrams", order, "--save-vocab", "vocab").splitlines()
        Path(f"{order}.svm").write_text("".join(f"{line} # {row}\n" for row, line in enumerate(lines)))


def held_out(nbsvm, name, *options):
    nbsvm("split", name, "train", "test", "--seed", 3, *options)
    chosen = set(Path("test").read_text().splitlines())
    return {row for row, line in enumerate(Path(name).read_text().splitlines()) if line in chosen}


def cv_folds(nbsvm, name, *options):
    nbsvm("cv", name, "--folds", 4, "--seed", 3, "--features", "nb", "--predictions", "listed.csv", *options)
    listed = list(csv.DictReader(Path("listed.csv").read_text().splitlines()))
    return [{int(row["line"]) - 1 for row in listed if row["fold"] == fold} for fold in "1234"]


def test_every_form_has_the_same_folds_but_for_its_own_repeats(nbsvm, corpus):
    for fold, in_cv in enumerate(cv_folds(nbsvm, "text.tsv"), 1):
        text, unigrams, bigrams = (
            held_out(nbsvm, name, "--folds", 4, "--fold", fold) for name in ("text.tsv", "1.svm", "2.svm")
        )
        assert text == bigrams == in_cv
        assert unigrams & UNIQUE == text & UNIQUE
        assert (0 in text) == (100 in text)
        assert (1 in unigrams) == (101 in unigrams)


def test_every_form_has_the_same_test_part(nbsvm, corpus):
    text, unigrams, bigrams = (held_out(nbsvm, name) for name in ("text.tsv", "1.svm", "2.svm"))
    assert text == bigrams
    assert unigrams & UNIQUE == text & UNIQUE
    assert 28 <= len(text) <= 32


@pytest.mark.parametrize("options", [("--group", "customer"), ("--label-sep", ";")])
def test_cv_and_split_agree_on_groups_and_on_several_labels(nbsvm, options):
    chance = random.Random(0)
    labels = [";".join(chance.sample("cab", 1 + row % 2)) if ";" in options else "ba"[row % 2] for row in range(80)]
    rows = [f"{label},text {row},{chance.randrange(20)}\n" for row, label in enumerate(labels)]
    Path("all.csv").write_text("".join(["label,text,customer\n", *rows]))
    for fold, in_cv in enumerate(cv_folds(nbsvm, "all.csv", *options), 1):
        assert held_out(nbsvm, "all.csv", "--folds", 4, "--fold", fold, *options) - {0} == in_cv


@pytest.mark.parametrize("seed", range(4))
def test_repeats_leave_no_fold_empty(nbsvm, seed):
    for fold in range(1, 5):
        rows = "".join(f"{row % 2} {row + 1}:1\n" for row in (0, 1, 2, 3, 0, 1, 2))
        nbsvm("split", "-", "train", "test", "--folds", 4, "--fold", fold, "--seed", seed, input=rows)
        assert len(set(Path("test").read_text().splitlines())) == 1
