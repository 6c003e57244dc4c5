"""Labelled text as people save it reads like the clean file, or is refused with the cause."""

import csv
import gzip
import io
import json
import re
from pathlib import Path

import pytest

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput

# Model-written.
ROWS = [
    ("billing", "I was charged twice, please refund me"),
    ("bug", 'The app crashes when I tap "Save"'),
    ("billing", "Où est ma facture? 請求書"),
    ("bug", "Login fails; error 500"),
    ("feature", "Please add a dark mode"),
    ("feature", "Export to PDF would be great"),
    ("billing", "Update my credit card"),
    ("bug", ""),
]
HEADER = ("label", "text")


def table(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def tabbed(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def json_lines(rows, keys=HEADER):
    return "".join(json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False) + "\n" for row in rows)


FILES = {
    "plain.tsv": tabbed(ROWS),
    "title.tsv": tabbed([("Tickets", ""), *ROWS]),
    "header.tsv": tabbed([HEADER, *ROWS]),
    "text first.tsv": tabbed(row[::-1] for row in [HEADER, *ROWS]),
    "spreadsheet.tsv": table([HEADER, *ROWS], "\t"),
    "all quoted.tsv": table(ROWS, "\t", quoting=csv.QUOTE_ALL),
    "last tab dropped.tsv": tabbed(ROWS).replace("\t\n", "\n"),
    "joined.tsv": tabbed([*ROWS[:2], HEADER, *ROWS[2:]]),
    "comma.csv": table([HEADER, *ROWS]),
    "semicolon.csv": table([HEADER, *ROWS], ";"),
    "tab.csv": table([HEADER, *ROWS], "\t"),
    "all quoted.csv": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "padded names.csv": table([(" Label ", "TEXT "), *ROWS]),
    "padded labels.csv": table([HEADER, *((f" {label} ", text) for label, text in ROWS)]),
    "more columns.csv": table([("", "text", "when", "label"), *(("7", text, "May", label) for label, text in ROWS)]),
    "title.csv": table([("Tickets, May", ""), ("", ""), HEADER, *ROWS]),
    "separator line.csv": "sep=;\n" + table([HEADER, *ROWS], ";"),
    "empty rows.csv": table([HEADER, *ROWS[:3], (), ("", ""), *ROWS[3:], ("", "")]),
    "last separator.csv": table((*row, "") for row in [HEADER, *ROWS]),
    "joined.csv": table([HEADER, *ROWS[:3]]) + "\ufeff" + table([HEADER, *ROWS[3:]]),
    "plain.jsonl": json_lines(ROWS),
    "other case.jsonl": json_lines(ROWS, ("Label", "TEXT")),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for label, text in ROWS),
    "label last.txt": "".join(f"{text} __label__{label}\n" for label, text in ROWS),
}
SAVED = {
    "as it is": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text[:-1].encode(),
    "blank lines": lambda text: f"\n{text}\n \n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def batches(name, content, purpose="learn", known=(), chunk_bytes=1 << 19, **options):
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(TextInput([name], TextOptions(**options), 1, purpose, frozenset(known), chunk_bytes).batches())


def read(*args, **options):
    """Return (labels joined by +, words joined by spaces) for each row."""
    rows = [row for batch in batches(*args, **options) for row in zip(batch.labels, batch.texts, strict=True)]
    return [(labels and "+".join(labels), " ".join(text.split())) for labels, text in rows]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(work):
    pass


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_reads_like_the_clean_file_with_or_without_an_extension(capsys, name, saved):
    content = SAVED[saved](FILES[name])
    assert read(name, content) == read("piped", content) == read(name, content, chunk_bytes=5) == ROWS
    warnings = capsys.readouterr().err
    assert (
        warnings.count("skipped 1 row(s)") == warnings.count("\n") == (3 if name.startswith(("title", "join")) else 0)
    )


@pytest.mark.parametrize("name", FILES)
def test_an_answer_never_reads_the_label_or_the_header_as_text(name):
    texts = [text for _, text in read(name, FILES[name], "answer", known=dict(ROWS))]
    assert list(filter(None, texts)) == [text for _, text in ROWS if text]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gb18030"])
def test_another_encoding_is_read_when_named_and_else_refused(encoding):
    content = FILES["comma.csv"].encode(encoding)
    assert read("a.csv", content, encoding=encoding, chunk_bytes=3) == ROWS
    with pytest.raises(InputError, match="--encoding"):
        read("a.csv", content)


@pytest.mark.parametrize("chunk_bytes", [1, 10, 1000])
@pytest.mark.parametrize("tail", [b"b\t\xff\nc\tx\n", b"b\t\xe6\x98"])
def test_undecodable_bytes_are_blamed_on_their_line(chunk_bytes, tail):
    with pytest.raises(InputError, match=":4: the text is not valid UTF-8"):
        read("a.tsv", "a\t映画\n".encode() * 3 + tail, chunk_bytes=chunk_bytes)


@pytest.mark.parametrize("character", "\0\v\f\r\x1a\x1c\x1d\x1e\x85\u2028\u2029\ufeff")
def test_control_characters_never_shift_rows(character):
    rows = [(label, f"one{character}two{character}three") for label in "aba"]
    expected = [(label, " ".join(text.split())) for label, text in rows]
    assert read("a.tsv", tabbed(rows)) == expected
    assert read("a.csv", "label,text\n" + "".join(f"{label},{text}\n" for label, text in rows)) == expected
    assert read("a.csv", table([HEADER, *rows], quoting=csv.QUOTE_ALL)) == expected
    assert read("a.jsonl", json_lines(rows)) == expected
    assert read("a.txt", "".join(f"__label__{label} {text}\n" for label, text in rows)) == expected
    assert read("a.txt", "".join(f"{text}\n" for _, text in rows), "answer") == [(None, text) for _, text in expected]


@pytest.mark.parametrize("chunk_bytes", [1, 9, 1000])
@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t")])
def test_quoted_line_breaks_stay_in_their_row_and_count_in_line_numbers(name, delimiter, chunk_bytes):
    content = table([HEADER, ("a", "one\n\ntwo"), ("b", "three")] + [("a", "x\ny")] * 150, delimiter)
    found = batches(name, content, chunk_bytes=chunk_bytes)
    assert [line for batch in found for line in batch.lines] == [2, 5, *range(6, 306, 2)]
    assert [text for batch in found for text in batch.texts] == ["one\n\ntwo", "three"] + ["x\ny"] * 150


@pytest.mark.parametrize(
    "texts", [['"Great start', 'poor end"', "plain"], ['"Quoted" first', 'say "hi"', '"open'], ['"whole"', "x", "y"]]
)
def test_quotation_marks_in_plain_tsv_are_text(texts):
    rows = list(zip("aba", texts, strict=True))
    assert read("a.tsv", tabbed(rows)) == rows


def test_a_spreadsheets_first_quoted_cell_may_come_after_the_sample():
    rows = [("a", "plain words")] * 300 + [("b", 'say "hi"')]
    assert read("a.tsv", table(rows, "\t")) == rows
    assert read("a.tsv", table((row[::-1] for row in [HEADER, *rows]), "\t")) == rows


def test_a_document_that_reads_text_is_no_header():
    rows = [("a", "one"), ("b", "text"), ("a", "two")]
    assert read("a.tsv", tabbed(rows)) == rows
    assert read("a.txt", "text\nmore\n", "answer") == [(None, "text"), (None, "more")]


def test_columns_by_name_and_by_number():
    content = "Ticket,Title,Body,Team\n7,one,two,a\n8,three,,b\n"
    for text, label, identity in ((("title", "BODY"), "team", "ticket"), (("2", "3"), "4", "1")):
        assert read("a.csv", content, text=text, label=label) == [("a", "one two"), ("b", "three")]
        assert batches("a.csv", content, text=text, label=label, id=identity)[0].ids == ["7", "8"]
    assert read("a.csv", table(ROWS), header=False) == ROWS
    assert read("a.tsv", tabbed(row[::-1] for row in ROWS), text=("1",), label="2") == ROWS


def test_several_labels():
    expected = [("a+b", "one"), ((), "two")]
    assert read("a.tsv", "a, b,a\tone\n\ttwo\n", label_sep=",") == expected
    assert read("a.jsonl", json_lines([(["a", "b"], "one"), ([], "two")])) == expected
    assert read("a.txt", "__label__a __label__b one\n") == expected[:1]


def test_json_values_that_are_not_text():
    rows = [(1, 2.50), (True, None), ("a", ["x", "y"])]
    assert read("a.jsonl", json_lines(rows)) == [("1", "2.5"), ("true", ""), ("a", "x y")]


def test_an_answer_keeps_empty_rows():
    assert read("a.txt", "one\n\ntwo\n\n", "answer") == [(None, "one"), (None, ""), (None, "two"), (None, "")]
    assert [text for _, text in read("a.csv", "id,text\n1,one\n\n3,two\n", "answer")] == ["one", "", "two"]
    assert read("a.txt", "", "answer") == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Team,Body\na,x\n", ":1: no column 'text'. The columns are: 'Team', 'Body'"),
        ("a.tsv", "sentiment\treview\npos\tx\n", ":1: no column 'text'. The columns are: 'sentiment', 'review'"),
        ("a.tsv", tabbed([("queue", "body"), *ROWS[:7], *ROWS[:7]]), ":1: no column 'text'"),
        ("a.tsv", "ラベル\t本文\n" + "1\t良い\n0\t悪い\n" * 2, ":1: no column 'text'"),
        ("a.csv", "team,text\na,x\n", ":1: no column 'label'"),
        ("a.csv", "label,text,text\na,x,y\n", ":1: more than one column 'text'"),
        ("a.csv", table(ROWS), ":1: .* --no-header"),
        ("a.csv", "label,text\na,x\nb,y, z\n", ":3: the row has 3 cells, not 2"),
        ("a.csv", 'label,text\na,x\nb,"y\na,z\n', ":3: the row's quotation marks do not pair up"),
        ("a.csv", "label,text\na,x\n,y\n", ":3: the row has no label"),
        ("a.csv", "label,text\n", ": no rows"),
        ("a.csv", 'label,text\ra,x\rb,"y\nz"\r', ":1: rows end in CR"),
        ("a.tsv", "a\tx\rb\ty\ra\tz\r\n", ":1: rows end in CR"),
        ("a.tsv", "a\tfirst line\nsecond line\nb\tx\n", ":2: no .* before the text in 'second line'"),
        ("a.tsv", tabbed(row[::-1] for row in ROWS), ":1: the labels seem to be in column 2"),
        ("a.tsv", tabbed((str(id), *row) for id, row in enumerate(ROWS)), ":1: the labels seem to be in column 2"),
        ("a.txt", "\njust text\n", ":2: no labels"),
        ("a.txt", "__label__a x\ny\n", ":2: the row has no label"),
        ("a.jsonl", '{"label": "a", "text": "x"}\n{"label": "a", "te\n', ":2: cannot read"),
        ("a.jsonl", '{"label": null, "text": "x"}\n', ":1: the row has no label"),
        ("a.jsonl", '{"label": "a", "body": "x"}\n', ":1: no column 'text'. The columns are: 'label', 'body'"),
        ("a.jsonl", '{"label": "a", "text": {"en": "x"}}\n', ":1: in 'text', the value is nested.* 'en'"),
        ("a.jsonl", "[" * 10_000, ":1: .* nested too deeply"),
        ("piped", json.dumps([{"label": "a", "text": "x"}], indent=1)[:-1], ":6: cannot read the JSON array"),
        ("a.xlsx", "PK", ": cannot read it as a workbook"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_line_and_the_cause(name, content, message):
    with pytest.raises(InputError, match=f"^{re.escape(name)}{message}"):
        read(name, content)


@pytest.mark.parametrize("order", [1, -1])
def test_a_json_row_without_a_label_is_not_given_0_among_labelled_rows(order):
    with pytest.raises(InputError, match=r"no (column 'label'|label)"):
        read("a.jsonl", "".join(['{"label": 1, "text": "x"}\n', '{"text": "y"}\n'][::order]), "convert")


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (table(ROWS, ";"), "--format csv --no-header"),
        (tabbed([("Queue", "What did they write?"), *ROWS]), ":1: 'Queue' is read as the label of one row"),
        (tabbed((*row, "checked") for row in ROWS), "all columns after the first"),
    ],
    ids=["csv", "header", "columns"],
)
def test_a_doubtful_table_without_a_header_gets_a_warning(capsys, content, warning):
    read("piped", content, "convert")
    assert warning in capsys.readouterr().err


