"""Fuzz the readers, the tokeniser and the solvers' inputs, under bounds checks and AddressSanitizer.

    python scripts/fuzz.py [--seconds 120] [--seed 0] [TARGET...]

It copies the packages to --folder, builds them there with gcc, and gives each target mutated samples. An input must be
read or refused with a message. Anything else is a finding, and so is a result that differs from a slow obvious
version's. Findings are saved in the folder; after a crash or a hang, the culprit is the file `input` there.
"""

import argparse
import contextlib
import faulthandler
import io
import json
import math
import os
import shutil
import signal
import struct
import subprocess
import sys
import time
import traceback
import unicodedata
import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
INPUT = Path("input")
HANG_SECONDS = 60
PIECES = [
    *(b"\n", b"\r", b"\r\n", b"\t", b" ", b":", b"#", b",", b";", b'"', b'""', b"\0", b"\xff", b"\xef\xbb\xbf"),
    *(b"-", b"+", b".", b"e", b"0", b"1", b"e-320", b"e308", b"nan", b"2147483647", b"2147483648", b"9" * 25),
    *(b"qid:", b"w\n", b"# labels 1 2 3\n", b"# nbsvm", b"label", b"text", b"__label__", b"{", b"[", b"null", b"\\"),
]
JSON_VALUES = [None, True, -1, 0, 1, 2, 17, 2**31, 2**64, 0.5, math.nan, math.inf, "", "x", "<f8", [], [0], [[]], {}]
TEXTS = [
    "a\tgood film, good\nb\tbad film\nc\t映画 good\na\tfine café\nb\tbad bad\nc\t映画\n",
    'Title,,\nid,text,label\n1,"one, ""two""\nthree",a\n2,four,b\n,,\n3,,a\n',
    'label;text\r\n1;"x;y"\r\n0;z\r\n',
    '{"text": "one", "label": "a", "id": 1}\n{"text": ["two", null], "label": [1, 2], "id": 2}\n',
    '[{"doc": {"text": "one"}, "text": "", "label": {"a": 1, "b": 0.2}, "answer": "accept"},\n {"label": [0, 1]}]',
    "text,label\none,['a' 'b']\ntwo,\"{'a': 1, 'b': 0}\"\nthree,[0 1 0]\nfour,['\\x41']\n",
    "__label__a one two\n__label__b __label__a three\n",
]
SCRIPTS = "aZ9 \t\n.'ßİΣς\u0301\u0323\u200d\u200b\ufe0f\u3099ｶﾞか映\u1100\u1161\u11a8각ﷺ㎡ﬁ\ud800😀कि\0"


def mutated(chance: Random, samples: Sequence[bytes]) -> bytes:
    data = bytearray(chance.choice(samples))
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        start = chance.randint(0, len(data))
        end = start + chance.choice((0, 0, 1, 1, 2, 8, len(data)))
        other = chance.choice(samples)
        borrowed = other[(at := chance.randint(0, len(other))) : at + chance.randint(1, 60)]
        piece = chance.choice((b"", chance.randbytes(1), borrowed, *chance.choices(PIECES, k=3)))
        data[start:end] = piece * chance.choice((1, 1, 1, 1, 1, 2, 300))
    return bytes(data)


@cache
def cases(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted((ROOT / "tests/cases").glob(pattern))]


def run(*args: object) -> bool:
    """Run a command in this process, and say whether it succeeded. Only a refusal with a message is caught."""
    from click.testing import CliRunner

    from nbsvm_cli.commands.main import cli

    return not CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False).exit_code


def svmlight(chance: Random) -> bool:
    from nbsvm_cli.formats.svmlight import SvmlightInput, format_rows

    INPUT.write_bytes(data := mutated(chance, cases("clean.svm", "same*.svm*", "ok*.svm")))
    found = []
    for block in SvmlightInput([str(INPUT)], block_bytes=chance.choice((3, 40, 4096))).map(lambda block: block):
        format_rows(block.labels, block.rows)
        assert block.rows.values is not None
        pairs = list(zip((block.rows.indices + 1).tolist(), block.rows.values.tolist(), strict=True))
        ends = block.rows.indptr
        found += [(label, pairs[ends[row] : ends[row + 1]]) for row, label in enumerate(block.labels)]
    if not data.startswith(b"\x1f\x8b"):
        expected = []
        for line in data.removeprefix(b"\xef\xbb\xbf").splitlines():
            if fields := line.partition(b"#")[0].split():
                entries = [field.split(b":") for field in fields[1:] if not field.startswith(b"qid:")]
                expected.append((float(fields[0]), sorted((int(i), float(v)) for i, v in entries if float(v))))
        assert found == expected
    return True


