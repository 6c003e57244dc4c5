"""Exports as people bring them: what is declared binds, no odd cell becomes a class, and tables come back whole."""

import csv
import datetime
import json
import re
import select
import shutil
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import nbsvm_cli
from nbsvm_cli.errors import InputError
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.formats.documents.reader import TextInput

TOPICS = ["billing", "login", "shipping"]
BILL, PARCEL = "I was charged twice", "where is my parcel"


@pytest.fixture(autouse=True)
def _beside_the_files(root, work):
    shutil.copytree(root / "tests" / "labelled", work, dirs_exist_ok=True)


def read(name, content=None, **options):
    """Return (labels joined by +, text) for each row."""
    if content is not None:
        Path(name).write_text(content)
    batches = TextInput([name], TextOptions(**options), purpose="learn").batches()
    return [("+".join(labels), text) for b in batches for labels, text in zip(b.labels, b.texts, strict=True)]


def labels_of_cells(cells):
    with open("a.csv", "w") as file:
        csv.writer(file).writerows([("label", "text"), *((cell, "x") for cell in cells)])
    return [labels for labels, _ in read("a.csv")]


def objects(name):
    return list(map(json.loads, Path(name).read_text().splitlines()))


@pytest.mark.parametrize(
    ("args", "multi_label"),
    [
        ("shards", False),
        ("splits", False),
        ("class_names_train.parquet --skip-unlabelled", False),
        ("choices.csv", True),
        ("votes.jsonl --label label.responses", False),
        ("shares.jsonl", False),
        ("two_headers.csv --text Q2 --label Q1", False),
        ("merged_labels.xlsx", False),
    ],
)
def test_the_three_topics_are_the_classes(nbsvm, sheet, parquet, args, multi_label):
    nbsvm("fit", *args.split(), "-o", "model")
    model = nbsvm_cli.load("model")
    assert (model.labels, model.multi_label) == (TOPICS, multi_label)
    assert [row["label"] for row in json.loads(nbsvm("cv", *args.split(), "--json"))["classes"]] == TOPICS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "channel,plan,text\nmail,gold,refund\n"),
        ("-", "channel,plan,text\nmail,gold,refund\n"),
        ("a.tsv", "channel\tplan\ttext\nmail\tgold\trefund\n"),
        ("a.jsonl", '{"channel": "mail", "plan": "gold", "text": "refund"}\n'),
    ],
)
def test_a_table_with_only_some_of_the_models_columns_is_refused(nbsvm, name, content):
    Path("train.csv").write_text("channel,tier,text,label\nmail,gold,refund,a\nchat,free,crash,b\n")
    nbsvm("fit", "train.csv", "--text", "channel,tier,text", "-o", "model")
    Path(name).write_text(content)
    assert "no column 'tier', which the model was trained on" in nbsvm.fails("classify", "model", name, input=content)
    assert nbsvm("classify", "model", name, "--text", "channel,plan,text", input=content) == "a\n"
    assert "no column 'channel' or 'tier'" in nbsvm.fails("classify", "model", input="id,text\n1,refund\n")
    assert nbsvm("classify", "model", input="refund\ncrash\n") == "a\nb\n"


def test_a_folder_of_tables_reads_as_its_files_do(nbsvm):
    files = sorted(Path("shards").iterdir())
    Path("shards/README.md").write_text("Tickets")
    Path("shards/_SUCCESS").touch()
    nbsvm("fit", "shards_train.csv", "-o", "model")
    result = nbsvm.run("classify", "model", "shards")
    assert result.stdout == nbsvm("classify", "model", *files) and len(result.stdout.split()) == 36
    assert result.stderr == "Warning: shards: left out 1 file(s) that are no tables, as 'README.md'.\n"
    nbsvm("classify", "model", "shards", "--keep", "billing", "-o", "kept.jsonl")
    assert [row["label"] for row in objects("kept.jsonl")] == ["billing"] * 12
    nbsvm("split", "shards", "train.jsonl", "test.jsonl")
    assert sorted(read("train.jsonl") + read("test.jsonl")) == sorted(read("shards"))
    nbsvm("evaluate", "model", "shards", "--predictions", "doubts.jsonl")
    assert "shards/00002.jsonl.gz:12" in [row["line"] for row in objects("doubts.jsonl")]
    assert "both an input and an output" in nbsvm.fails("classify", "model", "shards", "-o", files[0])


