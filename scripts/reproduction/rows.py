"""Reading and writing the corpora's `label TAB text` files."""

import gzip
from collections.abc import Iterable
from pathlib import Path

Row = tuple[str, str]  # (labels joined by commas, text)


def read_lines(path: Path) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.removesuffix("\n") for line in file]


def read_rows(path: Path) -> list[Row]:
    return [line.partition("\t")[::2] for line in read_lines(path)]


def read_columns(path: Path) -> tuple[list[str], list[str]]:
    """Return the labels and the texts."""
    rows = read_rows(path)
    return [label for label, _ in rows], [text for _, text in rows]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    write_lines(path, map("\t".join, rows))
