"""The speed of the commands that read files of answers."""

from collections.abc import Iterator

from benchmarks.case import Case, Peer
from benchmarks.inputs import recipe

# The sum of two files of scores for the classes 0, 1, ..., with the class of the highest.
AWK_BLEND = (
    "awk -F'\\t' '{ half = NF / 2; best = 2; line = \"\"; for (i = 2; i < half; i++) { sum[i] = $i + $(i + half); "
    'if (sum[i] > sum[best]) best = i; line = line sprintf("\\t%.17g", sum[i]) } print best - 2 line }\''
)


def table() -> Iterator[Case]:
    for data in ("20news", "tweet-emoji"):
        scores, rows = f"{data}.scores {data}.lcr.scores", f"{data}.test.svm"
        yield Case("predict --scores", data, recipe(data, "scores"))
        yield Case("blend", data, f"nbsvm blend {scores} -o out", Peer("awk", f"paste {scores} | {AWK_BLEND} > out"))
        yield Case("blend --learn", data, f"nbsvm blend {scores} --learn {rows} -o out")
        yield Case("evaluate --answers", data, f"nbsvm evaluate --answers {data}.scores {rows}")
        yield Case("compare, 4 systems", data, f"nbsvm compare {rows} {scores} {scores}")
        yield Case("compare, 4 systems, macro-F1", data, f"nbsvm compare {rows} {scores} {scores} --metric macro-f1")