def test_the_options_say_how_a_folder_is_read(capsys):
    Path("parts").mkdir()
    for number, label in enumerate("ab"):
        Path(f"parts/part-{number}").write_text(f"team;body\n{label};one\n")
    assert read("parts", format="csv", text=("body",), label="team") == [("a", "one"), ("b", "one")]
    assert len(read("splits")) == 54
    assert "'test', 'train' and any other subfolder are read as one" in capsys.readouterr().err
    assert [label for label, _ in read("splits", format="folder")] == ["test"] * 3 + ["train"] * 3
    with pytest.raises(InputError, match="--text needs a table or JSON"):
        read("splits", format="folder", text=("body",))
    with pytest.raises(InputError, match="--label needs a table or JSON"):
        read("a.txt", "__label__a one\n", label="team")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (['{"choices": ["a", "b"]}', "a", "{'choices': ['b']}"], ["a+b", "a", "b"]),
        (['["a", "b", "a"]', '["b", "b"]', '["a"]'], ["a", "b", "a"]),
        (['["a", "b", "a"]', '["a", "b"]', '["b", "c"]'], ["a+b", "a+b", "b+c"]),
        (["[0.4, 0.3, 0.3]", "[0.33, 0.32, 0.34]", "[0, 1, 0]"], ["0", "2", "1"]),
        (["[0.4, 0.3, 0.3]", "[0.9, 0.1, 0.8]"], ["", "0+2"]),
        (["[0, 10)", "[bug] crash", "{x}"], ["[0, 10)", "[bug] crash", "{x}"]),
    ],
)
def test_a_label_cell_is_understood(cells, expected):
    assert labels_of_cells(cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        *(["a", cell] for cell in ('[["a", "b"]]', '[{"name": "a"}]', '{"id": "a"}', '["a", "b', "[a, b]", "{a,b}")),
        *(["[1, 0, 0]", cell, "[0, 1, 0]"] for cell in ("[1, -1, 0]", "[1, null, 0]", "[1 nan 0]", "[1, 0]", "n/a")),
        ['["a", "a"]', '["a", "b"]', '["b", "b"]'],
        ['{"a": 0.7, "b": 0.3}', '{"a": 0.5, "b": 0.5}'],
        ['{"a": 0.7, "b": 0.3}', '{"a": null, "b": 0.3}', *['{"a": 0.4, "b": 0.6}'] * 9],
        ["", "[3, 0, 0]"],
    ],
    ids=lambda cells: cells[1],
)
def test_or_else_it_is_refused_at_its_line(cells):
    with open("a.csv", "w") as file:
        csv.writer(file).writerows([("label", "text"), *((cell, "x") for cell in cells)])
    with pytest.raises(InputError, match=r"^a\.csv:3: "):
        read("a.csv", skip_unlabelled=True)


def test_a_null_among_0s_and_1s_is_refused(nbsvm):
    assert "multi_hot_null.jsonl:8: " in nbsvm.fails("cv", "multi_hot_null.jsonl")


def test_votes_and_shares_give_the_winner():
    votes = [Counter(row["label.responses"]).most_common(1)[0][0] for row in objects("votes.jsonl")]
    assert [label for label, _ in read("votes.jsonl", label="label.responses")] == votes
    shares = [max(row["label"], key=row["label"].get) for row in objects("shares.jsonl")]
    assert [label for label, _ in read("shares.jsonl")] == shares
    assert read("a.csv", "text,a,b,c\none,0.3,0.4,0.3\ntwo,1,0,0\n", label="a,b,c") == [("b", "one"), ("a", "two")]


def test_votes_between_separators_are_pointed_out(nbsvm):
    rows = "".join(f"{votes}\ttext {row}\n" for row, votes in enumerate(["a;a;b", "b;b;b", "b;a;b", "a;a;a"] * 6))
    assert "'a;a;a' is read as one class" in nbsvm.run("fit", "-o", "model", input=rows).stderr
    assert "If they are votes" in nbsvm.run("fit", "--label-sep", ";", "-o", "model", input=rows).stderr


@pytest.mark.parametrize("shown", ["{}%", "{}.5%", "{},5 %"])
def test_many_percentages_are_scores(nbsvm, shown):
    rows = [f"{shown.format(row // 3)}\ttext {row}\n" for row in range(60)]
    assert "scores and not classes" in nbsvm.fails("fit", "-o", "model", input="".join(rows))
    nbsvm("fit", "-o", "model", input="".join(f"{tenth * 10}%\tword{tenth}\n" for tenth in range(11)))


