import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest

import nbsvm_cli
from nbsvm_cli.classifier.recipe import Plan, Recipe
from nbsvm_cli.classifier.training.fitting import FitJob, fit


def accuracy(nbsvm, model, data):
    return json.loads(nbsvm("evaluate", model, data, "--json"))["accuracy"]


def test_every_format_order_and_thread_count_gives_the_same_model(nbsvm, rows, tsv):
    data = rows(300)
    nbsvm("fit", tsv(data), "-o", "expected", "--threads", 1)
    random.Random(0).shuffle(data)
    with open("rows.csv", "w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Text", "Label"), *((text, label) for label, text in data)])
    Path("rows.jsonl").write_text("".join(json.dumps({"label": label, "text": text}) + "\n" for label, text in data))
    Path("rows.txt").write_text("".join(f"__label__{label} {text}\n" for label, text in data))
    for number, (label, text) in enumerate(data):
        Path("folder", label).mkdir(parents=True, exist_ok=True)
        Path("folder", label, f"{number}.txt").write_text(text)
    for source in (tsv(data), "rows.csv", "rows.jsonl", "rows.txt", "folder"):
        nbsvm("fit", source, "-o", "model", "--threads", 3)
        assert Path("model").read_bytes() == Path("expected").read_bytes(), source


def test_whitespace_that_a_format_adds_does_not_change_the_model(nbsvm, rows, tsv):
    data = rows(300)
    nbsvm("fit", tsv(data), "-o", "expected")
    nbsvm(
        "fit",
        tsv([(label, " " * (len(text) % 3) + text.replace(" ", "  ", len(text) % 2) + "\r") for label, text in data]),
        "-o",
        "model",
    )
    assert Path("model").read_bytes() == Path("expected").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--features tfidf",
        "--ngrams 0 --chars 3:6",
        "--norm after --min-df 2",
        "--features scdv --architecture svd --dim 16 --clusters 3 --threads 1",
        "--blend weight=2,ngrams=1 --blend features=tfidf,chars=3:4",
    ],
)
def test_each_kind_of_model_learns(options, nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(900, signal=0.5)), "-o", "model", *options.split())
    assert accuracy(nbsvm, "model", tsv(rows(300, seed=1, signal=0.5), "test.tsv")) > 0.8  # chance is a third


def test_character_ngrams_recognise_an_unseen_form_of_a_word(nbsvm, tsv):
    nbsvm("fit", tsv([("money", "refund"), ("parcel", "deliver")] * 3), "--chars", "3:5", "-o", "model")
    assert nbsvm("classify", "model", input="redelivery\nrefunded\n").split() == ["parcel", "money"]


def test_two_rows_are_enough(nbsvm, tsv):
    nbsvm("fit", tsv([("pos", "good film"), ("neg", "bad film")]), "-o", "model")
    assert nbsvm("classify", "model", input="good\nbad\n").split() == ["pos", "neg"]


@pytest.mark.parametrize("classes", [2, 5])
def test_probabilities_match_how_often_the_label_is_right(classes, nbsvm, rows, tsv):
    nbsvm("fit", tsv(rows(4000, classes)), "-o", "model")
    labels, texts = zip(*rows(6000, classes, seed=1), strict=True)
    answers, chances = map(np.array, zip(*nbsvm_cli.load("model").predict(texts, scores=True), strict=True))
    assert np.abs(np.bincount((chances * 10).astype(int), chances - (answers == labels))).sum() / len(texts) < 0.035


@pytest.mark.parametrize("option", ["--class-weight balanced", "--favor-rare 1"])
def test_a_rare_class_can_be_given_equal_weight(option, nbsvm, rows, tsv):
    skewed = [row for number, row in enumerate(rows(6000, 2, signal=0.15)) if row[0] == "c0" or number % 20 == 1]
    test = tsv(rows(1000, 2, seed=1, signal=0.15), "test.tsv")
    nbsvm("fit", tsv(skewed), "-o", "plain")
    nbsvm("fit", tsv(skewed), "-o", "balanced", *option.split())
    assert accuracy(nbsvm, "balanced", test) > accuracy(nbsvm, "plain", test) + 0.05


