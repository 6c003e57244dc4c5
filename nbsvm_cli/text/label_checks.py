"""Signs that labels are not what the user meant. `rows` is the number of rows of each label."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

from nbsvm_cli.core import progress
from nbsvm_cli.core.options import called_from_python, option_name
from nbsvm_cli.errors import InputError, quote

FEWEST_ROWS_OF_IDS = 20
FEWEST_SINGLE_ROWS = 6
MOST_FRACTIONS = 10  # that are taken as classes: half stars have five, and quarters from 1 to 4 have nine
SHOWN = 5
SAMPLE = 2000  # labels, which are enough to tell what most of them look like
_LIST_SEPARATORS = ",;|+&"
_FRACTION = r"[+-]?(?:\d*[.,]\d*[1-9]\d*(?:[eE][+-]?\d+)?|(?!0%|100%)[\d.,]+ ?%)"  # a workbook may show 0.15 as 15%
_ID_OR_TEXT = r"^\d+$|[0-9a-f-]{16}|@|\s.+\s"  # a row's number, a hash, an address or a sentence


def some_of(labels: Sequence[str]) -> str:
    return ", ".join(map(quote, labels[:SHOWN])) + (", ..." if len(labels) > SHOWN else "")


def refuse_ids(name: str, rows: Mapping[str, int]) -> None:
    """Refuse a column of ids or texts. One example for each class, named as `refund` or `faq_7`, can be meant."""
    total = sum(rows.values())
    if total < FEWEST_ROWS_OF_IDS or len(rows) <= 0.9 * total:
        return
    sample = list(islice(rows, SAMPLE))
    if 2 * sum(bool(re.search(_ID_OR_TEXT, label)) for label in sample) > len(sample):
        cause = f"nearly every row has a label of its own, such as {quote(sample[0])}"
        advice = (
            "Name the columns with --label and --text; without a header, by number: --label 2 --text 1. "
            "With --label, any labels are taken."
        )
        if called_from_python.get():
            advice = "Check the order of the arguments: texts, and then labels."
        raise InputError(name, None, f"{cause}, so the labels look like ids or text. {advice}")


def refuse_scores(name: str, rows: Mapping[str, int]) -> None:
    """Refuse a column of many fractional numbers, such as mean ratings."""
    labels = list(islice(rows, SAMPLE))
    fractions = [label for label in labels if re.fullmatch(_FRACTION, label)]
    if len(fractions) > MOST_FRACTIONS and 4 * len(fractions) > len(labels):
        cause = f"the labels are scores and not classes: {len(rows):,} different numbers, such as {fractions[0]}."
        advice = f"Round them to a few grades. To keep each as a class, give {option_name('exact_labels')}."
        raise InputError(name, None, f"{cause} {advice}")


def warn_of_single_rows(name: str, rows: Mapping[str, int]) -> None:
    singles = [label for label, count in rows.items() if count == 1]
    if len(singles) >= FEWEST_SINGLE_ROWS and 2 * len(singles) > len(rows):
        progress.warn(
            f"{name}: {len(singles):,} of the {len(rows):,} classes have a single row, such as {quote(min(singles))}. "
            f"If that is not meant, check which column holds the labels, and {option_name('label_sep')}."
        )


def warn_of_joined_labels(name: str, rows: Mapping[str, int]) -> None:
    """Point out a character that joins other labels in most of the labels that hold it."""
    for separator in sorted({character for character in set("".join(rows)) if not character.isalnum()}):
        holders = list(islice((label for label in rows if separator in label), SAMPLE))
        joined = [label for label in holders if _joins_labels(label, separator, rows)]
        if 2 * len(joined) >= len(holders):
            advice = f"If it is several, give {option_name('label_sep', separator)}"
            progress.warn(f"{name}: {quote(min(joined))} is read as one class. {advice}")
            return


def _joins_labels(label: str, separator: str, rows: Mapping[str, int]) -> bool:
    items = [part.strip() for part in label.split(separator)]
    parts = set(items)
    if "" in parts or (separator == "." and label.replace(".", "").isdecimal()):
        return False
    if separator in _LIST_SEPARATORS and len(parts) < len(items) > 2:  # votes, such as `bug;bug;login`
        return True
    if len(parts) < 2:
        return False
    # `billing,urgent` is a list even if `urgent` never stands alone; `very good` beside `good` is not.
    return (any if separator in _LIST_SEPARATORS else all)(part in rows for part in parts)


def warn_of_slips(name: str, rows: Mapping[str, int], is_number: Callable[[str], bool]) -> None:
    """Point out classes that are probably typing slips or missing values. They stay classes."""
    marked = [(label, bare) for label in rows if (bare := label.strip(".,;:'\"")) != label]
    names = {label.casefold(): label for label in rows} if marked else {}
    slips = sorted((label, names[bare.casefold()]) for label, bare in marked if bare.casefold() in names)
    for label, other in slips[:SHOWN]:
        progress.warn(f"{name}: {quote(label)} and {quote(other)} are two classes. If they are one, edit either.")
    words = list(islice((label for label in rows if not is_number(label)), SAMPLE))
    if (
        len(words) < SAMPLE
        and len(rows) - len(words) >= 2
        and sum(rows[word] for word in words) <= sum(rows.values()) / 5
    ):
        progress.warn(f"{name}: the label {quote(min(words))} is no number, unlike most, so all are read as names.")