def test_many_fractions_are_scores_and_no_classes(nbsvm):
    for command in (["fit", "-o", "model"], ["cv"]):
        assert "scores and not classes" in nbsvm.fails(*command, "mean_ratings.csv")
    nbsvm("fit", "mean_ratings.csv", "--exact-labels", "-o", "model")
    assert len(nbsvm_cli.load("model").labels) == 39
    assert nbsvm("vectorize", "mean_ratings.csv", "--save-vocab", "vocab").splitlines()[1].startswith("1.3 ")
    nbsvm("fit", "-o", "model", input="".join(f"{half / 2}\tword{half}\n" for half in range(1, 11)))


def test_parquets_stored_names_name_the_classes(nbsvm, parquet):
    assert "--skip-unlabelled" in nbsvm.fails("fit", "class_names_train.parquet", "-o", "model")
    result = nbsvm.run("fit", "class_names_train.parquet", "--skip-unlabelled", "-o", "model")
    assert "skipped 4 row(s) without a label" in result.stderr
    assert json.loads(nbsvm("evaluate", "model", "class_names_test.parquet", "--json"))["accuracy"] == 1
    for suffix in ("parquet", "csv"):
        nbsvm("split", "class_names_test.parquet", f"a.{suffix}", f"b.{suffix}")
        assert sorted(read(f"a.{suffix}") + read(f"b.{suffix}")) == sorted(read("class_names_test.parquet"))
    both = ("class_names_train.parquet", "class_names_test.parquet")
    assert "class names" in nbsvm.fails("classify", "model", *both, "--append", "-o", "both.parquet")
    nbsvm("fit", "-o", "numbered", input="0\tone\n1\ttwo\n2\tthree\n")
    report = json.loads(nbsvm("evaluate", "numbered", "class_names_test.parquet", "--json"))
    assert [row["label"] for row in report["classes"]] == ["0", "1", "2"]


def test_a_second_header_is_named_and_left_out_where_the_numbers_show_it(capsys):
    assert len(read("two_headers.csv", text=("Q2",), label="Q1")) == 36
    assert "two_headers.csv:2: 'Which team should hear about this?' is read as part of a" in capsys.readouterr().err
    rows = "".join(f"{row % 2},word{row}\n" for row in range(8))
    assert len(read("a.csv", f"label,text\n(stars),(free text)\n{rows}")) == 8
    assert len(read("a.csv", "label,text\nWhich team?,Tell us\n" + "a,one\nb,two\n" * 4)) == 9
    assert "a.csv:2: 'Which team?' is read as the label of one row" in capsys.readouterr().err
    many_classes = "".join(f"{row},c{row},word\n" for row in range(8))
    assert len(read("a.csv", f"age,label,text\n(years),(name),(free text)\n{many_classes}")) == 8
    assert len(read("a.csv", "id,age,label,text\n1,n/a,rare,one\n" + "2,30,a,two\n" * 8)) == 9


def test_a_merged_cell_fills_its_rows(sheet):
    assert [label for label, _ in read("merged_labels.xlsx")] == [topic for topic in TOPICS for _ in range(12)]
    cell = '<table:table-cell office:value-type="string"{}><text:p>{}</text:p></table:table-cell>'.format
    rows = [cell("", "text") + cell("", "label"), cell("", "one") + cell(' table:number-rows-spanned="2"', "a")]
    rows += [cell("", "two") + "<table:covered-table-cell/>", cell("", "three") + cell("", "b")]
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        archive.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>'
        )
    assert read("a.ods") == [("a", "one"), ("a", "two"), ("b", "three")]


