"""The Vowpal Wabbit peer: how it is run, and its input."""

from collections.abc import Iterable, Iterator, Sequence

from reproduction import fasttext

# The PyPI package has no `vw` program, and its compiled module starts sooner than `python -m vowpalwabbit`.
PROGRAM = "python -c 'import pylibvw, sys; vw = pylibvw.vw(sys.argv[1:]); vw.run_parser(); vw.finish()' --quiet"
OPTIONS = "--ngram 2 -b 22 --loss_function logistic"


def class_numbers(labels: Iterable[str]) -> dict[str, int]:
    """Two classes are -1 and 1, and more count from 1."""
    names = sorted(set(labels))
    return dict(zip(names, (-1, 1) if len(names) == 2 else range(1, len(names) + 1), strict=True))


def lines(labels: Sequence[str], texts: Sequence[str]) -> Iterator[str]:
    numbers = class_numbers(labels)
    for label, text in zip(labels, fasttext.tokenized(texts), strict=True):
        yield f"{numbers[label]} | {text.replace(':', 'COLON').replace('|', 'BAR')}"
