"""The table of precision among thousands of labels, beside Omikuji and napkinXC."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import nbsvm_cli
from reproduction.label_trees import PEERS, TOP, write_tfidf
from reproduction.ours import fitted, scratch
from reproduction.results import Results, cells, markdown
from reproduction.rows import read_columns

CORPUS = "tib-en"
RANKS = (1, 3, TOP)


def qualities(model: Sequence[Path], rankings: Sequence[Sequence[str]], test: Path) -> dict[str, float]:
    """P@k is the share of a row's first k answers that are right. `model` are the model's files."""
    pairs = [(set(own.split(",")), ranking) for own, ranking in zip(read_columns(test)[0], rankings, strict=True)]
    precisions = {f"p{k}": 100 * mean(len(truth & set(ranking[:k])) / k for truth, ranking in pairs) for k in RANKS}
    return precisions | {"megabytes": sum(path.stat().st_size for path in model) / 1e6}


def ours(train: Path, test: Path) -> dict[str, float]:
    with fitted(train, "--label-sep", ",") as model:
        return qualities([model], nbsvm_cli.load(model).predict(read_columns(test)[1], top=TOP), test)


def peer(name: str, train: Path, test: Path) -> dict[str, float]:
    fit, predict = PEERS[name]
    with scratch() as folder:
        labels, model = write_tfidf(train, test, folder / "train", folder / "test"), folder / "model"
        fit(str(folder / "train"), str(model))
        rankings = [[labels[number] for number in own] for own in predict(str(folder / "test"), str(model))]
        return qualities(list(model.iterdir()), rankings, test)


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    if CORPUS not in names:
        return ""
    files = [corpora / CORPUS / f"{part}.tsv.gz" for part in ("train", "test")]
    found = {"nbsvm": results.get(f"{CORPUS}/default", files, partial(ours, *files))}
    for name in PEERS:
        found[name] = results.get(f"{CORPUS}/{name.lower()}", files, partial(peer, name, *files), peer=True)
    templates = [*(f"{{p{k}:.2f}}" for k in RANKS), "{megabytes:.0f} MB"]
    rows = ([name, *cells(result, *templates)] for name, result in found.items())
    return markdown([CORPUS, *(f"P@{k}" for k in RANKS), "model"], rows)