def test_a_formula_without_a_saved_value_is_refused_where_it_is_read(nbsvm, model, sheet):
    import xlsxwriter

    for command in (["classify", model], ["fit", "-o", "new"]):
        message = nbsvm.fails(*command, "unsaved_formulas.xlsx")
        assert ":2: in 'text', a formula has no saved value" in message and "--skip-bad" not in message
    assert len(nbsvm("classify", model, "unsaved_formulas.xlsx", "--text", "body").split()) == 60
    with xlsxwriter.Workbook("a.xlsx") as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["text", "saved"])
        page.write_formula(1, 0, "=B2")
        page.write_formula(1, 1, "=C2", None, BILL)
    assert "no saved value" in nbsvm.fails("classify", model, "a.xlsx")
    assert nbsvm("classify", model, "a.xlsx", "--text", "saved") == "billing\n"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.jsonl", '{"doc": {"text": "one"}, "label": "a"}\n' * 3, {"text": ("doc.body",)}),
        ("a.jsonl", '{"text": "one", "meta": {"team": "a"}}\n' * 3, {"label": "meta.label"}),
        ("a.jsonl", '{"text": "one", "label": "a"}\n' + '{"body": "two", "label": "b"}\n' * 9, {}),
        ("a.jsonl", '{\n"text": "one",\n"label": "a"\n}\n', {}),
        ("a.csv", "label,text\n" + "".join(f"{topic},one\n,two\n,three\n" for topic in TOPICS), {}),
        ("a.csv", "label,text\n" + "a,one, two\nb,three\n" * 9, {}),
    ],
)
def test_no_hint_offers_to_skip_sound_rows(name, content, options):
    with pytest.raises(InputError) as refusal:
        read(name, content, **options)
    assert "--skip" not in str(refusal.value)


def test_fasttext_labels_before_a_quoted_text_with_line_breaks():
    content = '__label__a\t"one\ntwo\nthree"\n__label__b\tfour\n'
    assert read("a.tsv", content) == read("a.txt", content) == [("a", "one\ntwo\nthree"), ("b", "four")]


@pytest.mark.parametrize("first", ["greeting\thello there", "spam\tfree message", "other\thi"])
@pytest.mark.parametrize("copies", [1, 3, 30])
def test_a_first_label_that_never_recurs_is_a_label(first, copies):
    assert len(read("a.tsv", f"{first}\n" + f"billing\t{BILL}\nshipping\t{PARCEL}\n" * copies)) == 1 + 2 * copies


@pytest.mark.parametrize("first", [b"not JSON", b"[1, 2]", b"[", b'{"body": "x"}', b"", b'"\xff"'])
@pytest.mark.parametrize("options", [[], ["--append"]])
def test_a_co_process_answers_every_request(installed, model, first, options):
    command = ["nbsvm", "classify", model, "--format", "jsonl", "--skip-bad", "--output-format", "jsonl", *options]
    requests = [first, json.dumps({"text": f"{BILL}\nagain"}).encode(), b'{"text": "cut', b'{"text": "my parcel"}']
    answers = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for request in requests:
            process.stdin.write(request + b"\n")
            assert select.select([process.stdout], [], [], 30)[0], request
            answer = json.loads(process.stdout.readline().strip() or "{}")
            answers.append(answer.get("predicted" if options else "label", ""))
    assert (answers, process.returncode) == (["", "billing", "", "shipping"], 0)


def test_parquet_comes_back_with_its_metadata(nbsvm, model, parquet):
    pandas = pytest.importorskip("pandas")
    nbsvm("classify", model, "rich.parquet", "--append", "-o", "out.parquet")
    before, after = parquet.read_table("rich.parquet"), parquet.read_table("out.parquet").drop_columns("predicted")
    assert after.schema.equals(before.schema, check_metadata=True)
    assert after.drop_columns("f").equals(before.drop_columns("f"))  # which holds a NaN
    ids = pandas.array([2**60 + 1, None], "Int64")
    pandas.DataFrame({"id": ids, "text": [BILL, PARCEL]}, pandas.Index(["x", "y"], name="key")).to_parquet("a.parquet")
    nbsvm("classify", model, "a.parquet", "--keep", "billing", "--keep", "shipping", "-o", "out.parquet")
    pandas.testing.assert_frame_equal(pandas.read_parquet("out.parquet"), pandas.read_parquet("a.parquet"))


def test_string_views_can_be_split_and_filtered(nbsvm, model, parquet):
    table = parquet.read_table("string_view.parquet")
    nbsvm("split", "string_view.parquet", "a.parquet", "b.parquet")
    assert sorted(read("a.parquet") + read("b.parquet")) == sorted(read("string_view.parquet"))
    answers = nbsvm("classify", model, "string_view.parquet").split()
    for label in ("billing", "shipping"):
        nbsvm("classify", model, "string_view.parquet", "--keep", label, "-o", "out.parquet")
        kept = parquet.read_table("out.parquet")
        expected = [row for row, answer in zip(table.to_pylist(), answers, strict=True) if answer == label]
        assert (kept.schema, kept.to_pylist()) == (table.schema, expected)


