"""What `classify` writes: answers by the output's name, and the user's rows back."""

import codecs
import csv
import datetime
import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest

from nbsvm_cli.formats.documents.cells import as_text, format_probabilities
from nbsvm_cli.formats.documents.writing import write_table

BILL, LOGIN, PARCEL = "I was charged twice", "reset my password", "where is my parcel"
BOTH = "refund the extra charge and the courier lost my box"


def written(nbsvm, model, name, content, *options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    result = nbsvm.run("classify", model, name, *options)
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes


def objects(path):
    return list(map(json.loads, Path(path).read_text().splitlines()))


def test_probabilities_have_the_digits_to_rank_them():
    values = [0.5, 0.97314, 0.99512, 0.99999993, 0.99999991, 1.234e-7, 0, 1, 1e-300, 1 - 2**-53]
    expected = "0.5000 0.9731 0.99512 0.9999999300 0.9999999100 0.000000123 0.0000 1.0000 0.0000 0.9999999999999999"
    assert format_probabilities(values) == expected.split()


def test_a_plain_number_is_no_formula():
    assert list(map(as_text, ["-1", "+1", "-2.5e3", "-1+1", "=1", "-", "-inf"])) == [
        *("-1", "+1", "-2.5e3"),
        *("'-1+1", "'=1", "'-", "'-inf"),
    ]


@pytest.mark.parametrize(
    ("encoding", "mark"), [("cp1252", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-be", codecs.BOM_UTF16_BE)]
)
def test_an_export_comes_back_with_every_byte_of_its_own(nbsvm, model, encoding, mark):
    rows = ["Nr;Text;Score", f'007;"{BILL}\r\n""déjà""; 5 €";=1+1', ";;", f'"8";{PARCEL};-']
    added = [";predicted", ";billing", ";", ";shipping"]
    content = mark + "".join(f"{row}\r\n" for row in rows).encode(encoding)
    expected = mark + "".join(f"{row}{cell}\r\n" for row, cell in zip(rows, added, strict=True)).encode(encoding)
    options = ("--append", "--encoding", encoding.removesuffix("-be"))
    assert written(nbsvm, model, "a.csv", content, *options) == expected
    written(nbsvm, model, "a.csv", content, *options, "--scores", "-o", "out.csv")
    header, first, *_ = csv.reader(
        io.StringIO(Path("out.csv").read_bytes()[len(mark) :].decode(encoding)), delimiter=";"
    )
    assert header == ["Nr", "Text", "Score", "predicted", "score_2"]
    assert 0.5 < float(first[4]) <= 1


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", f"{BILL}\n{PARCEL}", f"{BILL}\tbilling\n{PARCEL}\tshipping\n"),
        ("a.txt", f"{BILL}\r{PARCEL}\r", f"{BILL}\tbilling\r{PARCEL}\tshipping\r"),
        ("a.tsv", f"account\t{BILL}\n", f"account\t{BILL}\tbilling\n"),
        ("a.tsv", f"id\ttext\n7\tso\t{BILL}\n", f'id\ttext\tpredicted\n7\t"so\t{BILL}"\tbilling\n'),
        ("a.csv", "id,text\n", "id,text,predicted\n"),
        (
            "a.csv",
            f"sep=;\ntext;a\n{BILL}\n\n{LOGIN};x;;\n",
            f"sep=;\ntext;a;predicted\n{BILL};;billing\n\n{LOGIN};x;account\n",
        ),
        (
            "a.jsonl",
            f'{{"text":"{BILL}","n":1.10}}\r\n\r\n',
            f'{{"text":"{BILL}","n":1.10, "predicted": "billing"}}\r\n\r\n',
        ),
        ("a.json", f'[{{"text": "{BILL}"\n}}]', f'[\n{{"text": "{BILL}", "predicted": "billing"\n}}\n]\n'),
    ],
)
def test_append_keeps_the_format(nbsvm, model, name, content, expected):
    assert written(nbsvm, model, name, content, "--append").decode() == expected


def test_a_key_that_only_a_late_row_has_is_not_overwritten(nbsvm, model, json_lines):
    json_lines("a.jsonl", [{"text": BILL}] * 300 + [{"text": BILL, "predicted": "mine"}])
    nbsvm("classify", model, "a.jsonl", "--append", "-o", "out.jsonl")
    assert objects("out.jsonl")[-1] == {"text": BILL, "predicted": "mine", "predicted_2": "billing"}
    assert "do not fit under one header" in nbsvm.fails(
        "classify", model, "a.jsonl", "out.jsonl", "--append", "-o", "x.csv"
    )


def test_the_outputs_name_chooses_its_format(nbsvm, model, cells_of, parquet):
    header, row = ["id", "text"], ["007", f'=1+1 {BILL}\n"twice"']
    with open("a.csv", "w") as file:
        csv.writer(file).writerows([header, row])
    for suffix in ("tsv", "jsonl", "json", "xlsx", "parquet"):
        nbsvm("classify", model, "a.csv", "--append", "--scores", "-o", f"out.{suffix}")
    score = nbsvm("classify", model, "a.csv", "--score-of", "billing").strip()
    expected = dict(zip([*header, "predicted", "score"], [*row, "billing", float(score)], strict=True))
    assert objects("out.jsonl") == json.loads(Path("out.json").read_text()) == [expected]
    assert parquet.read_table("out.parquet").to_pylist() == [expected]
    assert cells_of("out.xlsx") == [list(expected), list(expected.values())]
    assert b"<f>" not in zipfile.ZipFile("out.xlsx").read("xl/worksheets/sheet1.xml")
    with open("out.tsv") as file:
        assert list(csv.reader(file, delimiter="\t"))[1] == ["007", f"'{row[1]}", "billing", score]
    assert "writes no .ods" in nbsvm.fails("classify", model, "a.csv", "-o", "out.ods")


def test_answers_alone_follow_the_outputs_name_too(nbsvm, model, cells_of, parquet):
    for suffix in ("jsonl", "xlsx", "parquet"):
        nbsvm("classify", model, "--min-score", 0.6, "-o", f"out.{suffix}", input=f"{BILL}\nzzz\n")
        nbsvm("classify", model, "-o", f"empty.{suffix}", input="")
    assert (
        objects("out.jsonl") == parquet.read_table("out.parquet").to_pylist() == [{"label": "billing"}, {"label": ""}]
    )
    assert cells_of("out.xlsx") == [["label"], ["billing"]]
    assert (cells_of("empty.xlsx"), parquet.read_table("empty.parquet").num_rows) == ([["label"]], 0)


def test_several_labels_are_a_list_where_the_format_has_lists(nbsvm, root, parquet):
    nbsvm("fit", root / "tests" / "labelled" / "json_list.csv", "-o", "model")
    labels, scores = (cell.split(",") for cell in nbsvm("classify", "model", "--scores", input=BOTH).split())
    assert len(labels) > 1
    for suffix in ("jsonl", "parquet"):
        nbsvm("classify", "model", "--scores", "-o", f"out.{suffix}", input=BOTH)
    expected = [{"label": labels, "score": list(map(float, scores))}]
    assert objects("out.jsonl") == parquet.read_table("out.parquet").to_pylist() == expected


def test_a_workbook_keeps_its_values_and_their_types(nbsvm, model, sheet, cells_of):
    rows = [["May", "", "", ""], ["n", "text", "when", "note"], [3, BILL, datetime.date(2026, 5, 1), "<r>=1</r>"]]
    rows.append([2.5, PARCEL, datetime.datetime(2026, 5, 1, 9, 30), True])
    nbsvm("classify", model, sheet("a.xlsx", [*rows[:2], [*rows[2][:3], "x"], rows[3]]), "--append", "-o", "out.xlsx")
    added = ["", "predicted", "billing", "shipping"]
    assert cells_of("out.xlsx")[3] == [*rows[3], "shipping"]
    assert [row[:3] + row[4:] for row in cells_of("out.xlsx")] == [
        [*row[:3], new] for row, new in zip(rows, added, strict=True)
    ]
    write_table("markup.xlsx", ["note"], [[rows[2][3]]])
    assert cells_of("markup.xlsx") == [["note"], [rows[2][3]]]


def test_a_text_too_long_for_a_cell_is_refused(nbsvm, model, cells_of):
    assert "a cell holds 32,767" in nbsvm.fails("classify", model, "--append", "-o", "out.xlsx", input="x" * 40_000)
    assert not Path("out.xlsx").exists()


def test_parquet_keeps_its_types_also_when_split(nbsvm, model, parquet):
    import pyarrow

    table = pyarrow.table(
        {"n": pyarrow.array(range(4), "int8"), "text": [BILL, PARCEL, LOGIN, "my card"], "label": list("aabb")}
    )
    parquet.write_table(table, "a.parquet")
    nbsvm("classify", model, "a.parquet", "--keep", "shipping", "--append", "-o", "out.parquet")
    assert parquet.read_table("out.parquet") == table.slice(1, 1).append_column("predicted", [["shipping"]])
    nbsvm("split", "a.parquet", "train.parquet", "test.parquet", "--test-size", 0.5)
    assert pyarrow.concat_tables(map(parquet.read_table, ["train.parquet", "test.parquet"])).sort_by("n") == table


def test_a_label_that_the_inputs_encoding_lacks_is_refused(nbsvm):
    nbsvm("fit", "-o", "model", input="良\tgood\n悪\tbad\n")
    assert "cp1252, cannot hold '良'" in nbsvm.fails(
        "classify", "model", "--append", "--encoding", "cp1252", input="good"
    )


@pytest.mark.parametrize("threads", [1, 3])
def test_keep_passes_records_on_byte_for_byte_and_in_order(nbsvm, model, threads):
    texts = [BILL, PARCEL, "my card", "zzz"]
    lines = [
        f'{{ "n":{number}.10,"text" : "{texts[number % 4]}", "pad": "\\u00e9{" " * 900}"}}\r\n'
        for number in range(1500)
    ]
    Path("a.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), 1))
    scores = list(map(float, nbsvm("classify", model, "a.jsonl.gz", "--score-of", "Billing").split()))
    options = ("--keep", "billing", "--min-score", 0.6, "--threads", threads, "-o", "kept.jsonl.gz")
    result = nbsvm.run("classify", model, "a.jsonl.gz", *options)
    expected = [line for line, score in zip(lines, scores, strict=True) if score >= 0.6]
    assert 375 <= len(expected) <= 750
    assert gzip.decompress(Path("kept.jsonl.gz").read_bytes()).decode() == "".join(expected)
    assert result.stderr == f"Kept {len(expected)} of 1,500 rows.\n"


def test_keep_without_a_threshold_follows_the_answer_and_writes_one_header(nbsvm, model):
    content = f'id,text\n1,"{BILL}\nagain"\n2,{PARCEL}\n,\n3,{LOGIN}\n'
    Path("b.csv").write_text(content)
    kept = written(nbsvm, model, "a.csv", content, "b.csv", "--keep", "billing", "--keep", "account")
    assert kept.decode() == "id,text\n" + f'1,"{BILL}\nagain"\n3,{LOGIN}\n' * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--keep legal", "no label 'legal'. Its labels are: 'account', 'billing', 'shipping'"),
        ("--keep billing --scores", "give --append too"),
        ("--score-of billing --top 2", "do not apply"),
    ],
)
def test_options_that_cannot_be_met_are_refused(nbsvm, model, options, message):
    assert message in nbsvm.fails("classify", model, *options.split(), input=BILL)


def test_a_report_is_written_in_any_format(work, cells_of, parquet):
    for suffix in ("tsv", "csv", "jsonl", "xlsx", "parquet"):
        write_table(f"a.{suffix}", ["text", "weight"], iter([("=a\tb", "-0.5"), ("c", "")]), numbers=[1])
    assert Path("a.tsv").read_text() == "text\tweight\n'=a b\t-0.5\nc\t\n"
    assert Path("a.csv").read_text() == "text,weight\n'=a\tb,-0.5\nc,\n"
    expected = [{"text": "=a\tb", "weight": -0.5}, {"text": "c", "weight": None}]
    assert objects("a.jsonl") == parquet.read_table("a.parquet").to_pylist() == expected
    assert cells_of("a.xlsx") == [["text", "weight"], ["=a\tb", -0.5], ["c", ""]]