def ratios(chance: Random) -> bool:
    from nbsvm_cli.formats.ratio_file import format_ratios, read_ratios

    INPUT.write_bytes(mutated(chance, [*cases("*.lcr"), b"# labels 3 1 2\n1\t1\t-2\t0.5\n4\t0\t1e-3\t7\n"]))
    format_ratios(read_ratios(str(INPUT)))
    data, model = ROOT / "tests/cases/clean.svm", ROOT / "tests/cases/clean.model"
    return run("data2lcr", INPUT, data) | run("sweep", "--lcr", INPUT, data, model)


def model(chance: Random) -> bool:
    from nbsvm_cli.formats.liblinear_model import format_model, read_model

    INPUT.write_bytes(
        mutated(chance, [*cases("clean.model", "ok*.model"), cases("clean.model")[0] + b"# nbsvm beta=0.5\n"])
    )
    first = read_model(str(INPUT))
    Path("again").write_bytes(b"".join(format_model(first)))
    assert read_model("again").weights.tolist() == first.weights.tolist()
    data = ROOT / "tests/cases/clean.svm"
    run("explain", INPUT, *chance.choice(((), ("--lcr", data.with_suffix(".lcr")))))
    run("sweep", data, INPUT, "--lcr", data.with_suffix(".lcr"), "--metric", chance.choice(("auc", "f1", "macro-f1")))
    return run("predict", data, INPUT, *chance.choice(((), ("-b", 1)))) | run("sweep", data, INPUT)


def grid(chance: Random) -> bool:
    """Cross-validate a few rows, with repeats, rare classes and rows without features."""
    labels = chance.choices(chance.choice(((0, 1), (-1, 1, 1, 7), (1, 2, 3, 4))), k=chance.randint(1, 12))
    pairs = ([f"{i}:{chance.choice((1, -2))}" for i in (1, 2, 5, 90) if chance.random() < 0.4] for _ in labels)
    choices = {"--folds": (2, 3, 9), "--norm": ("after", "before", "none"), "-s": range(8), "-B": (-1, 0, 1)}
    choices["--metric"] = ("accuracy", "macro-f1", "f1", "auc")
    flags = [f"{flag} {chance.choice(values)}" for flag, values in choices.items()]
    flags += chance.sample(("--baseline", "--split-repeats", "--json", "--alphas 1e-9,1e9"), 2)
    rows = (" ".join([str(label), *own]) for label, own in zip(labels, pairs, strict=True))
    INPUT.write_text(f"# {' '.join(flags)}\n" + "\n".join(rows))
    return run("sweep", INPUT, *" ".join(flags).split())


def vectors(chance: Random) -> bool:
    from nbsvm_cli.formats.word_vectors import read_vectors

    INPUT.write_bytes(mutated(chance, cases("*.vec", "*.bin")))
    table = read_vectors(str(INPUT))
    assert len(table.words) == len(table.vectors) and all(map(math.isfinite, table.vectors.flat))
    return True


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
    options = TextOptions(**{name: chance.choice(some) for name, some in choices.items() if chance.random() < 0.12})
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
    from nbsvm_cli.formats.documents.cells import Table
    from nbsvm_cli.formats.documents.copying import copy_rows
    from nbsvm_cli.formats.documents.writing import OUTPUT_FORMATS, file_bytes

    kind = chance.choice(OUTPUT_FORMATS) if chance.random() < 0.2 else None
    parts = (
        copy_rows(batch.records, batch.rows, kind, Table(["score"], [["0.5"] * len(batch.rows)], [0]))
        for batch in source._replace(whole=True).batches()
    )
    b"".join(file_bytes(parts))


def cells(chance: Random) -> bool:
    import csv

    from nbsvm_cli.formats.documents.blocks import Block

    data, delimiter = mutated(chance, [sample.encode() for sample in TEXTS]) + b"\n", chance.choice(",;\t")
    INPUT.write_bytes(data)
    Block(data, 1, chance.choice("\t\n"), False, chance.randrange(4)).rows()
    block = Block(data, 1, delimiter, True, last=True)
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
    found = [[cell.lstrip(" ") for cell in row] for row in block.rows()]
    assert found == [[cell.lstrip(" ") for cell in row or [""]] for row in expected] and not block.unpaired.any()
    return True