def test_max_features_shrinks_the_model_and_keeps_the_telling_ngrams(nbsvm, rows, tsv):
    train, test = tsv(rows(3000)), tsv(rows(1000, seed=1), "test.tsv")
    nbsvm("fit", train, "-o", "whole", "--ngrams", 2)
    nbsvm("fit", train, "-o", "small", "--max-features", 600)
    assert nbsvm_cli.load("small").describe()[0]["features"] <= 600
    assert Path("small").stat().st_size < Path("whole").stat().st_size / 10
    assert accuracy(nbsvm, "small", test) > accuracy(nbsvm, "whole", test) - 0.03


def test_multi_label_rows_get_every_positive_label_and_at_least_the_best(nbsvm, tsv):
    words = {"a": "apple", "b": "bread", "c": "cheese"}
    sets = ["a", "b", "c", "a|b", "b|c", "a|c"] * 10
    nbsvm(
        "fit",
        tsv([(own, " ".join(words[one] for one in own.split("|"))) for own in sets]),
        "--label-sep",
        "|",
        "-o",
        "m",
    )
    first, second, unknown = nbsvm("classify", "m", input="apple cheese\nbread\nzzz\n").splitlines()
    assert (set(first.split("|")), second) == ({"a", "c"}, "b")
    assert unknown in words
    report = json.loads(nbsvm("evaluate", "m", tsv([("a|c", "apple cheese"), ("a|b", "bread")], "t.tsv"), "--json"))
    assert (report["accuracy"], report["p_at_1"], report["micro_f1"]) == (0.5, 1, pytest.approx(6 / 7))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([("a", "x"), ("a", "y")], "only one class"),
        ([("a", ""), ("b", " ")], "every text is empty"),
        ([(f"this is text number {n}", "pos") for n in range(30)], "the text seems to be in column 1"),
    ],
)
def test_data_that_cannot_teach_anything_is_refused(data, cause, nbsvm, tsv):
    assert cause in nbsvm.fails("fit", tsv(data), "-o", "model")
    assert not Path("model").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--features tfidf --alpha 1", "--alpha does not apply to --features tfidf"),
        ("--dim 5", "It needs --features scdv"),
        ("--features scdv --max-features 9", "It is for n-grams"),
        ("--metric accuracy", "they need --tune"),
        ("--blend beta=2", "'2' is not a number that is at least 0 and at most 1"),
        ("--blend cost=1 --tune", "--tune cannot be used with --blend"),
        ("--threshold 0.3", "is for rows with several labels"),
        ("--max-size tiny", "is not a size"),
    ],
)
def test_options_that_would_do_nothing_are_refused(options, cause, nbsvm, rows, tsv):
    assert cause in nbsvm.fails("fit", tsv(rows(9)), "-o", "model", *options.split())


def test_balanced_weights_work_on_few_rows(nbsvm, rows, tsv):
    skewed = [row for number, row in enumerate(rows(240, 2, signal=0.5)) if row[0] == "c0" or number % 12 == 1]
    nbsvm("fit", tsv(skewed), "--class-weight", "balanced", "-o", "model")
    assert accuracy(nbsvm, "model", tsv(rows(1000, 2, seed=1, signal=0.5), "test.tsv")) > 0.75


def test_labels_that_look_joined_get_a_warning(nbsvm, tsv):
    assert "--label-sep ," in nbsvm.run("fit", tsv([("a", "x"), ("b", "y"), ("a,b", "x y")]), "-o", "model").stderr


@pytest.mark.parametrize("betas", [(0.2, 0.8), (0.5, 0.5)])
def test_members_that_differ_only_in_beta_add_up_to_the_one_between(betas, rows):
    labels, texts = zip(*rows(300), strict=True)
    two = nbsvm_cli.fit(texts, labels, blend=[f"weight=0.5,ngrams=1,beta={beta}" for beta in betas])
    one = nbsvm_cli.fit(texts, labels, ngrams=1, beta=0.5)
    assert two.predict_proba(texts) == pytest.approx(one.predict_proba(texts), abs=1e-4)


def test_fit_leaves_its_callers_texts_alone(rows, corpus_of):
    corpus = corpus_of(rows(60))
    fit(FitJob(Plan(Recipe())), corpus, 1)
    assert len(corpus.texts) == 60


def test_an_error_names_pythons_arguments_and_quotes_a_value_as_it_is():
    with pytest.raises(ValueError, match="invalid value for min_df: '--min-df x' is not"):
        nbsvm_cli.fit(["good", "bad"], ["a", "b"], min_df="--min-df x")
