import csv
import resource
from collections import Counter
from pathlib import Path

import pytest


def lines(name):
    return Path(name).read_text().splitlines()


def test_svmlight_is_split_by_class_and_no_row_is_lost(nbsvm, work):
    rows = [f"{int(number < 20)} {number + 1}:0.50 # row {number}" for number in range(100)]
    (work / "data").write_text("# made for a test\n" + "\n".join(rows))
    nbsvm("split", "data", "train", "test", "--test-size", 0.25)
    assert sorted(lines("train") + lines("test")) == sorted(rows)
    assert Counter(row[0] for row in lines("test")) == {"1": 5, "0": 20}
    assert lines("train") != [row for row in rows if row in lines("train")]


def test_the_seed_decides_the_split(nbsvm, tickets):
    parts = []
    for seed in (1, 1, 2):
        nbsvm("split", tickets, "train", "test", "--seed", seed)
        parts.append(lines("test"))
    assert parts[0] == parts[1] != parts[2]


def test_csv_rows_stay_whole_and_both_parts_get_the_header(nbsvm):
    rows = [[str(number), f'line one, "{number}"\n\nline two', "ab"[number % 2]] for number in range(10)]
    with open("all.csv", "w", newline="") as file:
        csv.writer(file).writerows([["A title"], ["id", "text", "label"], *rows[:5], [], *rows[5:]])
    nbsvm("split", "all.csv", "train.csv", "test.csv")
    train, test = (list(csv.reader(Path(name).read_text().splitlines(True))) for name in ("train.csv", "test.csv"))
    assert train[0] == test[0] == ["id", "text", "label"]
    assert sorted(train[1:] + test[1:]) == rows
    assert sorted(row[2] for row in test[1:]) == ["a", "b"]


@pytest.mark.parametrize("pattern", ["{}\tcafé {}", "__label__{} café {}", '{{"label": "{}", "text": "café {}"}}'])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_text_rows_are_copied_in_their_encoding(nbsvm, work, pattern, encoding):
    rows = [pattern.format(number % 2, number) for number in range(10)]
    (work / "all").write_text("\n".join(rows), encoding)
    nbsvm("split", "all", "train", "test", "--encoding", encoding)
    assert sorted("".join((work / name).read_text(encoding) for name in ("train", "test")).splitlines()) == sorted(rows)


def test_a_byte_order_mark_goes_to_both_parts(nbsvm, work):
    nbsvm("split", "-", "train", "test", "--split-repeats", input="\ufefflabel,text\r\na,é\r\na,é\r\n".encode())
    assert (work / "train").read_bytes() == (work / "test").read_bytes() == "\ufefflabel,text\r\na,é\r\n".encode()


def test_neither_part_is_replaced_if_the_other_cannot_be_written(nbsvm, work, monkeypatch):
    (work / "train").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # or an import would leave a cut .pyc
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        result = nbsvm.run("split", "-", "train", "test", "--test-size", 0.9, "--split-repeats", input="1 1:1\n" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "test: cannot write it" in result.stderr
    assert {path.name: path.read_text() for path in work.iterdir()} == {"train": "old"}


def test_a_folder_becomes_tsv(nbsvm, work):
    for label in "ab":
        (work / "all" / label).mkdir(parents=True)
        for number in range(2):
            (work / "all" / label / f"{number}.txt").write_text(f"one\n{number}\n")
    nbsvm("split", "all", "train", "test", "--test-size", 0.5)
    assert sorted(lines("train") + lines("test")) == ["a\tone 0", "a\tone 1", "b\tone 0", "b\tone 1"]


def test_one_row_cannot_be_split(nbsvm):
    assert "one row" in nbsvm.fails("split", "-", "train", "test", input="1 1:1\n")


@pytest.mark.parametrize("pattern", ["{} 1:1 {}:{}", "{}\tThe text {}{}"])
def test_repeated_rows_stay_on_one_side_and_are_counted(nbsvm, work, pattern):
    spellings = ("2", "2.0", "2e0") if ":" in pattern else (" a b", " A  B", " a B")
    rows = [pattern.format(number % 2, number + 2, spelling) for number in range(20) for spelling in spellings]
    (work / "all").write_text("\n".join(rows))

    def sides():
        return [{rows.index(row) // 3 for row in lines(name)} for name in ("train", "test")]

    assert "40 of 60 rows repeat" in nbsvm.run("split", "all", "train", "test").stderr
    assert list(map(len, sides())) == [16, 4]
    assert nbsvm.run("split", "all", "train", "test", "--split-repeats").stderr == ""
    assert set.intersection(*sides())


def test_rows_that_differ_in_a_value_are_no_repeats(nbsvm):
    assert nbsvm.run("split", "-", "train", "test", input="1 1:1 2:2\n1 1:2 2:1\n1 1:1\n").stderr == ""


def test_a_file_of_one_repeated_row_cannot_be_split(nbsvm):
    assert "--split-repeats" in nbsvm.fails("split", "-", "train", "test", input="1 1:1\n" * 9)


def test_a_customer_stays_on_one_side_and_an_empty_cell_is_no_customer(nbsvm, work):
    rows = [f"{'ab'[number % 2]},text {number},{number % 7 if number < 35 else ''}" for number in range(50)]
    (work / "all.csv").write_text("\n".join(["label,text,customer", *rows]))
    nbsvm("split", "all.csv", "train.csv", "test.csv", "--group", "customer", "--test-size", 0.5)
    train, test = ({row.split(",")[2] for row in lines(name)[1:]} for name in ("train.csv", "test.csv"))
    assert train & test == {""}
    assert "--group" in nbsvm.fails("split", "-", "train", "test", "--group", 1, input="1 1:1\n0 2:1\n")


def test_each_row_is_in_one_fold(nbsvm, tickets):
    tested = []
    for fold in (1, 2, 3, 4):
        nbsvm("split", tickets, "train", "test", "--folds", 4, "--fold", fold)
        assert sorted(lines("train") + lines("test")) == sorted(lines(tickets))
        assert Counter(row.split()[0] for row in lines("test")) == {"billing": 2, "bug": 2, "feature": 2}
        tested += lines("test")
    assert sorted(tested) == sorted(lines(tickets))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(
            (options, "from 1 to K")
            for options in ("--folds 3", "--fold 1", "--folds 3 --fold 0", "--folds 3 --fold 4")
        ),
        ("--folds 3 --fold 1 --test-size 0.5", "not both"),
        ("--folds 30 --fold 1", "24 rows"),
    ],
)
def test_a_fold_that_does_not_exist_is_refused(nbsvm, tickets, options, cause):
    assert cause in nbsvm.fails("split", tickets, "train", "test", *options.split())