@cache
def sample_table(kind: str) -> bytes:
    import datetime

    from nbsvm_cli.formats.documents.cells import Table
    from nbsvm_cli.formats.documents.writing import file_bytes, render

    columns: list[list[Any]] = [["one", None], [3.0, 1.5], [datetime.date(2026, 1, 2), None], [["a"], []]]
    return b"".join(file_bytes([render(Table(["text", "label", "when", "tags"], columns, typed=True), kind)]))


def tables(chance: Random) -> bool:
    import zipfile

    from nbsvm_cli.formats.documents.reader import TextInput

    kind = chance.choice(("xlsx", "parquet"))
    data = bytearray(sample_table(kind))
    data[chance.randrange(len(data))] = chance.randrange(256)
    INPUT.write_bytes(data)
    if kind == "xlsx" and chance.random() < 0.8:  # damage inside the archive, where no checksum catches it
        with zipfile.ZipFile(io.BytesIO(sample_table(kind))) as whole, zipfile.ZipFile(INPUT, "w") as damaged:
            chosen = chance.choice([name for name in whole.namelist() if name.startswith("xl/")])
            for name in whole.namelist():
                damaged.writestr(name, mutated(chance, [whole.read(name)]) if name == chosen else whole.read(name))
    copy_back(TextInput([str(INPUT)], purpose=chance.choice(("learn", "answer"))), chance)
    return True


def tokens(chance: Random) -> bool:
    from nbsvm_cli.text import tokens
    from nbsvm_cli.text.ngrams import Ngrams

    alphabet = [
        *chance.choices(SCRIPTS, k=8),
        *(chr(chance.randrange(chance.choice((0x3000, 0x110000)))) for _ in "abc"),
    ]
    texts = ["".join(chance.choices(alphabet, k=chance.choice((0, 1, 5, 80)))) for _ in range(chance.randrange(4))]
    INPUT.write_text(json.dumps(texts))
    spaced = ["".join(map(tokens._spaced, unicodedata.normalize("NFKC", text).lower())) for text in texts]
    assert tokens.split(texts, "word") == [text.split() for text in spaced]
    assert tokens.split(texts, "space") == [text.encode(errors="replace").decode().split() for text in texts]
    shortest = chance.randint(1, 10)
    characters = chance.choice((None, (shortest, chance.randint(shortest, 10))))
    Ngrams(chance.choice(("word", "space")), chance.randint(0, 10), characters).scan(texts)
    return True


@cache
def stored(*commands: str) -> list[bytes]:
    """Return the files that these commands save from a sample text."""
    Path("text.tsv").write_text(TEXTS[0] * 5)
    Path("words.vec").write_bytes(cases("clean.vec")[0])
    files = []
    for command in commands:
        if not run(*command.split(), "saved", "text.tsv"):
            sys.exit(f"cannot make a sample with `{command}`")
        files.append(Path("saved").read_bytes())
    return files