@pytest.mark.parametrize(
    "content", [table([("team", "text"), *ROWS]), json_lines(ROWS, ("team", "text"))], ids=["csv", "json"]
)
def test_labels_under_another_name_do_not_become_0_without_a_word(capsys, content):
    read("piped", content, "convert", known=dict(ROWS))
    assert "If 'team' holds labels, give --label" in capsys.readouterr().err
    read("piped", content, "convert", known=["a", "b"])
    read("piped", content, "answer", known=dict(ROWS))
    assert capsys.readouterr().err == ""


def test_a_folder_per_class(work, capsys):
    for number, (label, text) in enumerate(ROWS):
        (work / "all" / label).mkdir(parents=True, exist_ok=True)
        (work / "all" / label / f"{number}.txt").write_text(text.replace(" ", "\r\n", 1), "utf-8-sig")
    for litter in ("README", "bug/.DS_Store", "bug/Thumbs.db"):
        (work / "all" / litter).write_bytes(b"\xff")
    assert read("all", None) == read("all/", None, chunk_bytes=20) == sorted(ROWS, key=lambda row: row[0])
    assert "left out 1 file(s) that are in no class's folder, as 'README'" in capsys.readouterr().err
    assert batches("all/feature", None, "answer")[0].ids == ["4.txt", "5.txt"]
    with pytest.raises(InputError, match="no subfolders"):
        read("all/feature", None)
    (work / "all/bug/9.txt").write_bytes(b"x\n\xff")
    with pytest.raises(InputError, match=r"all/bug/9\.txt:2: "):
        read("all", None)
