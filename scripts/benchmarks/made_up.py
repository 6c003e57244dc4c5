"""Large corpora made from real ones, for timing. Their accuracy means little."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from reproduction.rows import Row

COMMON_WORDS = 2000
ROW_WORDS, TRAINING_ROWS, TEST_ROWS = 22, 10, 2


def tenfold(rows: Sequence[Row], *, new_labels: bool) -> Iterator[Row]:
    """Yield ten copies. In each later one, half of the less common words are respelled, so the vocabulary grows.

    With `new_labels`, each copy has labels of its own.
    """
    pieces = [(labels, re.split(r"(\w+)", text)) for labels, text in rows]
    words = [word for word, _ in Counter(word for _, own in pieces for word in own[1::2]).most_common()]
    for copy in range(10):
        chance = random.Random(copy)
        respelled = {word: f"{word}{copy}x" for word in words[COMMON_WORDS:] if copy and chance.random() < 0.5}
        for labels, own in pieces:
            if new_labels:
                labels = ",".join(f"{label}-{copy}" for label in labels.split(","))
            yield labels, "".join(map(respelled.get, own, own))


def passages(texts: Sequence[str], classes: int, part: str) -> list[Row]:
    """Make a class of each long text, with short passages of it as rows: ten for training, and two others to test."""
    split = (text.split() for text in dict.fromkeys(texts))
    long_ones = islice((words for words in split if len(words) >= ROW_WORDS * (TRAINING_ROWS + TEST_ROWS)), classes)
    places = range(TRAINING_ROWS) if part == "train" else range(TRAINING_ROWS, TRAINING_ROWS + TEST_ROWS)
    rows = [
        (f"class{number}", " ".join(words[place * ROW_WORDS : (place + 1) * ROW_WORDS]))
        for number, words in enumerate(long_ones)
        for place in places
    ]
    random.Random(0).shuffle(rows)
    return rows
