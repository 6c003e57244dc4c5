"""Targets: the files of the stage commands, and the solvers."""

import math
from pathlib import Path
from random import Random

from fuzzing.samples import INPUT, ROOT, Valid, cases, mutated, run


def svmlight(chance: Random) -> bool:
    from nbsvm_cli.formats.svmlight import SvmlightInput, format_rows

    INPUT.write_bytes(data := mutated(chance, cases("clean.svm", "same*.svm*", "ok*.svm")))
    rows = []
    for block in SvmlightInput([str(INPUT)], block_bytes=chance.choice((3, 40, 4096))).map(lambda block: block):
        format_rows(block.labels, block.rows)
        assert block.rows.values is not None
        pairs = list(zip((block.rows.indices + 1).tolist(), block.rows.values.tolist(), strict=True))
        ends = block.rows.indptr
        rows += [(label, pairs[ends[row] : ends[row + 1]]) for row, label in enumerate(block.labels)]
    if not data.startswith(b"\x1f\x8b"):
        expected = []
        for line in data.removeprefix(b"\xef\xbb\xbf").splitlines():
            if fields := line.partition(b"#")[0].split():
                entries = [field.split(b":") for field in fields[1:] if not field.startswith(b"qid:")]
                expected.append((float(fields[0]), sorted((int(i), float(v)) for i, v in entries if float(v))))
        assert rows == expected
    return True


def ratios(chance: Random) -> bool:
    from nbsvm_cli.formats.ratio_file import format_ratios, read_ratios

    INPUT.write_bytes(
        mutated(chance, [*cases("clean.lcr", "*.lcr"), b"# labels 3 1 2\n1\t1\t-2\t0.5\n4\t0\t1e-3\t7\n"])
    )
    format_ratios(read_ratios(str(INPUT)))
    data, model = ROOT / "tests/cases/clean.svm", ROOT / "tests/cases/clean.model"
    return run("data2lcr", INPUT, data) & run("sweep", "--lcr", INPUT, data, model)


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
    return run("predict", data, INPUT, *chance.choice(((), ("-b", 1)))) & run("sweep", data, INPUT)


def grid(chance: Random) -> bool:
    """Cross-validate a few rows, with repeats, rare classes and rows without features."""
    labels = chance.choices(chance.choice(((0, 1), (-1, 1, 1, 7), (1, 2, 3, 4))), k=chance.randint(1, 12))
    pairs = ([f"{i}:{chance.choice((1, -2))}" for i in (1, 2, 5, 90) if chance.random() < 0.4] for _ in labels)
    choices = {"--folds": (2, 3, 9), "--norm": ("after", "before", "none"), "-s": range(8), "-B": (-1, 0, 1)}
    choices["--metric"] = ("accuracy", "macro-f1", "f1", "auc")
    flags = [f"{flag} {chance.choice(values)}" for flag, values in choices.items()]
    flags += chance.sample(("--baseline", "--split-repeats", "--json", "--alphas 1e-9,1e9"), 2)
    rows = (" ".join([str(label), *features]) for label, features in zip(labels, pairs, strict=True))
    INPUT.write_text(f"# {' '.join(flags)}\n" + "\n".join(rows))
    return run("sweep", INPUT, *" ".join(flags).split())


def vectors(chance: Random) -> bool:
    from nbsvm_cli.formats.word_vectors import read_vectors

    INPUT.write_bytes(mutated(chance, cases("clean.vec", "*.vec", "*.bin")))
    table = read_vectors(str(INPUT))
    assert len(table.words) == len(table.vectors) and all(map(math.isfinite, table.vectors.flat))
    return True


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
    if isinstance(chance, Valid):
        flags, rows = [], ["1 1:1", "-1 2:1"]
    INPUT.write_text(f"# {' '.join(flags)}\n" + "\n".join(rows))
    return run("train", "-q", *" ".join(flags).split(), INPUT, "-")
