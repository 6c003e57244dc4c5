"""Targets: users' text and tables, and the tokeniser."""

import io
import json
from collections import Counter
from functools import cache
from random import Random
from typing import Any

from fuzzing.samples import INPUT, TEXTS, Valid, mutated, run, with_one_byte_changed

SCRIPTS = "aZ9 \t\n.'ßİi\u0307\u0640Σς\u0301\u0323\u200d\u200b\ufe0f\u3099ｶﾞか映\u1100\u1161\u11a8각ﷺ㎡ﬁ\ud800😀कि\0"


def text(chance: Random) -> bool:
    from nbsvm_cli.formats.documents.layout import FORMATS, TextOptions
    from nbsvm_cli.formats.documents.reader import TextInput

    INPUT.write_bytes(mutated(chance, [sample.encode() for sample in TEXTS]))
    choices: dict[str, Any] = {
        "format": FORMATS,
        "encoding": ("utf-16", "shift_jis"),
        "text": (("2",), ("text", "id"), ("3", "1"), ("doc.text",), ("text.0",)),
        "label": ("1", "2", "label", "id,label"),
        "id": ("1", "2", "id"),
        "label_sep": ",",
        "header": (True, False),
        "weight": ("1", "id"),
        "group": ("1", "id"),
        "skip_bad": (True,),
        "skip_unlabelled": (True,),
        "trained": ({"text": ["2"], "label": "3", "encoding": "cp1252"}, {"text": ["doc.text"], "header": True}),
    }
    names = [] if isinstance(chance, Valid) else [name for name in choices if chance.random() < 0.12]
    options = TextOptions(**{name: chance.choice(choices[name]) for name in names})
    source = TextInput([str(INPUT)], options, purpose=chance.choice(("learn", "convert", "answer")))

    def rows(source: TextInput) -> list[Any]:
        return [row for batch in source.batches() for row in zip(batch.lines, batch.texts, batch.labels, strict=True)]

    whole = rows(source)
    if source.purpose == "answer":  # which lone cells are labels depends on the rows seen so far
        assert len(rows(source._replace(chunk_bytes=7))) == len(whole)
    else:
        assert rows(source._replace(chunk_bytes=7)) == whole
    if chance.random() < 0.1:
        run("split", INPUT, "first", "second")
        run("vectorize", INPUT, "--save-vocab", "first")
    copy_back(source, chance)
    return True


def copy_back(source: Any, chance: Random) -> None:
    """Write an input's rows back with one more column, in their own format or another."""
    from nbsvm_cli.formats.documents.cells import OutputTable
    from nbsvm_cli.formats.documents.copying import copy_rows
    from nbsvm_cli.formats.documents.writing import OUTPUT_FORMATS, file_bytes

    kind = chance.choice(OUTPUT_FORMATS) if chance.random() < 0.2 else None
    parts = (
        copy_rows(batch.records, batch.rows, kind, OutputTable(["score"], [["0.5"] * len(batch.rows)], [0]))
        for batch in source._replace(whole=True).batches()
    )
    b"".join(file_bytes(parts))


