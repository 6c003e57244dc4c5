"""Workbooks, Parquet, JSON and the layouts of labels, read by the one reader."""

import csv
import datetime
import gzip
import json
import zipfile
from pathlib import Path

import pytest

from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents import workbook_limits
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput


@pytest.fixture(autouse=True)
def _in_an_empty_folder(work):
    pass


def read(name, content=None, field=None, chunk_bytes=1 << 19, **options):
    """Return (labels joined by +, text) for each row, or one field of them all."""
    if content is not None:
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    batches = list(TextInput([name], TextOptions(**options), purpose="learn", chunk_bytes=chunk_bytes).batches())
    if field:
        return [value for batch in batches for value in getattr(batch, field)]
    return [
        ("+".join(labels), text) for batch in batches for labels, text in zip(batch.labels, batch.texts, strict=True)
    ]


def test_the_same_rows_in_any_format_give_the_same_model(nbsvm, root, sheet, parquet, json_lines):
    import pyarrow

    with open(root / "data" / "tickets.csv") as file:
        rows = [{"label": len(row["label"]), "text": row["text"]} for row in csv.DictReader(file)]
    rows[0]["label"] = 3
    Path("a.tsv").write_text("".join(f"{row['label']}\t{row['text']}\n" for row in rows))
    with open("a.csv", "w") as file:
        csv.writer(file).writerows([["label", "text"], *(row.values() for row in rows)])
    sheet("a.xlsx", [["label", "text"], *(list(row.values()) for row in rows)])
    parquet.write_table(pyarrow.Table.from_pylist([row | {"label": float(row["label"])} for row in rows]), "a.parquet")
    Path("a.json").write_text(json.dumps(rows, indent=2))
    models = set()
    for name in ("a.tsv", "a.csv", "a.xlsx", "a.parquet", json_lines("a.jsonl", rows), "a.json"):
        nbsvm("fit", name, "--ngrams", 1, "-o", "named")
        nbsvm("fit", "--ngrams", 1, "-o", "piped", input=gzip.compress(Path(name).read_bytes()))
        models |= {Path("named").read_bytes(), Path("piped").read_bytes()}
        assert read(name, chunk_bytes=100) == read("a.tsv")
    assert len(models) == 1


def test_a_cell_reads_as_its_user_sees_it(sheet):
    values = [3, 2.5, 0.1 + 0.2, True, datetime.date(2026, 3, 1), datetime.datetime(2026, 3, 1, 9, 30), "007"]
    sheet("a.xlsx", [["Tickets in May"], [], ["", "Text", "Label"], *(["", 12, value] for value in values)])
    expected = ["3", "2.5", "0.3", "TRUE", "2026-03-01", "2026-03-01 09:30:00", "007"]
    assert read("a.xlsx") == [(label, "12") for label in expected]
    assert read("a.xlsx", field="lines", chunk_bytes=10) == list(range(4, 11))


