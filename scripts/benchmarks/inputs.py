"""The input files of the benchmarks, named DATA.SUFFIX. Each is made once, when a command first names it."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from reproduction import vowpal
from reproduction.encoder import ENCODER
from reproduction.rows import Row, read_columns, read_rows, write_rows

from benchmarks import formats, made_up
from benchmarks.case import PROGRAM

SAMPLE = Path(__file__).resolve().parents[2] / "data"
TENFOLD = {"imdb10": "imdb", "tweet-emoji10": "tweet-emoji", "tib-en10": "tib-en"}
PASSAGES = {"classes1000": 1000, "classes5000": 5000}
MULTI_LABEL = ("reuters", "goemotions", "tib-en", "tib-en10")
VW_CLASSES = {"20news": 20, "tweet-emoji": 20, "livedoor": 9, "reuters": 90, "massive": 60}
ALL_LANGUAGES = "massive"  # the corpus has a folder for each
BASELINE_SECONDS = 60
ROWS = re.compile(rf"(train|test)\.(tsv|{'|'.join(formats.WRITERS)})")

# How to make DATA.SUFFIX, where {c} is DATA. These are in nbsvm's own formats, so each release makes its own.
MODELS = {
    "fit": "nbsvm fit {c}.train.tsv{reading} -o {c}.fit",
    "encoder.fit": "nbsvm fit {c}.train.tsv --encoder " + ENCODER + " -o {c}.encoder.fit",
    "ungated.fit": "nbsvm fit {c}.train.tsv --encoder " + ENCODER + " --no-cascade -o {c}.ungated.fit",
    "vocab": "nbsvm vectorize {c}.train.tsv --ngrams 2 --save-vocab {c}.vocab -o out",
    "scdv": "nbsvm scdv-fit {c}.train.tsv -o {c}.scdv",
}
RECIPES = MODELS | {
    "train.svm": "nbsvm vectorize {c}.train.tsv --vocab {c}.vocab -o {c}.train.svm",
    "test.svm": "nbsvm vectorize {c}.test.tsv --vocab {c}.vocab -o {c}.test.svm",
    "lcr": "nbsvm calc-lcr 1 {c}.train.svm -o {c}.lcr",
    "train.new": "nbsvm data2lcr {c}.lcr {c}.train.svm -o {c}.train.new",
    "test.new": "nbsvm data2lcr {c}.lcr {c}.test.svm -o {c}.test.new",
    "model": "nbsvm train {c}.train.new -o {c}.model",
    "train.unit": "nbsvm data2binary --unit {c}.train.svm -o {c}.train.unit",
    "test.unit": "nbsvm data2binary --unit {c}.test.svm -o {c}.test.unit",
    "unit.model": "nbsvm train {c}.train.unit -o {c}.unit.model",
    "lcr.model": "nbsvm train --lcr {c}.lcr --norm before {c}.train.svm -o {c}.lcr.model",
    "dense": "head -n 10000 {c}.test.tsv > out.tsv; nbsvm scdv-transform {c}.scdv out.tsv -o {c}.dense",
    "dense.model": "nbsvm train {c}.dense -o {c}.dense.model",
    "vw.model": vowpal.PROGRAM + " -d {c}.train.vw{vw_classes} " + vowpal.OPTIONS + " -f {c}.vw.model",
    # The epochs make no difference to the time of predicting.
    "chars.bin": "fasttext supervised -input {c}.train.ft -output out -wordNgrams 2 -minn 2 -maxn 5 -dim 50 -epoch 1"
    " -bucket 500000 -verbose 0; mv out.bin {c}.chars.bin",
    "head": PROGRAM + " sentence_fit {c}.train.tsv -o {c}.head",
    "train.tfidf": PROGRAM + " tfidf {c}.train.tsv {c}.test.tsv {c}",
    "test.tfidf": "test -f {c}.train.tfidf",  # whose recipe writes both
    "omikuji": PROGRAM + " tree_train Omikuji {c}.train.tfidf -o {c}.omikuji",
    "napkinxc": PROGRAM + " tree_train napkinXC {c}.train.tfidf -o {c}.napkinxc",
}


def reading(data: str) -> str:
    return " --label-sep ," if data in MULTI_LABEL else ""


def recipe(data: str, suffix: str) -> str:
    """Return the command that makes DATA.SUFFIX. A case that times it leaves the file for the cases after it."""
    vw_classes = f" --oaa {VW_CLASSES[data]}" if data in VW_CLASSES else ""
    return RECIPES[suffix].format(c=data, reading=reading(data), vw_classes=vw_classes)


def named_inputs(command: str) -> list[tuple[str, str]]:
    """Return the DATA and the SUFFIX of each input that a command names."""
    names = re.findall(r"(?<!-[of] )(?<!\S)([\w-]+)\.([\w.]+)", command)
    return [(data, suffix) for data, suffix in names if suffix in RECIPES or ROWS.fullmatch(suffix)]


class Inputs:
    """Makes files in the folder `work`, running the recipes with this environment."""

    def __init__(self, corpora: Path, work: Path, environment: Mapping[str, str]) -> None:
        self.corpora, self.work, self.environment = corpora, work, environment
        work.mkdir(parents=True, exist_ok=True)

    def provide(self, command: str, *, but: tuple[str, str] | None = None) -> None:
        for data, suffix in named_inputs(command):
            if (data, suffix) != but and not (self.work / f"{data}.{suffix}").exists():
                self.make(data, suffix)

    def make(self, data: str, suffix: str) -> None:
        if suffix in RECIPES:
            command = recipe(data, suffix)
            self.provide(command, but=(data, suffix))
            self.run(command)
            return
        part, kind = suffix.split(".")
        partial = self.work / f"{data}.{suffix}.part"
        if kind == "tsv":
            write_rows(partial, self._rows(data, part))
        else:
            self.provide(f"{data}.{part}.tsv")
            formats.WRITERS[kind](partial, read_rows(self.work / f"{data}.{part}.tsv"))
        partial.replace(self.work / f"{data}.{suffix}")

    def run(self, command: str, *wrapper: str) -> subprocess.CompletedProcess[str]:
        """Run a command among the files, by way of a `wrapper` such as time. It must succeed."""
        arguments = [*wrapper, "bash", "-eo", "pipefail", "-c", command]
        return subprocess.run(
            arguments, cwd=self.work, env=self.environment, capture_output=True, text=True, check=True
        )

    def _rows(self, data: str, part: str) -> Iterable[Row]:
        if data == "tiny":
            return read_rows(SAMPLE / f"{part}.tsv")[: 5 if part == "test" else None]
        if data in TENFOLD:
            return made_up.tenfold(list(self._rows(TENFOLD[data], part)), new_labels=data in MULTI_LABEL)
        if data in PASSAGES:
            return made_up.passages(read_columns(self.corpora / "tib-en/train.tsv.gz")[1], PASSAGES[data], part)
        if data == ALL_LANGUAGES:
            languages = sorted(path for path in (self.corpora / data).iterdir() if path.is_dir())
            return [row for language in languages for row in read_rows(language / f"{part}.tsv.gz")]
        unsplit = self.corpora / data / "all.tsv.gz"
        return read_rows(unsplit if unsplit.exists() else unsplit.with_name(f"{part}.tsv.gz"))


class BaselineInputs(Inputs):
    """For another release of nbsvm, which makes its own models, shares all other files, and has a time limit."""

    def __init__(self, shared: Inputs, work: Path, environment: Mapping[str, str]) -> None:
        super().__init__(shared.corpora, work, environment)
        self._shared = shared

    def run(self, command: str, *wrapper: str) -> subprocess.CompletedProcess[str]:
        return super().run(command, "timeout", str(BASELINE_SECONDS), *wrapper)

    def make(self, data: str, suffix: str) -> None:
        if suffix in MODELS:
            super().make(data, suffix)
        else:
            name = f"{data}.{suffix}"
            self._shared.provide(name)
            (self.work / name).unlink(missing_ok=True)
            (self.work / name).symlink_to((self._shared.work / name).resolve())
