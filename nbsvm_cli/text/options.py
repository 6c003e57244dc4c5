"""The options that say how text is cut into n-grams."""

import re
from typing import Any, NamedTuple

from nbsvm_cli.core.options import Choice, Flag, Option, Whole, option_name
from nbsvm_cli.errors import OptionError
from nbsvm_cli.text.ngrams import LONGEST
from nbsvm_cli.text.tokens import MODES


class Lengths(NamedTuple):
    metavar: str = "MIN:MAX"

    def check(self, value: Any) -> tuple[int, int]:
        text = ":".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
        match = re.fullmatch(r"([0-9]{1,2})(?::([0-9]{1,2}))?", text)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= LONGEST:
            raise ValueError(f"{value!r} is not a range of lengths from 1 to {LONGEST}, such as 3:5.")
        return int(match[1]), int(match[2] or match[1])


TOKENS = Option(
    "tokens",
    Choice(MODES),
    "Cut text into lower-case words and punctuation (word), at whitespace only (space), or into Japanese words (ja).",
    "word",
)
NGRAMS = Option("ngrams", Whole(0, LONGEST), "Use n-grams of 1 to N words. Give 0 to use only --chars.", 1)
CHARS = Option("chars", Lengths(), "Add character n-grams of these lengths, such as 3:5.")
MIN_DF = Option("min_df", Whole(0), "Keep only n-grams that are in at least N rows.", 1)
MAX_FEATURES = Option("max_features", Whole(1), "Keep at most N n-grams.")
SPLIT_REPEATS = Option(
    "split_repeats",
    Flag(),
    "Treat repeated rows as separate, as most papers do. A copy of a held-out row may then be trained on.",
)


def check_some_ngrams(ngrams: int | None, chars: tuple[int, int] | None) -> None:
    if ngrams == 0 and not chars:
        raise OptionError(f"{option_name('ngrams')} 0 leaves no features. Add {option_name('chars', '3:5')}.")
