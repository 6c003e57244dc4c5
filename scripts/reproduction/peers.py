"""fastText and scikit-learn, each with one fixed setting, on the tokens of nbsvm's tokeniser."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import NbsvmError, import_extra
from nbsvm_cli.text.tokens import batches, split
from reproduction.benchmarks import SEED, Dataset, Labels

FASTTEXT = ["-wordNgrams", "2", "-lr", "1", "-epoch", "25", "-dim", "50", "-thread", "1", "-verbose", "0"]
FASTTEXT_BUCKETS = 2_000_000  # its default
LABEL = "__label__"


def tokenized(data: Dataset) -> list[str]:
    return [" ".join(tokens) for batch in batches(data.texts) for tokens in split(batch, "word")]


def chosen(scores: Mapping[str, float], threshold: float | None) -> Labels:
    """Return the best label and any others above the threshold, which is nbsvm's own rule."""
    above = [name for name, score in scores.items() if threshold is not None and score > threshold]
    return frozenset([max(scores, key=scores.__getitem__), *above])


def scikit_learn(data: Dataset) -> float:
    import_extra("sklearn", extra="bench", purpose="the scikit-learn column")
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.svm import LinearSVC

    texts = tokenized(data)

    def answer(train: Array, test: Array) -> list[Labels]:
        vectorizer = TfidfVectorizer(token_pattern=r"\S+", lowercase=False, ngram_range=(1, 2), sublinear_tf=True)
        features = vectorizer.fit_transform(texts[row] for row in train)
        unseen = vectorizer.transform(texts[row] for row in test)
        names, truth = data.truth(train)
        svm = LinearSVC(random_state=SEED)
        if not data.benchmark.multi:
            return [frozenset([names[label]]) for label in svm.fit(features, truth.argmax(axis=1)).predict(unseen)]
        scores = OneVsRestClassifier(svm).fit(features, truth).decision_function(unseen)
        return [chosen(dict(zip(names, own, strict=True)), 0) for own in scores]

    return data.score(answer)


def fasttext(data: Dataset) -> float:
    if not shutil.which("fasttext"):
        raise NbsvmError("the fastText column needs the program `fasttext`. Install it, as with: apt install fasttext")
    texts, multi = tokenized(data), data.benchmark.multi
    # Text has fewer bigrams than tokens, so a small corpus has no use for more buckets than that.
    buckets = min(FASTTEXT_BUCKETS, sum(text.count(" ") + 1 for text in texts))
    options = [*FASTTEXT, "-bucket", str(buckets), "-loss", "one-vs-all" if multi else "softmax"]

    def line(row: int) -> str:
        return "".join(f"{LABEL}{name} " for name in sorted(data.labels[row])) + texts[row] + "\n"

    def answer(train: Array, test: Array) -> list[Labels]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "train").write_text("".join(map(line, train)), encoding="utf-8")
            Path(folder, "test").write_text("".join(texts[row] + "\n" for row in test), encoding="utf-8")
            subprocess.run(
                ["fasttext", "supervised", "-input", "train", "-output", "model", *options], cwd=folder, check=True
            )
            output = subprocess.check_output(
                ["fasttext", "predict-prob", "model.bin", "test", "-1"], cwd=folder, encoding="utf-8"
            )
        return [chosen(probabilities(row), 0.5 if multi else None) for row in output.splitlines()]

    return data.score(answer)


def probabilities(line: str) -> dict[str, float]:
    words = line.split()
    return {name.removeprefix(LABEL): float(chance) for name, chance in zip(words[::2], words[1::2], strict=True)}
