import uuid
from collections import Counter

import pytest

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.text.labels import Classes, training_classes, warn_of_unknown_labels


def learn(labels, **options):
    rows = Counter(label if isinstance(label, tuple) else (label,) for label in labels)
    return training_classes("a.csv", rows, TextOptions(**options))[0]


@pytest.mark.parametrize("label_sep", [None, ","])
@pytest.mark.parametrize(
    "spell",
    [
        str,
        "{}@example.com".format,
        lambda number: str(uuid.UUID(int=number)),
        lambda number: f"my {'very ' * number}own text",
    ],
)
def test_ids_and_texts_are_refused(spell, label_sep):
    with pytest.raises(InputError, match="look like ids or text"):
        learn(map(spell, range(1, 41)), label_sep=label_sep)


@pytest.mark.parametrize(
    ("name", "label"), [("faq_{}", None), ("E{}.9", None), ("{}", "1"), ("how to do {}", "intent")]
)
def test_one_example_a_class_is_taken_under_codes_or_a_named_column(capsys, name, label):
    assert len(learn(map(name.format, range(40)), label=label)) == 40
    assert "40 of the 40 classes have a single row" in capsys.readouterr().err


def test_many_classes_are_no_ids(capsys):
    assert len(learn([f"C-{number % 5000}" for number in range(50_000)])) == 5000
    assert len(learn([(f"subject {number}", f"subject {number // 2 + 1000}") for number in range(1000)])) == 1500
    assert "1,000 of the 1,500 classes have a single row" in capsys.readouterr().err


def test_one_example_for_each_named_class_is_allowed_with_a_warning(capsys):
    assert len(learn("abcdefghijklmnopqrstuvwxyz")) == 26
    assert "26 of the 26 classes have a single row" in capsys.readouterr().err


@pytest.mark.parametrize("separator", [",", ";", "|", "/", "+", "_", " ", "、"])
def test_labels_joined_by_any_character_are_pointed_out(capsys, separator):
    learn(["bug", "billing", f"bug{separator}billing"])
    assert f"'bug{separator}billing' is read as one class" in capsys.readouterr().err


@pytest.mark.parametrize(
    "labels",
    [
        ["good", "very good", "bad"],
        ["card", "card_lost", "card_fee"],
        ["Food, drink", "Cars"],
        ["1", "2", "1.2"],
        ["c", "c++"],
    ],
)
def test_names_that_merely_hold_such_a_character_are_not(capsys, labels):
    learn(labels)
    assert capsys.readouterr().err == ""


def test_only_a_plus_and_a_point_zero_spell_the_same_number():
    assert learn(["1", "+1", "1.0", "01", "1.00", "1e0", "-1.0", "-1"]).names == ["-1", "01", "1", "1.00", "1e0"]
    assert learn(["1", "+1", "IT", "it"], exact_labels=True).names == ["+1", "1", "IT", "it"]


def test_a_version_1_list_keeps_its_matching_and_numbers():
    old, new = Classes(["011", "20"], "version 1"), Classes.from_stored(Classes(["011", "20"]).to_stored())
    assert (old.position("11"), old.position("20.00"), old.name_of(11)) == (0, 1, "11")
    assert (new.position("11"), new.position("20.00"), new.name_of(11)) == (None, None, "011")


def test_a_test_file_of_mostly_unknown_labels_is_pointed_out(capsys):
    warn_of_unknown_labels("a.csv", 5, {"x": 5}, Classes(["a"]))
    assert capsys.readouterr().err == ""
    warn_of_unknown_labels("a.csv", 0, {"x": 5}, Classes(["a"]))
    assert "knows none of the labels given. The file has 'x'; the model has 'a'" in capsys.readouterr().err
