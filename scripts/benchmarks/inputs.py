"""The input files of scripts/benchmarks/speed.py. Each is made once, when first asked for.

Run alone, it writes ten times IMDB: python scripts/benchmarks/inputs.py data/imdb/train.tsv.gz imdb10.tsv
"""

import csv
import gzip
import random
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from nbsvm_cli.formats.files import write_lines
from nbsvm_cli.text.tokens import split

# name: (training file, test file) under the corpora folder
CORPORA = {
    "imdb": ("imdb/train.tsv.gz", "imdb/test.tsv.gz"),
    "20news": ("20news/train.tsv.gz", "20news/test.tsv.gz"),
    "tweets": ("tweet-emoji/train.tsv.gz", "tweet-emoji/test.tsv.gz"),
    "reuters": ("reuters/train.tsv.gz", "reuters/test.tsv.gz"),
    "livedoor": ("livedoor/all.tsv.gz", "livedoor/all.tsv.gz"),
}
COMMON_WORDS = 2000
FASTTEXT = (
    "fasttext supervised -input {c}.train.ft -output {c}.ft -wordNgrams 2 -lr 1 -epoch 25 -dim 50 -thread 2 -verbose 0"
)
# How to make NAME.SUFFIX with other programs. {c} is the name.
RECIPES = {
    "vocab": "nbsvm vectorize {c}.train.tsv --ngrams 2 --save-vocab {c}.vocab -o {c}.train.svm",
    "train.svm": "nbsvm vectorize {c}.train.tsv --vocab {c}.vocab -o {c}.train.svm",
    "test.svm": "nbsvm vectorize {c}.test.tsv --vocab {c}.vocab -o {c}.test.svm",
    "lcr": "nbsvm calc-lcr 1 {c}.train.svm -o {c}.lcr",
    "train.new": "nbsvm data2lcr {c}.lcr {c}.train.svm -o {c}.train.new",
    "test.new": "nbsvm data2lcr {c}.lcr {c}.test.svm -o {c}.test.new",
    "model": "nbsvm train {c}.train.new {c}.model",
    "train.unit": "nbsvm data2binary --unit {c}.train.svm -o {c}.train.unit",
    "test.unit": "nbsvm data2binary --unit {c}.test.svm -o {c}.test.unit",
    "unit.model": "nbsvm train {c}.train.unit {c}.unit.model",
    "lcr.model": "nbsvm train --lcr {c}.lcr --norm before {c}.train.svm {c}.lcr.model",
    "fit": "nbsvm fit {c}.train.tsv -o {c}.fit",
    "ft.bin": FASTTEXT,
    "scdv": "nbsvm scdv-fit {c}.train.tsv -o {c}.scdv",
    "dense": "nbsvm scdv-transform {c}.scdv {c}.test.tsv -o {c}.dense",
    "dense.model": "nbsvm train {c}.dense {c}.dense.model",
    "test.tsv.gz": "gzip -1 -k {c}.test.tsv",
    "test.new.gz": "gzip -1 -k {c}.test.new",
}


def read_rows(path: Path) -> list[tuple[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n").partition("\t")[::2] for line in file]


def tenfold(rows: list[tuple[str, str]]) -> Iterator[str]:
    """Yield ten copies. In each later one, half of the less common words are respelled, so the vocabulary grows."""
    pieces = [(label, re.split(r"(\w+)", text)) for label, text in rows]
    words = [word for word, _ in Counter(word for _, own in pieces for word in own[1::2]).most_common()]
    for copy in range(10):
        chance = random.Random(copy)
        respelled = {word: f"{word}{copy}x" for word in words[COMMON_WORDS:] if copy and chance.random() < 0.5}
        for label, own in pieces:
            yield f"{label}\t{''.join(map(respelled.get, own, own))}"


class Inputs:
    """Makes, in a working folder, the files that a command line names as CORPUS.SUFFIX."""

    def __init__(self, corpora: Path, work: Path) -> None:
        self._corpora, self._work = corpora, work

    def provide(self, command: str, *, but: str = "") -> None:
        for corpus, suffix in re.findall(rf"\b({'|'.join(CORPORA)}|imdb10|tiny)\.([\w.]+)", command):
            if suffix not in (but, "ft") and not (self._work / f"{corpus}.{suffix}").exists():
                self._make(corpus, suffix)

    def _make(self, corpus: str, suffix: str) -> None:
        path = self._work / f"{corpus}.{suffix}"
        if suffix in RECIPES:
            command = RECIPES[suffix].format(c=corpus)
            command += " --label-sep ," * (path.name == "reuters.fit")
            self.provide(command.partition(" -o ")[0], but=suffix)
            subprocess.run(command, shell=True, cwd=self._work, check=True)
            return
        part, kind = suffix.split(".")
        if kind == "tsv":
            write_lines(str(path), self._text(corpus, part))
            return
        self.provide(f"{corpus}.{part}.tsv")
        rows = read_rows(path.with_suffix(".tsv"))
        if kind == "csv":
            with open(path, "w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("label", "text"), *rows])
        else:
            write_lines(str(path), _for_peer(rows, kind))

    def _text(self, corpus: str, part: str) -> Iterator[str]:
        if corpus == "tiny":
            rows = read_rows(Path(__file__).parents[2] / "data" / f"{part}.tsv")[: 5 if part == "test" else None]
        else:
            rows = read_rows(self._corpora / CORPORA[corpus.removesuffix("10")][part == "test"])
        return tenfold(rows) if corpus == "imdb10" else map("\t".join, rows)


def _for_peer(rows: list[tuple[str, str]], kind: str) -> Iterator[str]:
    """Yield rows already cut into our tokens, for fastText ("ft") or Vowpal Wabbit ("vw")."""
    numbers = {
        label: number for number, label in enumerate(sorted({one for own, _ in rows for one in own.split(",")}), 1)
    }
    for labels, text in rows:
        words = " ".join(split([text], "word")[0])
        if kind == "ft":
            yield " ".join([*(f"__label__{label}" for label in labels.split(",")), words])
        else:
            yield f"{numbers[labels.split(',')[0]]} | {words.replace(':', 'COLON').replace('|', 'BAR')}"


if __name__ == "__main__":
    write_lines(sys.argv[2], tenfold(read_rows(Path(sys.argv[1]))))