FORMATTED = [
    (0.15, "0%", "15%"),
    (0.125, "0%", "13%"),
    (0.07, "0.00%", "7.00%"),
    (123, "00000", "00123"),
    (1.1, "0.00", "1.10"),
    (2.5, "0.0##", "2.5"),
    (-1200.5, '"$"#,##0.00', "-$1,200.50"),
    (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
    (4, "0 [$€-407]", "4 €"),
    (5, '0" %"', "5 %"),
    (1500, "0.00E+00", "1500"),
    (3, "General", "3"),
    (-5, '[>=1000]#,##0,"K";0', "-5"),
    (1.25, "[h]:mm:ss", "30:00:00"),
    ("00123", "0%", "00123"),
]


def test_a_number_reads_in_its_format_and_is_written_back_with_it(nbsvm, model, sheet, cells_of):
    import xlsxwriter

    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet("Cover")
        page = book.add_worksheet()
        page.write_row(1, 1, ["label", "text", "share"])
        for row, (value, code, _) in enumerate(FORMATTED, 2):
            page.write(row, 1, value, book.add_format({"num_format": code}))
            page.write(row, 2, "refund")
            page.write(row, 3, 0.125, book.add_format({"num_format": 9}))
    expected = [(text, "refund") for _, _, text in FORMATTED]
    assert read("a.xlsx") == expected
    assert read("a.xlsx", field="weights", weight="share") == [0.125] * len(FORMATTED)
    nbsvm("classify", model, "a.xlsx", "--append", "-o", "b.xlsx")
    assert read("b.xlsx") == expected
    assert [row[0] for row in cells_of("b.xlsx")[1:5]] == [0.15, 0.125, 0.07, 123]
    lines = nbsvm("classify", model, "a.xlsx", "--append", "--output-format", "jsonl").splitlines()
    labels = [repr(json.loads(line)["label"]) for line in lines]
    assert labels[1:4] + labels[7:8] == ["0.125", "0.07", "'00123'", "-1200"]


def test_the_first_sheet_that_fits_is_read_and_the_others_are_named(sheet, capsys):
    sheet("a.xlsx", [["A cover"]], May=[["label", "text"], ["a", "one"]], June=[["label", "text"], ["b", "two"]])
    assert read("a.xlsx") == [("a", "one")]
    assert "only the sheet 'May' is read. --sheet takes 'Tickets', 'June'" in capsys.readouterr().err
    assert read("a.xlsx", sheet="june") == read("a.xlsx", sheet="3") == [("b", "two")]
    with pytest.raises(InputError, match=r"no sheet 'July'. The sheets are: 'Tickets', 'May', 'June'"):
        read("a.xlsx", sheet="July")
    with pytest.raises(InputError, match=r"no column 'body'.* --sheet chooses among 'Tickets', 'May', 'June'"):
        read("a.xlsx", text=("body",))
    with pytest.raises(InputError, match="--sheet needs a workbook"):
        read("a.tsv", "a\tone\n", sheet="May")


def test_a_row_of_totals_is_no_document(sheet, capsys):
    rows = [["id", "text", "label"], [1, "one", 4], [2, "", "total"], ["Total", "", 4]]
    assert read(sheet("a.xlsx", rows)) == [("4", "one"), ("total", "")]
    assert "skipped 1 row(s) of totals" in capsys.readouterr().err


def opendocument(rows_repeated):
    pytest.importorskip("python_calamine")
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="3"/>'
    empty = '<table:table-cell table:number-columns-repeated="1000"/>'
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    rows = row(1, text("label") + text("text")) + row(rows_repeated, number + text("one") + empty) + row(10**6, empty)
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="A">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    return "a.ods"


def test_an_opendocument_sheet_within_the_limit_and_past_it():
    assert read(opendocument(2)) == [("3", "one")] * 2
    with pytest.raises(InputError, match="30,000,001 rows x 2 columns, which is over the limit"):
        read(opendocument(30_000_000))


def test_a_workbook_past_a_limit_is_refused(sheet, monkeypatch):
    import xlsxwriter

    with xlsxwriter.Workbook("stray.xlsx") as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["label", "text"])
        page.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="1,048,576 rows x 16,384 columns, which is over the limit"):
        read("stray.xlsx")
    monkeypatch.setattr(workbook_limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over the limit"):
        read(sheet("a.xlsx", [["label", "text"], ["a", "one"]]))


def test_a_text_that_is_stored_once_counts_for_each_cell_that_holds_it(sheet, monkeypatch):
    monkeypatch.setattr(workbook_limits, "MAX_UNPACKED_BYTES", 200_000)
    header, row = ["label", "text"], ["a", "word " * 2000]
    assert len(read(sheet("a.xlsx", [header, *[row] * 15]))) == 15
    assert len(read(opendocument(1000))) == 1000
    for name in (sheet("a.xlsx", [header, *[row] * 25]), opendocument(100_000)):
        with pytest.raises(InputError, match="unpacks to over the limit"):
            read(name)


def test_a_bracketed_label_of_the_model_is_no_list():
    Path("a.tsv").write_text("[0, 10]\tone\n[1, 2]\ttwo\n")
    [batch] = TextInput(["a.tsv"], purpose="learn", known=["[0, 10]"]).batches()
    assert batch.labels == [("[0, 10]",), ("1", "2")]


def test_a_fasttext_label_that_takes_in_its_whole_text_is_refused():
    assert read("a.txt", "__label__東京\u3000都 晴れ\n__label__雨\n") == [("東京 都", "晴れ"), ("雨", "")]
    with pytest.raises(InputError, match=r"a\.txt:2: the line has no text"):
        read("a.txt", "__label__a one\n__label__b\u3000晴れです\n")


def test_a_tab_after_the_first_word_makes_no_column_of_labels():
    rows = [("ab"[row % 2], f"{'@user' if row % 3 else f'word{row}'}\tand the rest") for row in range(30)]
    assert read("a.tsv", "".join(f"{label}\t{text}\n" for label, text in rows)) == rows


def test_parquet_is_read_by_its_needed_columns_with_lists_and_structs(parquet, monkeypatch):
    import pyarrow

    rows = [{"doc": {"text": "one"}, "tags": ["a", "b"], "image": b"\xff"}, {"doc": None, "tags": [], "image": b""}]
    parquet.write_table(pyarrow.Table.from_pylist(rows), "a.parquet")
    asked, iter_batches = set(), parquet.ParquetFile.iter_batches

    def spy(file, *args, columns, **options):
        asked.update(columns)
        return iter_batches(file, *args, columns=columns, **options)

    monkeypatch.setattr(parquet.ParquetFile, "iter_batches", spy)
    assert read("a.parquet", text=("doc.text",), label="tags") == [("a+b", "one"), ("", "")]
    assert asked == {"doc", "tags"}
    with pytest.raises(InputError, match=r"no column 'text'. The columns are: 'doc', 'tags', 'image'"):
        read("a.parquet")
    with pytest.raises(InputError, match="cannot read it as Parquet"):
        read("cut.parquet", Path("a.parquet").read_bytes()[:-20])


def test_nested_keys(json_lines):
    row = {
        "doc": {"Text": "one", "parts": [{"t": "x"}, {"t": "y"}]},
        "a.b": "flat",
        "a": {"b": "nested"},
        "label": 1.10,
    }
    json_lines("a.jsonl", [row])
    assert read("a.jsonl", text=("doc.text", "doc.parts.t", "doc.parts.1.t", "a.b")) == [("1.1", "one x y y flat")]
    with pytest.raises(InputError, match=r":1: the row has no 'doc.body'"):
        read("a.jsonl", text=("doc.body",))


def test_json_that_only_a_lenient_parser_takes_reads_like_the_rest():
    content = '{"label": 1.10, "text": "a"}\n{"label": 1.10, "text": "b\\ud800\tc", "x": NaN}\n'
    content += '{}\n{"LABEL": 2, "text": "d"}\n'
    assert read("a.jsonl", content) == [("1.10", "a"), ("1.10", "b\ud800\tc"), ("2", "d")]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["['a' 'b']", "[]", "[urgent]", "('a',)", "{'b'}", "(1)"], ["a+b", "", "[urgent]", "a", "b", "(1)"]),
        (["[3, 17]", "[0]", "[0, 1]", '["caf\\u00e9"]'], ["3+17", "0", "0+1", "café"]),
        (["[0 1 0]", "[1.0, 0.0, 0.7]", "[False, False, False]"], ["1", "0+2", ""]),
        (["[0, 1]", "[1, 0]"], ["1", "0"]),
        (['{"a": 0.5, "b": 0.49}', "{'a': False, 'b': True}"], ["a", "b"]),
    ],
)
def test_lists_and_objects_in_a_cell(cells, expected):
    with open("a.csv", "w") as file:
        csv.writer(file).writerows([("label", "text"), *((cell, "x") for cell in cells)])
    assert [labels for labels, _ in read("a.csv")] == expected


