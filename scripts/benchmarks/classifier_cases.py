"""The speed of `fit`, `classify`, the commands around them, and the Python API."""

from collections.abc import Iterator

from reproduction import vowpal

from benchmarks.case import IMPORTS, PROGRAM, Case, Peer
from benchmarks.inputs import VW_CLASSES, recipe


def classify(model: str, text: str, options: str = "", output: str = "out") -> str:
    return f"nbsvm classify {model}.fit {text} {options} -o {output}"


def vw_predict(model: str, data: str) -> Peer:
    return Peer("Vowpal Wabbit -t", f"{vowpal.PROGRAM} -t -i {model}.vw.model -d {data}.test.vw -p out")


def training() -> Iterator[Case]:
    for data in ("imdb", "imdb10", *VW_CLASSES):
        yield Case("fit", data, recipe(data, "fit"), Peer("Vowpal Wabbit, one pass", recipe(data, "vw.model")))
    for data in ("tweet-emotion", "banking77", "ohsumed"):
        yield Case("fit", data, recipe(data, "fit"), Peer("scikit-learn", f"{PROGRAM} scikit_fit {data}.train.tsv"))
    for data in ("ohsumed", "imdb"):
        yield Case("fit --tune", data, f"nbsvm fit {data}.train.tsv --tune -o out")
    scikit = Peer("scikit-learn", f"{PROGRAM} scikit_cv sst2.train.tsv 10")
    yield Case("cv, 10 folds", "sst2", "nbsvm cv sst2.train.tsv --folds 10", scikit)


def classifying() -> Iterator[Case]:
    for data in ("imdb", "imdb10", "20news", "livedoor", "reuters"):
        yield Case("classify", data, classify(data, f"{data}.test.tsv"), vw_predict(data, data))
    for model, data in (("tweet-emoji", "tweet-emoji10"), *((name, name) for name in ("lid-lingua", "banking77"))):
        fasttext = Peer("fastText, character n-grams", f"fasttext predict {model}.chars.bin {data}.test.ft > out")
        yield Case("classify", data, classify(model, f"{data}.test.tsv"), fasttext)


def formats() -> Iterator[Case]:
    """Ten times IMDB under IMDB's model, as a crawl is filtered; then IMDB, for workbooks."""
    lines = Peer("nbsvm, lines", classify("imdb", "imdb10.test.txt"))
    yield Case("classify lines", "imdb10", lines.command, vw_predict("imdb", "imdb10"))
    yield Case("classify lines", "imdb10", lines.command, Peer("nbsvm, one thread", f"{lines.command} --threads 1"))
    for name, command in {
        "CSV": classify("imdb", "imdb10.test.csv"),
        "CSV, --append": classify("imdb", "imdb10.test.csv", "--append", "out.csv"),
        "JSON Lines, --keep": classify("imdb", "imdb10.test.jsonl", "--keep pos --min-score 0.9", "out.jsonl"),
        "Parquet": classify("imdb", "imdb10.test.parquet"),
    }.items():
        yield Case(f"classify {name}", "imdb10", command, lines)
    appended = classify("imdb", "imdb.test.xlsx", "--append", "out.xlsx")
    yield Case("classify xlsx, --append", "imdb", appended, Peer("nbsvm, TSV", classify("imdb", "imdb.test.tsv")))


def many_labels() -> Iterator[Case]:
    trees = ("Omikuji", "napkinXC")
    for name in trees:
        yield Case("fit", "tib-en", recipe("tib-en", "fit"), Peer(name, recipe("tib-en", name.lower())))
    for name in trees:
        peer = Peer(name, f"{PROGRAM} tree_predict {name} tib-en.test.tfidf tib-en.{name.lower()}")
        yield Case("classify --top 5", "tib-en", classify("tib-en", "tib-en.test.tsv", "--top 5"), peer)
    yield Case("fit", "tib-en10", recipe("tib-en10", "fit"), Peer("nbsvm, 10 x tib-en", recipe("tib-en", "fit"), 10))
    for data in ("classes1000", "classes5000"):
        yield Case("fit", data, recipe(data, "fit"))


def python() -> Iterator[Case]:
    yield Case("nbsvm_cli.fit", "imdb", f"{PROGRAM} api_fit imdb.train.tsv", Peer("nbsvm fit", recipe("imdb", "fit")))
    command = Peer("nbsvm classify", classify("imdb", "imdb.test.tsv"))
    yield Case("model.predict", "imdb", f"{PROGRAM} api_predict imdb.fit imdb.test.tsv", command)
    scikit = Peer("scikit-learn", f"{PROGRAM} scikit_call sst2.train.tsv")
    yield Case("model.predict, one call", "sst2", f"{PROGRAM} api_call sst2.fit", scikit)


def start_up() -> Iterator[Case]:
    yield Case("classify, one line", "imdb", "echo a fine film | nbsvm classify imdb.fit", IMPORTS)
    yield Case("fit", "tiny", recipe("tiny", "fit"), IMPORTS)
    yield Case("predict", "tiny", "nbsvm predict tiny.test.new tiny.model out", IMPORTS)