def test_nanoseconds_and_maps_with_date_keys_are_written_as_json(nbsvm, model, parquet):
    import pyarrow

    columns = {
        "text": [BILL],
        "fine": pyarrow.array([1], pyarrow.timestamp("ns")),
        "whole": pyarrow.array([10**9], pyarrow.timestamp("ns")),
        "times": pyarrow.array([[1]], pyarrow.list_(pyarrow.time64("ns"))),
        "taken": pyarrow.array([90 * 10**9], pyarrow.duration("ns")),
        "visits": pyarrow.array([[(datetime.date(2026, 3, 1), 2)]], pyarrow.map_(pyarrow.date32(), pyarrow.int8())),
    }
    parquet.write_table(pyarrow.table(columns), "a.parquet")
    nbsvm("classify", model, "a.parquet", "--append", "-o", "out.jsonl")
    expected = ["1970-01-01 00:00:00.000000001", "1970-01-01 00:00:01", ["00:00:00.000000001"], "0:01:30"]
    assert list(objects("out.jsonl")[0].values()) == [BILL, *expected, {"2026-03-01": 2}, "billing"]
    for suffix in ("csv", "xlsx"):
        nbsvm("classify", model, "rich.parquet", "--append", "-o", f"out.{suffix}")


def test_a_workbooks_dates_keep_their_numbers_and_formats(nbsvm, model, cells_of):
    def dates(name):
        with zipfile.ZipFile(name) as archive:
            styles, cells = archive.read("xl/styles.xml").decode(), archive.read("xl/worksheets/sheet1.xml").decode()
        codes = dict(re.findall(r'<numFmt numFmtId="(\d+)" formatCode="([^"]*)"', styles))
        formats = re.findall(r'<xf numFmtId="(\d+)"', styles.partition("<cellXfs")[2])
        styled = re.findall(r'<c r="([DH]\d+)" s="(\d+)"(?: t="n")?><v>([^<]*)', cells)
        return {cell: (float(value), codes.get(code := formats[int(style)], code)) for cell, style, value in styled}

    nbsvm("classify", model, "rich.xlsx", "--append", "-o", "out.xlsx")
    assert dates("out.xlsx") == dates("rich.xlsx")
    assert (dates("out.xlsx")["D3"][1], dates("out.xlsx")["D8"][0]) == ("dd/mm/yyyy", -0.125)


def test_a_cells_limit_counts_utf16_units(nbsvm, model, cells_of):
    from nbsvm_cli.formats.documents.writing import write_table

    assert "40,000 characters" in nbsvm.fails("classify", model, "--append", "-o", "out.xlsx", input="😀" * 20_000)
    write_table("report.xlsx", ["text"], [["😀" * 20_000]])
    assert cells_of("report.xlsx")[1] == ["😀" * 16_382 + "..."]


def test_a_capital_dotted_i_matches_its_lower_case(nbsvm):
    nbsvm("fit", "turkish.tsv", "-o", "model")
    assert nbsvm("classify", "model", "turkish_upper.tsv").split() == [label for label, _ in read("turkish_upper.tsv")]
    assert nbsvm_cli.load("model").classes.spelling("İPTAL") == "iptal"


def test_python_takes_a_dataframe_by_the_models_columns(nbsvm):
    pandas = pytest.importorskip("pandas")
    Path("a.csv").write_text("tier,body,label\ngold,refund,a\nfree,refund,b\n,crash,b\n7,bill,a\n")
    nbsvm("fit", "a.csv", "--text", "tier,body", "-o", "model")
    table, model = pandas.read_csv("a.csv"), nbsvm_cli.load("model")
    joined = ["gold refund", "free refund", " crash", "7 bill"]
    assert (model.predict_proba(table[["label", "body", "tier"]]) == model.predict_proba(joined)).all()
    nbsvm_cli.fit(table, table["label"], text=["tier", "body"]).save("same")
    assert Path("same").read_bytes() == Path("model").read_bytes()
    with pytest.raises(ValueError, match="no column 'tier'"):
        model.predict(table.rename(columns={"tier": "plan", "label": "text"}))
    with pytest.raises(ValueError, match="no column 'text'"):
        nbsvm_cli.fit(table, table["label"])


def test_python_reads_label_cells_as_the_command_does():
    with open("choices.csv") as file:
        rows = list(csv.DictReader(file))
    assert nbsvm_cli.fit([row["text"] for row in rows], [row["label"] for row in rows]).labels == TOPICS
    with pytest.raises(ValueError, match=r"labels\[1\]: the label is nested"):
        nbsvm_cli.fit(["one", "two"], [["a"], [["a", "b"]]])