def test_a_column_for_each_label_holds_only_yes_or_no():
    assert read("a.csv", "text,a,b\none,x,\ntwo,no,TRUE\n", label="a,b") == [("a", "one"), ("b", "two")]
    with pytest.raises(InputError, match=":3: 'billing' does not say whether a label applies"):
        read("a.csv", "text,a,b\none,1,0\ntwo,billing,0\n", label="a,b")


def test_weights_and_groups():
    content = "text,label,w,thread\none,a,2, t1\ntwo,b,0.5,\n"
    assert read("a.csv", content, "weights", weight="w") == [2, 0.5]
    assert read("a.csv", content, "groups", group="4") == ["t1", ""]
    for weight in ("-1", "nan", "inf", "", "1_0", "heavy"):
        with pytest.raises(InputError, match=r":2: the weight .* is not a number of 0 or more"):
            read("a.csv", f"text,label,w\none,a,{weight}\n", weight="w")
    with pytest.raises(InputError, match="--group needs a table or JSON"):
        read("a.txt", "__label__a one\n", group="thread")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "label,text\n,first\na,one\n ,third\n"),
        ("a.jsonl", '{"text": "first"}\n{"text": "one", "label": "a"}\n{"text": "third", "label": null}\n'),
        ("a.txt", "__label__a one\nsecond\nthird\n"),
    ],
)
def test_unlabelled_rows_are_skipped_on_request_and_counted(capsys, name, content):
    with pytest.raises(InputError, match=r"no label.*--skip-unlabelled"):
        read(name, content, skip_bad=True)
    assert [(label, text.strip()) for label, text in read(name, skip_unlabelled=True)] == [("a", "one")]
    assert capsys.readouterr().err == f"Warning: {name}: skipped 2 row(s) without a label.\n"