def cells(chance: Random) -> bool:
    import csv

    from nbsvm_cli.formats.documents.blocks import TextBlock

    data, delimiter = mutated(chance, [sample.encode() for sample in TEXTS]) + b"\n", chance.choice(",;\t")
    INPUT.write_bytes(data)
    TextBlock(data, 1, chance.choice("\t\n"), False, chance.randrange(4)).rows()
    block = TextBlock(data, 1, delimiter, True, last=True)
    block.undecodable_rows([0])
    assert b"".join(block.raw(range(len(block)))) == data
    if data.count(b"\r") > data.count(b"\r\n"):  # the csv module would end a row there
        return True
    lines = io.StringIO(data.decode(errors="replace"), newline="\n")
    try:
        expected = list(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"))
    except csv.Error:
        assert block.unpaired.any()
        return False
    cut = [[cell.lstrip(" ") for cell in row] for row in block.rows()]
    assert cut == [[cell.lstrip(" ") for cell in row or [""]] for row in expected] and not block.unpaired.any()
    return True


@cache
def sample_table(kind: str) -> bytes:
    import datetime

    from nbsvm_cli.formats.documents.cells import OutputTable
    from nbsvm_cli.formats.documents.writing import file_bytes, render

    columns: list[list[Any]] = [["one", None], [3.0, 1.5], [datetime.date(2026, 1, 2), None], [["a"], []]]
    return b"".join(file_bytes([render(OutputTable(["text", "label", "when", "tags"], columns, typed=True), kind)]))


def tables(chance: Random) -> bool:
    import zipfile

    from nbsvm_cli.formats.documents.reader import TextInput

    kind = chance.choice(("xlsx", "parquet"))
    INPUT.write_bytes(with_one_byte_changed(chance, sample_table(kind)))
    if kind == "xlsx" and chance.random() < 0.8:  # damage inside the archive, where no checksum catches it
        with zipfile.ZipFile(io.BytesIO(sample_table(kind))) as whole, zipfile.ZipFile(INPUT, "w") as damaged:
            chosen = chance.choice([name for name in whole.namelist() if name.startswith("xl/")])
            for name in whole.namelist():
                damaged.writestr(name, mutated(chance, [whole.read(name)]) if name == chosen else whole.read(name))
    copy_back(TextInput([str(INPUT)], purpose=chance.choice(("learn", "answer"))), chance)
    return True


def tokens(chance: Random) -> bool:
    import numpy as np

    from nbsvm_cli.classifier.features.counting import count_ngrams
    from nbsvm_cli.text import tokens
    from nbsvm_cli.text.index import NgramIndex
    from nbsvm_cli.text.ngrams import Ngrams
    from nbsvm_cli.text.repeats import families, signatures

    alphabet = [
        *chance.choices(SCRIPTS, k=8),
        *(chr(chance.randrange(chance.choice((0x3000, 0x110000)))) for _ in "abc"),
    ]
    alphabet += [chr(chance.randrange(128)) * chance.choice((1, 17, 33, 70)) for _ in range(chance.randrange(8))]
    alphabet += [chance.choice("½Ж語㌀") * chance.choice((31, 33, 200)) for _ in range(chance.randrange(3))]
    texts = ["".join(chance.choices(alphabet, k=chance.choice((0, 1, 5, 80)))) for _ in range(chance.randrange(4))]
    INPUT.write_text(json.dumps(texts))
    spaced = ["".join(map(tokens._spaced, tokens.normalize(text))) for text in texts]
    assert tokens.split(texts, "word") == [text.split() for text in spaced]
    assert tokens.split(texts, "space") == [text.encode(errors="replace").decode().split() for text in texts]
    shortest = chance.randint(1, 10)
    characters = chance.choice((None, (shortest, chance.randint(shortest, 10))))
    words, head = chance.choice((2, chance.randint(0, 10))), chance.choice((None, None, 1, 7))
    ngrams = Ngrams(chance.choice(("word", "space")), words, characters, head)
    copies = [*texts, *texts, *(f"1 {text}" for text in texts)]
    family_of = families(signatures(copies, ngrams.tokens), np.zeros(len(copies), np.int64)).tolist()
    assert family_of[: len(texts)] == family_of[len(texts) : 2 * len(texts)]
    scan, bare = ngrams.scan(texts), ngrams.scan(texts, counts=False, spans=chance.random() < 0.5)
    assert scan.keys.tolist() == bare.keys.tolist()
    matrix = count_ngrams(texts, ngrams, 2, weighted=chance.random() < 0.5, threads=1)
    shared = sorted(key for key, count in Counter(scan.keys.tolist()).items() if count > 1)
    assert sorted(matrix.names.keys.tolist()) == shared
    places = NgramIndex.of(np.array(shared, np.uint64)).find(scan.keys)
    numbers = {key: number for number, key in enumerate(shared)}
    assert places.tolist() == [numbers.get(key, -1) for key in scan.keys.tolist()]
    return True
