"""The table of inputs as they come in practice: frequent texts, skewed weights, near-copies and tiny classes."""

import random
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

import nbsvm_cli
from reproduction.ours import report, scratch
from reproduction.results import Results, markdown
from reproduction.rows import Row, read_rows, write_rows

ONE_WORD_MESSAGES = (
    *("refund", "pin", "card", "help", "cancel", "transfer", "balance", "hello", "agent", "limit"),
    *("fee", "exchange", "cash", "verify", "stolen", "pending", "declined", "statement", "account", "yes"),
)
COPIES: dict[str, Callable[[random.Random, int], str]] = {
    "ticket numbers": lambda chance, _: f"Ticket #{chance.randrange(10_000, 100_000)}: ",
    '"Re:"': lambda _, copy: "Re: " * copy,
}


def fit(rows: Sequence[Row], **options: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return nbsvm_cli.fit([text for _, text in rows], [label for label, _ in rows], **options)


def accuracy(model: Any, rows: Sequence[Row]) -> float:
    answers = model.predict([text for _, text in rows])
    return 100 * mean(answer == label for answer, (label, _) in zip(answers, rows, strict=True))


def one_word_classes(train: Path, test: Path) -> list[float]:
    messages, rows = [(f"just {word}", word) for word in ONE_WORD_MESSAGES], read_rows(train)
    model = fit(rows + messages * 500)
    return [accuracy(model, messages), accuracy(model, read_rows(test)), accuracy(fit(rows), read_rows(test))]


def disputed_text(train: Path) -> list[float]:
    rows, text = read_rows(train), "claim your prize now"
    first, second = sorted({label for label, _ in rows})
    model = fit([*rows, (first, text), (second, text)], sample_weight=[1] * len(rows) + [900, 100])
    return [float(model.predict_proba([text])[0, 0])]


def skewed_weights(train: Path, test: Path) -> list[float]:
    rows = read_rows(train)[:3000]
    weights = 5000 / np.arange(1, len(rows) + 1) ** 1.2
    return [accuracy(model, read_rows(test)) for model in (fit(rows, sample_weight=weights), fit(rows))]


def near_copies(kind: str, source: Path) -> list[float]:
    """Return `cv` on the copies and on the plain rows, and both models' accuracy on all other rows."""
    rows, chance = read_rows(source), random.Random(0)
    plain, others = rows[:1500], rows[1500:]
    copies = [(label, COPIES[kind](chance, copy) + text) for copy in range(3) for label, text in plain]
    with scratch() as folder:
        scores = []
        for training in (copies, plain):
            write_rows(folder / "rows.tsv", training)
            scores.append(100 * report("cv", folder / "rows.tsv")["accuracy"])
    return [*scores, accuracy(fit(copies), others), accuracy(fit(plain), others)]


def passages(count: int, abstracts: Path) -> list[Row]:
    """Return so many classes, each of three passages of one abstract."""
    texts = [words for _, text in read_rows(abstracts)[: 3 * count] if len(words := text.split()) >= 66][:count]
    return [(f"tiny{n}", " ".join(words[at : at + 22])) for n, words in enumerate(texts) for at in (0, 22, 44)]


def tiny_classes(count: int, abstracts: Path, train: Path, *tests: Path) -> list[float]:
    """Return each test's accuracy with so many tiny classes added, and without."""
    models = fit(read_rows(train) + passages(count, abstracts)), fit(read_rows(train))
    return [accuracy(model, read_rows(test)) for test in tests for model in models]


def rare_labels(source: Path) -> list[float]:
    """Beside sst2's two labels, 325 have two rows each, which hold a made-up keyword. Return macro-F1."""
    rows, chance = read_rows(source), random.Random(0)
    keywords = ["".join(chance.choices("bcdfghklmnprstvz", k=7)) for _ in range(325)]
    marked = [(f"{label},{word}", f"{text} {word}") for (label, text), word in zip(rows, keywords * 3, strict=False)]
    with scratch() as folder:
        fit(marked[:650] + rows[975:4000], label_sep=",").save(folder / "model")
        write_rows(folder / "test.tsv", marked[650:] + rows[4000:5000])
        return [report("evaluate", folder / "model", folder / "test.tsv")["macro_f1"]]


def huge_row(reviews: Path, train: Path, test: Path) -> list[float]:
    rows, huge = read_rows(train), " ".join(text for _, text in read_rows(reviews))[:8_000_000]
    return [accuracy(fit(training), read_rows(test)) for training in ([*rows, (rows[0][0], huge)], rows)]


def long_words(train: Path, test: Path) -> list[float]:
    """Rows join utterances of one intent, up to 32 million characters. Compare the default with words alone."""
    rows, chance, by_label = read_rows(train), random.Random(0), defaultdict(list)
    for label, text in rows:
        by_label[label].append(text)
    count = round(800 / mean(len(text) + 1 for _, text in rows))
    joined = [
        (label, " ".join(chance.choices(by_label[label], k=count))) for label, _ in chance.choices(rows, k=40_000)
    ]
    return [accuracy(fit(joined, **options), read_rows(test)) for options in ({}, {"features": "nb"})]


def one_rare_intent(train: Path, test: Path) -> list[float]:
    """Return the mean average precision over eight intents: of the worst seed, the best, and equal weights."""
    from sklearn.metrics import average_precision_score

    rows, tests = read_rows(train), read_rows(test)
    equal = ["norm=tfidf", "features=tfidf", "ngrams=0,chars=2:5,norm=tfidf"]

    def precision(intent: str, **options: Any) -> float:
        rare = [("yes", text) for label, text in rows if label == intent][:15]
        model = fit(rare + [("no", text) for label, text in rows if label != intent], **options)
        scores = model.predict_proba([text for _, text in tests])[:, 1]
        return float(average_precision_score([label == intent for label, _ in tests], scores))

    intents = sorted({label for label, _ in rows})[::19]
    by_seed = [mean(precision(intent, seed=seed) for intent in intents) for seed in range(3)]
    return [min(by_seed), max(by_seed), mean(precision(intent, blend=equal) for intent in intents)]


class Trial(NamedTuple):
    """`files` are under the corpora's folder, the last one in the corpus that chooses the trial."""

    name: str
    measure: Callable[..., list[float]]
    files: Sequence[str]
    title: str
    dirty: str
    clean: str


TRIALS = [
    Trial(
        "one-word",
        one_word_classes,
        ("banking77/train", "banking77/test"),
        "banking77, and 20 one-word messages, each a class, 500 times each",
        "{0:.0f} on those, {1:.2f} on the test set",
        "{2:.2f}",
    ),
    Trial(
        "disputed",
        disputed_text,
        ("sst2/train",),
        "sst2, and a text of weight 900 in one class and 100 in the other",
        "a probability of {0:.3f}",
        "",
    ),
    Trial(
        "weights",
        skewed_weights,
        ("tweet-emotion/train", "tweet-emotion/test"),
        "3,000 rows of tweet-emotion, weighted 5000 / rank^1.2",
        "{0:.2f}",
        "{1:.2f}",
    ),
    *(
        Trial(
            f"copies-{number}",
            partial(near_copies, kind),
            ("rt-s/all",),
            f"1,500 rows of rt-s, three times each with {kind}",
            "{2:.2f}; `cv` says {0:.2f}",
            "{3:.2f}; `cv` says {1:.2f}",
        )
        for number, kind in enumerate(COPIES)
    ),
    Trial(
        "tiny-classes",
        partial(tiny_classes, 226),
        ("tib-en/train", "lid-lingua/train", "lid-lingua/test", "lid-lingua/test-word-pairs"),
        "lid-lingua, and 226 classes of three rows",
        "{0:.2f}; word pairs {2:.2f}",
        "{1:.2f}; {3:.2f}",
    ),
    Trial(
        "tiny-classes",
        partial(tiny_classes, 281),
        ("tib-en/train", "20news/train", "20news/test"),
        "20news, and 281 such classes",
        "{0:.2f}",
        "{1:.2f}",
    ),
    Trial(
        "rare-labels",
        rare_labels,
        ("sst2/train",),
        "325 labels of two rows, each with a keyword, beside two common ones",
        "macro-F1 {0:.3f}",
        "",
    ),
    Trial(
        "huge-row", huge_row, ("imdb/train", "sst2/train", "sst2/test"), "sst2, and a row of 8 MB", "{0:.2f}", "{1:.2f}"
    ),
    *(
        Trial(
            f"long-words-{code}",
            long_words,
            (f"massive/{code}/train", f"massive/{code}/test"),
            f"MASSIVE's {language}, joined into 32 million characters",
            "{0:.2f}",
            "{1:.2f} on words alone",
        )
        for code, language in (("th", "Thai"), ("ko", "Korean"))
    ),
    Trial(
        "rare-intent",
        one_rare_intent,
        ("clinc150/train", "clinc150/test"),
        "15 rows of one clinc150 intent against all others",
        "average precision {0:.3f} to {1:.3f}, by the seed",
        "{2:.3f} with equal weights",
    ),
]


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    rows = []
    for trial in TRIALS:
        if (corpus := trial.files[-1].partition("/")[0]) in names:
            files = [corpora / f"{name}.tsv.gz" for name in trial.files]
            figures = results.get(f"{corpus}/{trial.name}", files, partial(trial.measure, *files))
            rows.append([trial.title, *(cell.format(*figures) if figures else "-" for cell in trial[-2:])])
    return markdown(["input", "result", "to compare"], rows, text_columns=3) if rows else ""