@pytest.mark.parametrize("chunk_bytes", [7, 1000])
@pytest.mark.parametrize(
    ("name", "head", "good", "bad"),
    [
        ("a.csv", b"label,text,note\n", b"a,one,x\n", [b'a,"open,x\n', b"a,b,c,d\n", b"a,one,\xff\n", b'a,"x"y,z\n']),
        ("a.tsv", b"a\tone\n", b"a\tone\n", [b"no tab\n", b"a\t\xff\n", b"nor here\n", b"\xff\tx\n"]),
        ("a.jsonl", b"\n", b'{"label": "a", "text": "one"}\n', [b'{"te\n', b"[]\n", b'{"label": "a"}\n', b'"\xff"\n']),
    ],
)
def test_bad_rows_are_skipped_on_request_and_the_first_are_shown(capsys, name, head, good, bad, chunk_bytes):
    content = head + good.join([b"", *bad, b""])
    with pytest.raises(InputError, match="--skip-bad"):
        read(name, content, chunk_bytes=chunk_bytes)
    assert read(name, skip_bad=True, chunk_bytes=chunk_bytes) == [("a", "one")] * content.count(good)
    count, *shown = capsys.readouterr().err.splitlines()
    assert count == f"Warning: {name}: skipped 4 malformed row(s)."
    assert [line.split(":")[2] for line in shown] == ["3", "5", "7"]


def test_a_repeated_column_option_adds_up_or_is_refused(nbsvm):
    Path("a.csv").write_text("id,title,body,label\n1,one,two,a\n2,three,four,b\n")
    assert (
        nbsvm("vectorize", "a.csv", "--text", "title", "--text", "body", "--save-vocab", "v")
        == "0 1:1 2:1\n1 3:1 4:1\n"
    )
    assert "given several" in nbsvm.fails("vectorize", "a.csv", "--id", "id", "--id", "title", "--save-vocab", "v")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_model_remembers_the_encoding_for_files_that_are_not_utf8(nbsvm, encoding):
    Path("a.csv").write_bytes("label;text\nfr;été déjà\nde;größe tür\n".encode(encoding))
    nbsvm("fit", "a.csv", "--encoding", encoding, "-o", "model")
    expected = nbsvm("classify", "model", "a.csv", "--encoding", encoding, "--scores")
    assert expected.split()[::2] == ["fr", "de"]
    assert nbsvm("classify", "model", "a.csv", "--scores") == expected
    assert nbsvm("classify", "model", "--scores", input="été déjà\ngröße tür\n") == expected


def test_a_folder_is_answered_whole(nbsvm, model):
    Path("mail/old").mkdir(parents=True)
    Path("mail/new.txt").write_text("I was charged twice")
    Path("mail/old/1.txt").write_text("where is my parcel")
    assert nbsvm("classify", model, "mail", "--id", "file") == "new.txt\tbilling\nold/1.txt\tshipping\n"
