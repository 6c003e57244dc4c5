"""The speed of `fit`, `classify`, the commands around them, and the Python API."""

from collections.abc import Iterator

from benchmarks.case import IMPORTS, PROGRAM, VW, Case, Peer
from benchmarks.inputs import VW_CLASSES, reading, recipe


def classify(model: str, text: str, options: str = "", output: str = "out") -> str:
    return f"nbsvm classify {model}.fit {text} {options} -o {output}"


def vw_predict(model: str, data: str) -> Peer:
    return Peer("Vowpal Wabbit -t", f"{VW} -t -i {model}.vw.model -d {data}.test.vw -p out")


def training() -> Iterator[Case]:
    for data in ("imdb", "imdb10", *VW_CLASSES):
        accuracy = f"{vw_predict(data, data).command}; {PROGRAM} vw_accuracy {data}.test.vw out"
        one_pass = Peer("Vowpal Wabbit, one pass", recipe(data, "vw.model"), remark=accuracy if data == "imdb" else "")
        yield Case("fit", data, recipe(data, "fit"), one_pass)
    for data in ("tweet-emotion", "sst2", "banking77", "ohsumed"):
        yield Case("fit", data, recipe(data, "fit"), Peer("scikit-learn", f"{PROGRAM} scikit_fit {data}.train.tsv"))
    yield Case("fit", "lid-lingua", recipe("lid-lingua", "fit"))
    yield Case("fit --max-size 2MB", "20news", "nbsvm fit 20news.train.tsv --max-size 2MB -o out")
    for data in ("ohsumed", "r52", "goemotions", "imdb"):
        yield Case("fit --tune", data, f"nbsvm fit {data}.train.tsv{reading(data)} --tune -o out")
    scikit = Peer("scikit-learn", f"{PROGRAM} scikit_cv sst2.train.tsv 10")
    yield Case("cv, 10 folds", "sst2", "nbsvm cv sst2.train.tsv --folds 10", scikit)
    yield Case("cv, 3 folds", "imdb", "nbsvm cv imdb.train.tsv --folds 3")


def classifying() -> Iterator[Case]:
    for data in ("imdb", "imdb10", "20news", "livedoor", "reuters"):
        yield Case("classify", data, classify(data, f"{data}.test.tsv"), vw_predict(data, data))
    for model, data in (("tweet-emoji", "tweet-emoji10"), *((name, name) for name in ("lid-lingua", "banking77"))):
        fasttext = Peer("fastText, character n-grams", f"fasttext predict {model}.chars.bin {data}.test.ft > out")
        yield Case("classify", data, classify(model, f"{data}.test.tsv"), fasttext)
    yield Case("evaluate", "imdb", "nbsvm evaluate imdb.fit imdb.test.tsv", vw_predict("imdb", "imdb"))
    yield Case("compare", "imdb", "nbsvm compare imdb.test.tsv imdb.answers imdb.other.answers")
    yield Case(
        "compare, macro-F1", "imdb", "nbsvm compare imdb.test.tsv imdb.answers imdb.other.answers --metric macro-f1"
    )
    yield Case("explain", "imdb", "nbsvm explain imdb.fit tiny.test.tsv --html out")


def formats() -> Iterator[Case]:
    """Ten times IMDB under IMDB's model, as a crawl is filtered; then IMDB, for the formats of smaller files."""
    lines = Peer("nbsvm, lines", classify("imdb", "imdb10.test.txt"))
    streams = {
        "lines": (lines.command, vw_predict("imdb", "imdb10")),
        "CSV": (classify("imdb", "imdb10.test.csv"), lines),
        "JSON Lines": (classify("imdb", "imdb10.test.jsonl"), lines),
        "JSON Lines, --keep": (classify("imdb", "imdb10.test.jsonl", "--keep pos --min-score 0.9", "out.jsonl"), lines),
    }
    for name, (command, peer) in streams.items():
        yield Case(f"classify {name}", "imdb10", command, peer)
        yield Case(f"classify {name}", "imdb10", command, Peer("nbsvm, one thread", f"{command} --threads 1"))
    yield Case("classify CSV, --append", "imdb10", classify("imdb", "imdb10.test.csv", "--append", "out.csv"), lines)
    yield Case("classify Parquet", "imdb10", classify("imdb", "imdb10.test.parquet"), lines)
    yield Case("classify a pipe", "imdb10", "cat imdb10.test.txt | nbsvm classify imdb.fit > out", lines)
    plain = Peer("nbsvm, TSV", classify("imdb", "imdb.test.tsv"))
    yield Case("classify a pipe", "imdb", "cat imdb.test.tsv | nbsvm classify imdb.fit > out", plain)
    for name, suffix in (("gzip", "tsv.gz"), ("a JSON array", "json"), ("xlsx", "xlsx")):
        yield Case(f"classify {name}", "imdb", classify("imdb", f"imdb.test.{suffix}"), plain)
    for name, suffix in (("xlsx", "xlsx"), ("Parquet", "parquet")):
        appended = classify("imdb", f"imdb.test.{suffix}", "--append", f"out.{suffix}")
        yield Case(f"classify {name}, --append", "imdb", appended, plain)
        from_tsv = Peer("nbsvm, TSV", recipe("imdb", "fit"))
        yield Case(f"fit {name}", "imdb", f"nbsvm fit imdb.train.{suffix} -o out", from_tsv)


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
        yield Case("evaluate", data, f"nbsvm evaluate {data}.fit {data}.test.tsv")


def python() -> Iterator[Case]:
    for data in ("banking77", "imdb"):
        command = Peer("nbsvm fit", recipe(data, "fit"))
        yield Case("nbsvm_cli.fit", data, f"{PROGRAM} api_fit {data}.train.tsv", command)
        yield Case("NbsvmClassifier.fit", data, f"{PROGRAM} api_estimator {data}.train.tsv", command)
    for data in ("imdb", "tweet-emoji"):
        command = Peer("nbsvm classify", classify(data, f"{data}.test.tsv"))
        yield Case("model.predict", data, f"{PROGRAM} api_predict {data}.fit {data}.test.tsv", command)
    scikit = Peer("scikit-learn", f"{PROGRAM} scikit_call sst2.train.tsv")
    yield Case("model.predict, one call", "sst2", f"{PROGRAM} api_call sst2.fit", scikit)


def start_up() -> Iterator[Case]:
    yield Case("classify, one line", "imdb", "echo a fine film | nbsvm classify imdb.fit", IMPORTS)
    yield Case("info", "imdb", "nbsvm info imdb.fit", IMPORTS)
    for title, command in {
        "fit": recipe("tiny", "fit"),
        "nbsvm_cli.fit": f"{PROGRAM} api_fit tiny.train.tsv",
        "classify": classify("tiny", "tiny.test.tsv"),
        "classify CSV, --append": classify("tiny", "tiny.test.csv", "--append", "out.csv"),
        "classify xlsx, --append": classify("tiny", "tiny.test.xlsx", "--append", "out.xlsx"),
        "classify Parquet": classify("tiny", "tiny.test.parquet"),
        "compare": "nbsvm compare tiny.test.tsv tiny.answers tiny.other.answers",
    }.items():
        yield Case(title, "tiny", command, IMPORTS)