def forged(chance: Random, samples: Sequence[bytes]) -> bytes:
    """Change one of our own files, and mostly mend its checksum, so that the checks behind that are reached."""
    if chance.random() < 0.1:
        return mutated(chance, samples)
    data = chance.choice(samples)
    end = 24 + struct.unpack_from("<Q", data, 8)[0]
    header, body = json.loads(data[24:end]), bytearray(data[end:-4])
    if chance.random() < 0.5:
        node = header[chance.choice(("meta", "arrays"))]
        while True:
            key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or chance.random() < 0.2:
                break
            node = node[key]
        if chance.random() < 0.15:
            del node[key]
        else:
            node[key] = chance.choice(
                [*JSON_VALUES, *([node[key] - 1, node[key] + 1] * 9 if type(node[key]) is int else [])]
            )
    else:
        for _ in range(chance.choice((1, 4, 40))):
            word = chance.choice((chance.randbytes(4), b"\xff" * 4, b"\xff\xff\xff\x7f", b"\0" * 4, b"\x09\0\0\0"))
            body[(at := chance.randrange(len(body) // 4) * 4) : at + 4] = word
    packed = json.dumps(header).encode()
    packed += b" " * (-(24 + len(packed)) % 64)
    whole = data[:8] + struct.pack("<QQ", len(packed), 28 + len(packed) + len(body)) + packed + body
    return whole + struct.pack("<I", zlib.crc32(whole))


def vocabulary(chance: Random) -> bool:
    samples = stored("vectorize --save-vocab", "vectorize --ngrams 2 --chars 2:3 --features tfidf --save-vocab")
    INPUT.write_bytes(forged(chance, samples))
    return run("vectorize", "--vocab", INPUT, "text.tsv")


@cache
def other_classifiers() -> list[bytes]:
    """Return version 1 files, and models with sparse tables: by feature, and by class with a shortlist."""
    files = [path.read_bytes() for path in sorted((ROOT / "tests/stored").glob("version1*.model"))]
    for classes, options in ((12, "--max-size 7kB"), (12, "--norm after"), (310, "--ngrams 1"), (310, "--label-sep ,")):
        Path("many.tsv").write_text(
            "".join(f"c{row % classes}\tgood w{row % classes} {row}\n" for row in range(2 * classes))
        )
        if not run("fit", "many.tsv", *options.split(), "-o", "saved"):
            sys.exit(f"cannot make a sample with `{options}`")
        files.append(Path("saved").read_bytes())
    return files


def classifier(chance: Random) -> bool:
    options = ("", "--norm after --max-features 9", "--features tfidf --label-sep ,", "--chars 2:3")
    samples = stored(*(f"fit {more} -o" for more in (*options, "--features scdv --vectors words.vec --clusters 2")))
    INPUT.write_bytes(forged(chance, [*samples, *other_classifiers()]))
    command, *more = chance.choice(
        ("classify --scores text.tsv", "evaluate text.tsv", "explain text.tsv", "explain")
    ).split()
    return run(command, INPUT, *more)


def graph(chance: Random) -> bool:
    """Whatever ONNX graph passes our check must, as protobuf reads it, hold no external data and no custom operator."""
    import onnx
    from google.protobuf.message import DecodeError

    from nbsvm_cli.text.encoder.graph import check_graph

    tensor = onnx.helper.make_tensor("t", onnx.TensorProto.FLOAT, [1], [1.0])
    if chance.random() < 0.4:
        tensor.external_data.add(key="location", value="elsewhere")
    node = onnx.helper.make_node("Constant", [], ["c"], value=tensor, domain=chance.choice(("", "", "custom")))
    branch = onnx.helper.make_node("If", ["x"], ["y"], then_branch=onnx.helper.make_graph([node], "inner", [], []))
    model = onnx.helper.make_model(onnx.helper.make_graph([branch], "outer", [], []))
    data = bytearray(model.SerializeToString())
    data[chance.randrange(len(data))] = chance.randrange(256)
    INPUT.write_bytes(data := chance.choice((data, mutated(chance, [bytes(data)]))))
    try:
        check_graph(memoryview(data))
        model.ParseFromString(bytes(data))
    except (DecodeError, ValueError):
        return False
    assert "external_data {" not in str(model) and 'domain: "custom"' not in str(model.graph)
    return True


def scdv(chance: Random) -> bool:
    INPUT.write_bytes(forged(chance, stored("scdv-fit --vectors words.vec --clusters 2 -o")))
    return run("scdv-transform", INPUT, "text.tsv") | run("scdv-clusters", INPUT)


def answers(chance: Random) -> bool:
    forms = (
        b"1\t0.5\n-1\t-2\n1\t1\n-1\t-1\n1\t3\n",
        b"labels 1 -1\n" + b"1 0.7 0.3\n" * 5,
        b"id,label,score\n" + b"7,-1,0.9\n" * 5,
        b'{"label": ["1"], "score": 0.9}\n' * 5,
        b"line,label,predicted,score,text,label_score\n" + b"".join(b"%d,1,1,0.9,x,0.9\n" % n for n in range(1, 6)),
        b"1\tsome text\t-1\t0.8\n" * 5,
    )
    INPUT.write_bytes(mutated(chance, forms))
    Path("key.tsv").write_text("1\tsome text\n-1\tsome text\n" * 2 + "\n1\tsome text\n")
    data = chance.choice((ROOT / "tests/cases/clean.svm", "key.tsv"))
    metric = chance.choice(("accuracy", "macro-f1", "auc"))
    return run("compare", data, INPUT, INPUT, "--metric", metric, "--samples", 100)


def info(chance: Random) -> bool:
    own = stored("fit -o", "vectorize --save-vocab", "scdv-fit --vectors words.vec --clusters 2 -o")
    INPUT.write_bytes(forged(chance, own) if chance.random() < 0.7 else mutated(chance, cases("clean.*")))
    return run("info", INPUT) | run("info", INPUT, "--json")


def train(chance: Random) -> bool:
    """Give liblinear tiny, degenerate and extreme problems."""
    sizes = (1, 1, 1, 0.5, -2, *chance.choices((1e30, -1e30, 1e-30, 1e-160, 1e-310), k=2))
    solver = chance.choice((0, 1, 2, 3, 4, 5, 6, 7, 11, 12, 13, 21))
    labels = chance.choices((0, *sizes) if 10 < solver < 20 else (-1, 0, 1, 2, 2**31 - 1), k=chance.randint(1, 7))
    rows = [
        " ".join([str(label), *(f"{i}:{chance.choice(sizes)}" for i in (1, 2, 5) if chance.random() < 0.6)])
        for label in labels
    ]
    flags = [f"-s {solver}", *chance.choice(([], [], ["-v 2"], ["-v 9"], ["-C"], ["-B 1 -R"]))]
    flags += [
        f"-{flag} {abs(chance.choice(sizes))}" for flag in ("c", "e", "p", "n", "B", "w1") if chance.random() < 0.2
    ]
    INPUT.write_text(f"# {' '.join(flags)}\n" + "\n".join(rows))
    return run("train", "-q", *" ".join(flags).split(), INPUT, "-")


TARGETS: dict[str, Callable[[Random], bool]] = {
    target.__name__: target
    for target in (
        svmlight,
        ratios,
        graph,
        model,
        grid,
        vectors,
        text,
        cells,
        tables,
        tokens,
        vocabulary,
        classifier,
        scdv,
        answers,
        info,
        train,
    )
}


def fuzz(name: str, seconds: float, seed: int) -> int:
    """Run one target, and return the number of distinct findings."""
    from nbsvm_cli.errors import NbsvmError

    chance, end = Random(seed), time.monotonic() + seconds
    tried = accepted = 0
    findings = set()
    faulthandler.register(signal.SIGALRM, chain=True)  # shows where it hangs, then ends the process
    while tried == 0 or time.monotonic() < end:
        tried += 1
        signal.alarm(HANG_SECONDS)
        try:
            with contextlib.redirect_stderr(io.StringIO()), contextlib.suppress(NbsvmError):
                accepted += TARGETS[name](chance)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (finding := (type(error), place.filename, place.lineno)) not in findings:
                findings.add(finding)
                print(f"Finding, saved as {shutil.copy(INPUT, Path(f'{name}-{tried}').resolve())}")
                traceback.print_exc(-3, sys.stdout)
    signal.alarm(0)
    print(f"{name}: {tried:,} inputs in {seconds:g} s, {accepted:,} accepted, {len(findings)} findings", flush=True)
    return len(findings)


def build_checked(folder: Path) -> dict[str, str]:
    """Build a checked copy of the packages, and return the environment that runs it."""
    for package in ("nbsvm_cli", "scdv_cli"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("*.so"), dirs_exist_ok=True)
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy2(ROOT / name, folder)
    flags = {"CC": "gcc", "CFLAGS": "-fsanitize=address", "LDFLAGS": "-fsanitize=address", "NBSVM_CHECKED": "1"}
    subprocess.run(
        [sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=folder, env=os.environ | flags, check=True
    )
    libraries = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    return os.environ | {
        "PYTHONPATH": str(folder),
        "LD_PRELOAD": " ".join(libraries),
        "PYTHONMALLOC": "malloc",  # Python's own pools would hide small overruns
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0",
        "OPENBLAS_NUM_THREADS": "1",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: {' '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=120, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "fuzz")
    parser.add_argument("--no-build", action="store_true", help="fuzz the installed packages as they are")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {' '.join(unknown)}")
    folder, targets = options.folder.resolve(), options.targets or list(TARGETS)
    folder.mkdir(parents=True, exist_ok=True)
    if options.no_build:
        os.chdir(folder)
        return int(sum(fuzz(name, options.seconds, options.seed) for name in targets) > 0)
    environment = build_checked(folder)
    again = [
        sys.executable,
        __file__,
        "--no-build",
        f"--folder={folder}",
        f"--seconds={options.seconds}",
        f"--seed={options.seed}",
    ]
    # A crash stops the run, so that the next target does not overwrite its input.
    return int(any(subprocess.run([*again, name], env=environment).returncode for name in targets))


if __name__ == "__main__":
    sys.exit(main())
