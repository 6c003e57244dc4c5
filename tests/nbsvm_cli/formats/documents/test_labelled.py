"""The files in tests/labelled are read as their makers meant them, or refused with the option to give."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

import nbsvm_cli
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput

TOPICS = ["billing", "login", "shipping"]


@pytest.fixture(autouse=True)
def _beside_the_files(root, work):
    shutil.copytree(root / "tests" / "labelled", work, dirs_exist_ok=True)


def fit(nbsvm, *args):
    """Return the model and the warnings."""
    result = nbsvm.run("fit", *args, "-o", "model")
    assert result.exit_code == 0, result.stderr
    return nbsvm_cli.load("model"), result.stderr


def labels(name, **options):
    return [
        row for batch in TextInput([name], TextOptions(**options), purpose="learn").batches() for row in batch.labels
    ]


@pytest.mark.parametrize(
    ("args", "classes", "multi_label"),
    [
        ("wide_space_in_label.txt", ["New Jersey", "New York", "東京 湾", "東京 都"], False),
        ("keys_differ_by_case.jsonl", ["ham", "spam"], False),
        ("padded_codes.csv", ["011", "11", "0450"], False),
        ("case_matters.tsv --exact-labels", ["IT", "US", "it", "us"], False),
        ("prefixed_labels.csv --no-header", ["__label__ham", "__label__spam"], False),
        ("header_question.tsv --header --label 1 --text 2", ["account", "billing", "shipping"], False),
        ("two_labels.csv --label-sep ,", ["account", "billing", "shipping", "urgent"], True),
        ("json_list.csv", TOPICS, True),
        ("python_list.csv", TOPICS, True),
        ("multi_hot.jsonl", ["0", "1", "2"], True),
        ("column_per_label.csv --label billing,login,shipping", TOPICS, True),
        ("column_per_label.csv --label billing --label login --label shipping", TOPICS, True),
        ("cats.jsonl --label cats", TOPICS, True),
        ("cats.jsonl --label cats.billing,cats.login", TOPICS[:2], True),
        ("label_space_text.txt --format label-first", ["1", "2", "3"], False),
        ("array.json", TOPICS, False),
    ],
)
def test_the_classes(nbsvm, args, classes, multi_label):
    model, _ = fit(nbsvm, *args.split())
    assert (model.labels, model.multi_label) == (classes, multi_label)
    report = json.loads(nbsvm("evaluate", "model", *args.split(), "--json"))
    assert [each["label"] for each in report["classes"]] == classes


def test_every_layout_of_several_labels_gives_the_same_rows():
    expected = labels("json_list.csv")
    assert expected[0] == ("billing",) and expected[-1] == ("billing", "shipping")
    assert labels("python_list.csv") == labels("cats.jsonl", label="cats") == expected
    assert [tuple(TOPICS[int(place)] for place in row) for row in labels("multi_hot.jsonl")] == expected
    assert labels("column_per_label.csv", label=",".join(TOPICS)) == expected + [()] * 6
    assert Counter(labels("array.json")) == {(topic,): 6 for topic in TOPICS}


@pytest.mark.parametrize(("name", "key"), [("multi_hot.jsonl", "label"), ("cats.jsonl", "cats")])
def test_python_reads_such_labels_as_the_command_does(nbsvm, name, key):
    rows = list(map(json.loads, Path(name).read_text().splitlines()))
    model = nbsvm_cli.fit([row["text"] for row in rows], [row[key] for row in rows])
    assert model.metadata.checksum == fit(nbsvm, name, "--label", key)[0].metadata.checksum


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("text_date.tsv", ":1: the text seems to be in column 1. Number the columns with --label and --text"),
        ("source_first.tsv", ":1: the labels seem to be in column 2, not 1"),
        ("header_question.tsv", ":1: no column 'text'. The columns are: 'Category', 'What is your problem?'"),
        ("cat_swapped.csv", ":4: this is another header"),
        ("prefixed_labels.csv", "--no-header"),
        ("label_space_text.txt", "Give --format label-first"),
    ],
)
@pytest.mark.parametrize("command", ["fit -o model", "cv", "vectorize --save-vocab vocab"])
def test_refusals(nbsvm, command, name, message):
    assert message in nbsvm.fails(*command.split(), name)


def test_joined_exports_are_refused_even_when_bad_rows_are_skipped(nbsvm):
    assert ":4: this is another header" in nbsvm.fails("fit", "cat_swapped.csv", "--skip-bad", "-o", "model")


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("case_matters.tsv", "the label 'IT' is read as 'it' in 2 row(s). To keep them apart, give --exact-labels."),
        ("two_labels.csv", "'account,urgent' is read as one class. If it is several, give --label-sep ,"),
        ("accept_reject.jsonl", "skipped 9 row(s) whose 'answer' is 'reject' or 'ignore'"),
    ],
)
def test_warnings(nbsvm, name, warning):
    assert warning in fit(nbsvm, name)[1]


def test_rejected_labels_are_not_learnt():
    assert labels("accept_reject.jsonl") == [(topic,) for topic in TOPICS] * 3


def test_prose_with_commas_gets_an_answer_a_line(nbsvm, model):
    expected = nbsvm("classify", model, "comma_text.txt", "--format", "lines")
    assert len(expected.split()) == 4
    assert nbsvm("classify", model, "comma_text.txt") == expected
    assert nbsvm("classify", model, input=Path("comma_text.txt").read_text()) == expected


def test_dates_are_not_classified(nbsvm, model):
    assert "the text seems to be in column 1" in nbsvm.fails("classify", model, "text_date.tsv")
    assert nbsvm("classify", model, "text_date.tsv", "--text", 1).split()[:2] == ["account", "billing"]
    assert nbsvm("classify", model, input=Path("text_date.tsv").read_text()).split()[:2] == ["account", "billing"]


def test_a_model_remembers_numbered_columns_where_they_fit(nbsvm):
    numbers = ("--label", 2, "--text", 4)
    fit(nbsvm, "source_first.tsv", *numbers)
    for command in (["evaluate", "--json"], ["classify", "--scores"]):
        expected = nbsvm(*command, "model", "source_first.tsv", *numbers)
        assert nbsvm(*command, "model", "source_first.tsv") == expected
        assert nbsvm(*command, "model", input=Path("source_first.tsv").read_text()) == expected
    bare = nbsvm("classify", "model", "--scores", input="refund the charge\n")
    assert nbsvm("classify", "model", "--scores", input="0\trefund the charge\n") == bare
    assert nbsvm("classify", "model", "--scores", input="id,text\n7,refund the charge\n") == bare


@pytest.mark.parametrize("name", ["sections.tsv", "postcodes.tsv"])
def test_numeric_codes_come_back_as_they_were_spelt(nbsvm, name):
    nbsvm("vectorize", name, "--save-vocab", "vocab", "-o", "rows.svm")
    nbsvm("train", "-q", "rows.svm", "model")
    given = [line.split("\t")[0] for line in Path(name).read_text().splitlines()]
    assert nbsvm("predict", "rows.svm", "model", "--names", "vocab").split() == given
