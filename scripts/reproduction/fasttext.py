"""The fastText peer, through its program, on the tokens of nbsvm's tokeniser."""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from nbsvm_cli.text.tokens import batches, split
from reproduction.datasets import Dataset, Labels, chosen
from reproduction.ours import scratch
from reproduction.rows import write_lines

OPTIONS = "-wordNgrams 2 -lr 1 -epoch 25 -dim 50 -thread 1 -verbose 0"
# Words alone would be unfair to it where the classes are languages. Later options win.
CORPUS_OPTIONS = {"lid-lingua": "-wordNgrams 1 -minn 2 -maxn 4 -epoch 10"}
MOST_BUCKETS = 2_000_000  # its default
LABEL = "__label__"


def tokenized(texts: Sequence[str]) -> list[str]:
    return [" ".join(tokens) for batch in batches(texts) for tokens in split(batch, "word")]


def labelled(labels: Iterable[Iterable[str]], texts: Iterable[str]) -> Iterator[str]:
    for names, text in zip(labels, texts, strict=True):
        yield "".join(f"{LABEL}{name} " for name in sorted(names)) + text


def train(folder: Path, corpus: str, labels: Sequence[Iterable[str]], texts: Sequence[str], more: str = "") -> None:
    """Write model.bin in the folder, from tokenised texts."""
    write_lines(folder / "train", labelled(labels, texts))
    # Text has fewer bigrams than tokens, so a small corpus has no use for more buckets than that.
    buckets = min(MOST_BUCKETS, sum(text.count(" ") + 1 for text in texts))
    _learn("supervised", folder, corpus, f"-bucket {buckets} {more}")


def quantize(folder: Path, corpus: str, more: str) -> Path:
    """Prune, retrain and compress the model that `train` left, and return the new file."""
    _learn("quantize", folder, corpus, f"-qnorm -retrain {more}")
    return folder / "model.ftz"


def _learn(verb: str, folder: Path, corpus: str, more: str) -> None:
    options = f"-input train -output model {OPTIONS} {CORPUS_OPTIONS.get(corpus, '')} {more}"
    subprocess.run(["fasttext", verb, *options.split()], cwd=folder, check=True)


def probabilities(model: Path, texts: Sequence[str], top: int) -> list[dict[str, float]]:
    """Return each tokenised text's `top` labels, or with -1 all of them."""
    command = ["fasttext", "predict-prob", str(model), "-", str(top)]
    output = subprocess.check_output(command, input="".join(f"{text}\n" for text in texts), encoding="utf-8")
    rows = (line.replace(LABEL, "").split() for line in output.splitlines())
    return [dict(zip(words[::2], map(float, words[1::2]), strict=True)) for words in rows]


def measure(data: Dataset) -> dict[str, object]:
    texts, multi = tokenized(data.texts), data.benchmark.multi

    def answer(training: np.ndarray, test: np.ndarray) -> list[Labels]:
        with scratch() as folder:
            labels, seen = [data.labels[row] for row in training], [texts[row] for row in training]
            train(folder, data.benchmark.corpus, labels, seen, "-loss one-vs-all" if multi else "")
            answers = probabilities(folder / "model.bin", [texts[row] for row in test], -1 if multi else 1)
        return [chosen(scores, 0.5) for scores in answers]

    return {"scores": data.scores(answer)}
