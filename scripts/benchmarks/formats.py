"""The same rows in each format that nbsvm or a peer reads."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

from reproduction import fasttext, vowpal
from reproduction.rows import Row, write_lines

HEADER = ("label", "text")


def write_text(path: Path, rows: Sequence[Row]) -> None:
    write_lines(path, (text for _, text in rows))


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])


def records(rows: Sequence[Row]) -> list[dict[str, str]]:
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def write_jsonl(path: Path, rows: Sequence[Row]) -> None:
    write_lines(path, map(json.dumps, records(rows)))


def write_parquet(path: Path, rows: Sequence[Row]) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records(rows)), path)


def write_xlsx(path: Path, rows: Sequence[Row]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([HEADER, *rows]):
            sheet.write_row(number, 0, row)


def write_fasttext(path: Path, rows: Sequence[Row]) -> None:
    texts = fasttext.tokenized([text for _, text in rows])
    write_lines(path, fasttext.labelled((labels.split(",") for labels, _ in rows), texts))


def write_vw(path: Path, rows: Sequence[Row]) -> None:
    """Of several labels, a row gets its first."""
    write_lines(path, vowpal.lines([labels.split(",")[0] for labels, _ in rows], [text for _, text in rows]))


WRITERS = {
    "txt": write_text,
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
    "xlsx": write_xlsx,
    "ft": write_fasttext,
    "vw": write_vw,
}
