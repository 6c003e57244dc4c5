"""The speed of the stage commands, and of SCDV's."""

from collections.abc import Iterator
from pathlib import Path
from shlex import quote

from benchmarks.case import IMPORTS, PROGRAM, Case, Peer
from benchmarks.inputs import recipe

GRID_LOOP = quote(str(Path(__file__).resolve().with_name("grid_loop.sh")))


def liblinear_predict(data: str, model: str, times: int = 1) -> Peer:
    name = "liblinear-predict" if times == 1 else f"{times} x liblinear-predict"
    return Peer(name, f"liblinear-predict {data} {model} out", times)


def liblinear_train(data: str) -> Peer:
    return Peer("liblinear-train", f"liblinear-train -q {data} out")


def two_classes() -> Iterator[Case]:
    """The blog post's pipeline."""
    for title, command, job in (
        ("split", "nbsvm split imdb.train.tsv out0 out1", "scikit_split"),
        ("vectorize", "nbsvm vectorize imdb.train.tsv --ngrams 2 --save-vocab out0 -o out", "scikit_vectorize"),
    ):
        yield Case(title, "imdb", command, Peer("scikit-learn", f"{PROGRAM} {job} imdb.train.tsv"))
    yield Case("vectorize --vocab", "imdb", recipe("imdb", "test.svm"))
    same_file = liblinear_predict("imdb.train.svm", "imdb.model")
    for title, suffix in (("calc-lcr", "lcr"), ("data2lcr", "train.new"), ("data2binary", "train.unit")):
        yield Case(title, "imdb", recipe("imdb", suffix), same_file)
    yield Case("train", "imdb", recipe("imdb", "model"), liblinear_train("imdb.train.new"))
    yield Case("vectorize --tfidf", "imdb", recipe("imdb", "train.weighted"))
    keeping = "nbsvm data2lcr imdb.lcr imdb.train.weighted --keep-values -o out"
    yield Case("data2lcr --keep-values", "imdb", keeping, liblinear_predict("imdb.train.weighted", "imdb.model"))
    keeping = "nbsvm train --lcr imdb.lcr --keep-values --norm none imdb.train.weighted -o out"
    yield Case("train --lcr --keep-values", "imdb", keeping, liblinear_train("imdb.train.weighted"))
    bayes = Peer("scikit-learn", f"{PROGRAM} scikit_bayes imdb.train.svm")
    yield Case("train --mnb", "imdb", "nbsvm train --mnb imdb.train.svm -o out", bayes)
    files = ("imdb.test.new", "imdb.model")
    yield Case("predict", "imdb", "nbsvm predict imdb.test.new imdb.model out", liblinear_predict(*files))
    unzipped = Peer("liblinear-predict", "zcat imdb.test.new.gz | liblinear-predict /dev/stdin imdb.model out")
    yield Case("predict gzip", "imdb", "nbsvm predict imdb.test.new.gz imdb.model out", unzipped)
    yield Case("evaluate", "imdb", "nbsvm evaluate imdb.model imdb.test.new", liblinear_predict(*files))
    loop = "for b in 0 0.5 1; do nbsvm model-modif $b < imdb.model > out0; nbsvm predict imdb.test.new out0 out; done"
    yield Case("3 x model-modif, predict", "imdb", loop, liblinear_predict(*files, 3))
    yield Case("sweep, 11 betas", "imdb", "nbsvm sweep imdb.test.new imdb.model", liblinear_predict(*files, 11))
    grid = "nbsvm sweep rt-s.train.svm --folds 10 --alphas 0.1,0.25,1 --costs 0.1,1,10 -o out"
    in_bash = Peer("the stages in a parallel bash loop", f"bash {GRID_LOOP} rt-s.train.svm > out")
    yield Case("sweep --folds 10, 99 settings", "rt-s", grid, in_bash)
    yield Case("the same, --answers", "rt-s", f"{grid} --answers out0 --scores --best out1")
    for title, command in (
        ("calc-lcr", "nbsvm calc-lcr 1" + " imdb.train.svm" * 10 + " -o out"),
        ("predict", "cat" + " imdb.test.new" * 10 + " | nbsvm predict - imdb.model out"),
    ):
        yield Case(title, "imdb, ten times over", command)


def many_classes() -> Iterator[Case]:
    yield Case("calc-lcr", "20news", recipe("20news", "lcr"))
    yield Case("train --lcr", "20news", recipe("20news", "lcr.model"), liblinear_train("20news.train.unit"))
    yield Case("sweep --lcr", "20news", "nbsvm sweep --lcr 20news.lcr 20news.test.svm 20news.lcr.model")
    yield Case("scdv-fit", "tweet-emoji", recipe("tweet-emoji", "scdv"))
    yield Case("scdv-transform", "tweet-emoji", "nbsvm scdv-transform tweet-emoji.scdv tweet-emoji.test.tsv -o out")
    for title, data, train, test, model in (
        ("20news", "20news", "train.unit", "test.unit", "unit.model"),
        ("tweet-emoji", "tweet-emoji", "train.unit", "test.unit", "unit.model"),
        ("10,000 SCDV rows", "tweet-emoji", "dense", "dense", "dense.model"),
    ):
        yield Case("train", title, recipe(data, model), liblinear_train(f"{data}.{train}"))
        files = (f"{data}.{test}", f"{data}.{model}")
        yield Case("predict", title, "nbsvm predict {} {} out".format(*files), liblinear_predict(*files))


def start_up() -> Iterator[Case]:
    for title, suffix in (("vectorize", "test.svm"), ("calc-lcr", "lcr"), ("train", "model")):
        yield Case(title, "tiny", recipe("tiny", suffix), IMPORTS)
    yield Case("predict", "tiny", "nbsvm predict tiny.test.new tiny.model out", IMPORTS)
