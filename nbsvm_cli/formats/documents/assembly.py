"""Making documents of a block's records, in the same way for every format."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from nbsvm_cli.errors import quote
from nbsvm_cli.formats.documents.cells import shown
from nbsvm_cli.formats.documents.label_cells import LabelParser, Labels
from nbsvm_cli.formats.documents.layout import Column, plain
from nbsvm_cli.formats.documents.records import SHOWN_FAULTS, BlockRecords, Documents, Skipped
from nbsvm_cli.formats.documents.sample import EVIDENCE_ROWS

Value = TypeVar("Value")


def assemble(records: BlockRecords) -> Documents:
    """Return the documents of the sound rows. The first other row is an error, unless the options say to skip it."""
    reading, columns = records.reading, records.layout.columns
    parts = [_strings(records, column) for column in columns.text]
    texts = parts[0] if len(parts) == 1 else list(map(" ".join, zip(*parts, strict=True)))
    labels: list[Labels | None] = [None] * len(texts)
    unlabelled: set[int] = set()
    if columns.label and reading.purpose != "answer":
        labels = _labels(records)
        if None in labels and reading.options.label_sep and not reading.options.skip_unlabelled:
            labels = [row or () for row in labels]
        unlabelled = {row for row, given in enumerate(labels) if given is None} if None in labels else set()
    if second_headers := records.layout.second_headers:
        pairs = zip(records.column(columns.label[0]), parts[-1], strict=True)
        records.headers.update(row for row, pair in enumerate(pairs) if pair in second_headers)
    all_rows = Documents(
        reading.name,
        records.lines,
        texts,
        labels,
        ids=columns.id and list(map(str.strip, _strings(records, columns.id))),
        weights=columns.weight and _parsed(records, _strings(records, columns.weight), _weight, 0.0),
        groups=columns.group and list(map(str.strip, _strings(records, columns.group))),
    )
    skipped, dropped = _sort_out(records, all_rows, unlabelled)
    rows = [row for row in range(len(texts)) if row not in dropped] if dropped else range(len(texts))
    documents = _taken(all_rows, rows) if dropped else all_rows
    empty = records.blank | records.faults.keys()
    blank = {place for place, row in enumerate(rows) if row in empty} if empty else ()
    if spelling := reading.spelling:
        for given, count in Counter(documents.labels).items():
            skipped.respelt.update(
                {(reading.name, label, name): count for label in given or () if (name := spelling(label)) != label}
            )
    documents = documents._replace(blank=blank, skipped=skipped)
    return documents._replace(records=records, rows=rows) if reading.whole else documents


def _sort_out(records: BlockRecords, all_rows: Documents, unlabelled: set[int]) -> tuple[Skipped, set[int]]:
    """Return the count of the rows that are passed over, and all rows that give no document."""
    options, verdict = records.reading.options, records.layout.columns.verdict
    verdicts = _strings(records, verdict) if verdict else ()
    rejected = {row for row, word in enumerate(verdicts) if plain(word) in ("reject", "ignore")}
    empty = records.blank | records.headers | records.totals
    bad = records.faults.keys() - empty
    rejected -= empty | bad
    unlabelled -= empty | bad | rejected
    errors = {}
    if unlabelled and not options.skip_unlabelled:
        errors[min(unlabelled)] = _no_label(all_rows.labels, len(unlabelled))
    if bad and not options.skip_bad:
        errors[min(bad)] = records.faults[min(bad)] + skip_bad_hint(len(bad), len(all_rows.texts) - len(empty))
    if errors:
        raise all_rows.error(min(errors), errors[min(errors)])
    reasons = {
        "malformed row(s)": bad,
        "row(s) without a label": unlabelled,
        "row(s) whose 'answer' is 'reject' or 'ignore'": rejected,
        "row(s) that repeat the header": records.headers,
        "row(s) of totals": records.totals,
    }
    skipped = Skipped()
    skipped.counts.update({(all_rows.name, reason): len(rows) for reason, rows in reasons.items() if rows})
    skipped.faults = [all_rows.error(row, records.faults[row]) for row in sorted(bad)[:SHOWN_FAULTS]]
    dropped = records.blank.union(*reasons.values())
    if records.reading.purpose == "answer":
        # A bad row gets an empty answer, so that the answers line up. A copy of it would spoil a table.
        answered = bad if not records.reading.whole or records.layout.format == "jsonl" else set()
        dropped -= records.blank | answered
        for row in answered:
            all_rows.texts[row] = ""
    return skipped, dropped


def skip_bad_hint(n_bad: int, n_rows: int) -> str:
    """Offer --skip-bad for a few rows only. Where many are bad, the fault is in how the file is read."""
    if n_bad <= max(1, min(n_rows / 2, 5), n_rows / 10):
        return " --skip-bad passes over such rows."
    return f" Many rows have a fault ({n_bad:,} of {n_rows:,} here), so check the format and the options."


def _no_label(labels: Sequence[Labels | None], n_unlabelled: int) -> str:
    """Offer --skip-unlabelled unless it would leave nothing to learn from."""
    counts = Counter(filter(None, labels))
    if not counts and n_unlabelled > 1:
        return "the row has no label, nor has any row near it. Check the column or key given to --label."
    if n_unlabelled >= max(EVIDENCE_ROWS, len(counts)) and max(counts.values()) == 1:
        return "the row has no label. If a label is meant for the rows below it, as in merged cells, copy it to each."
    return "the row has no label. Give it one, or pass over such rows with --skip-unlabelled."


def _taken(documents: Documents, rows: Sequence[int]) -> Documents:
    fields = {name: getattr(documents, name) for name in ("lines", "texts", "labels", "ids", "weights", "groups")}
    taken: dict[str, Any] = {name: cells and [cells[row] for row in rows] for name, cells in fields.items()}
    return documents._replace(**taken)


def _are_text(cells: list[Any]) -> bool:
    return set(map(type, cells)) <= {str}


def _parsed(
    records: BlockRecords, cells: Sequence[Any], parse: Callable[[Any], Value], instead: Value, what: str = ""
) -> list[Value]:
    """Return parse(cell) for each row. A ValueError is a fault of its row."""
    try:
        return list(map(parse, cells))
    except ValueError:
        values = []
        for row, cell in enumerate(cells):
            try:
                values.append(parse(cell))
            except ValueError as error:
                records.fault([row], f"{what}{error}")
                values.append(instead)
        return values


def _strings(records: BlockRecords, column: Column) -> list[str]:
    cells = records.column(column)
    return cells if _are_text(cells) else _parsed(records, cells, shown, "", f"in {quote(column.name)}, ")


def _labels(records: BlockRecords) -> list[Labels | None]:
    columns = records.layout.columns.label
    cells: list[Any] = records.column(columns[0])
    parse: Callable[[Any], Labels | None] = records.reading.labels
    if len(columns) > 1:
        names = [column.path.rpartition(".")[2] or column.name for column in columns]
        cells = list(zip(*(_strings(records, column) for column in columns), strict=True))
        parse = partial(_marked_labels, records.reading.labels, names)
    elif not _are_text(cells):
        return _parsed(records, cells, parse, ())
    distinct = set(cells)
    try:
        labels = dict(zip(distinct, map(parse, distinct), strict=True))
    except ValueError:
        return _parsed(records, cells, parse, ())
    return list(map(labels.__getitem__, cells))


def _marked_labels(parser: LabelParser, names: Sequence[str], marks: Sequence[str]) -> Labels | None:
    return parser(dict(zip(names, marks, strict=True))) if any(map(str.strip, marks)) else None


def _weight(cell: str) -> float:
    try:
        weight = float(cell.replace("_", "?"))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"the weight {quote(cell)} is not a number of 0 or more, such as 2 or 0.5.")
    return weight
