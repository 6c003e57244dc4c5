"""The speed of the stage commands."""

from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from benchmarks.case import PROGRAM, Case, Peer
from benchmarks.inputs import recipe

GRID_LOOP = quote(str(Path(__file__).resolve().with_name("grid_loop.sh")))


def liblinear_predict(data: str, model: str, times: int = 1) -> Peer:
    name = "liblinear-predict" if times == 1 else f"{times} x liblinear-predict"
    return Peer(name, f"liblinear-predict {data} {model} out", times)


def liblinear_train(data: str) -> Peer:
    return Peer("liblinear-train", f"liblinear-train -q {data} out")


def table() -> Iterator[Case]:
    """The blog post's pipeline on two classes, and then corpora of twenty."""
    scikit = Peer("scikit-learn", f"{PROGRAM} scikit_vectorize imdb.train.tsv")
    yield Case("vectorize", "imdb", "nbsvm vectorize imdb.train.tsv --ngrams 2 --save-vocab out0 -o out", scikit)
    for title, suffix in (("calc-lcr", "lcr"), ("data2lcr", "train.new")):
        yield Case(title, "imdb", recipe("imdb", suffix), liblinear_predict("imdb.train.svm", "imdb.model"))
    yield Case("train", "imdb", recipe("imdb", "model"), liblinear_train("imdb.train.new"))
    bayes = Peer("scikit-learn", f"{PROGRAM} scikit_bayes imdb.train.svm")
    yield Case("train --mnb", "imdb", "nbsvm train --mnb imdb.train.svm -o out", bayes)
    files = ("imdb.test.new", "imdb.model")
    yield Case("predict", "imdb", "nbsvm predict imdb.test.new imdb.model out", liblinear_predict(*files))
    yield Case("sweep, 11 betas", "imdb", "nbsvm sweep imdb.test.new imdb.model", liblinear_predict(*files, 11))
    grid = "nbsvm sweep rt-s.train.svm --folds 10 --alphas 0.1,0.25,1 --costs 0.1,1,10 -o out"
    in_bash = Peer("the stages in a parallel bash loop", f"bash {GRID_LOOP} rt-s.train.svm > out")
    yield Case("sweep --folds 10, 99 settings", "rt-s", grid, in_bash)
    yield Case("train --lcr", "20news", recipe("20news", "lcr.model"), liblinear_train("20news.train.unit"))
    files = ("20news.test.unit", "20news.unit.model")
    yield Case("predict", "20news", "nbsvm predict {} {} out".format(*files), liblinear_predict(*files))
    yield Case("train", "10,000 SCDV rows", recipe("tweet-emoji", "dense.model"), liblinear_train("tweet-emoji.dense"))
