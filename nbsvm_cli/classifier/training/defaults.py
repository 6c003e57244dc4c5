"""What `fit` trains when it is not told. docs/methods/training.md has the reasons, and the cost of each threshold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.shortlists.scope import is_shortlisted
from nbsvm_cli.classifier.training.targets import TwoClasses
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import tokens

CHARS = (2, 5)
# Character n-grams cost about eight times what words do, so they have a budget of characters. Short texts gain more.
LONG_TEXT_BUDGET, SHORT_TEXT_BUDGET = 8_000_000, 40_000_000
SHORT_TEXT = 300  # characters, on average
ONE_LINE = 80  # characters; so short a text repeats few n-grams, and their counts would double the matrix
# Past the budget, only the head of each text is read. The head shrinks to nothing at this multiple of the budget.
FADED_AT = 3.75
SHORTEST_HEAD = 100  # characters
# Bytes a token: English has under 5. Long words are inflected or not cut apart, and need characters at any size.
SHORT_WORDS, LONG_WORDS, LONG_WORD_BUDGET = 5.0, 6.5, 100_000_000
SAMPLE_ROWS, SAMPLE_CHARACTERS = 300, 1000
MIN_DF_FROM = 20_000_000  # characters, or the budget if that is less
FULL_WORDS_UNTIL = 2  # times the budget
MOST_CROWDING = 10  # with more, large data gets only the cheapest member


def with_members(recipe: Recipe, task: Task, texts: Sequence[str]) -> Recipe:
    """Return the recipe with all its members. A weight or beta that is still None is for held-out rows to choose."""
    if not recipe.members:
        recipe = _default(recipe, task, texts)
    elif is_shortlisted(task):  # most classes have few rows, for which a beta under 1 is much better
        members = [member._replace(weight=member.weight or 1.0) for member in recipe.members]
        recipe = recipe._replace(members=tuple(members))
    else:
        recipe = recipe._replace(members=tuple(member.settled() for member in recipe.members))
    return recipe._replace(members=(*recipe.members, *recipe.named_kinds()))


class Sample(NamedTuple):
    """What the first texts, which are in no particular order, show of all."""

    character_bytes: float
    token_characters: float
    word_bytes: float  # the mean over rows

    @classmethod
    def of(cls, texts: Sequence[str], mode: str) -> "Sample":
        sample = [text[:SAMPLE_CHARACTERS] for text in texts[:SAMPLE_ROWS]]
        cut, n_characters = tokens.cut(sample, mode), max(sum(map(len, sample)), 1)
        n_tokens, n_bytes = np.maximum(np.diff(cut.indptr), 1), np.diff(cut.starts[cut.indptr])
        character_bytes = max(len("".join(sample).encode(errors="replace")) / n_characters, 1)
        return cls(character_bytes, n_characters / n_tokens.sum(), float(np.mean(n_bytes / n_tokens)) - 1)


def _default(recipe: Recipe, task: Task, texts: Sequence[str]) -> Recipe:
    crowding, mean_length = task.target.crowding(), max(task.n_characters / task.n_rows, 1)
    budget = min(max(SHORT_TEXT_BUDGET * (SHORT_TEXT / mean_length) ** 2, LONG_TEXT_BUDGET), SHORT_TEXT_BUDGET)
    budget /= max(crowding, 1)
    if task.n_characters > min(budget, MIN_DF_FROM) and crowding <= 1:
        recipe = recipe._replace(min_df=recipe.min_df or 2)  # two n-grams in three are in one row, and add little here
    characters = MemberSettings.of("nb", ngrams=0, chars=CHARS, norm="idf" if mean_length <= ONE_LINE else "tfidf")
    if crowding > 1:  # classes of a few rows each are told apart best by their tf-idf centroids
        characters = MemberSettings.of("tfidf", ngrams=0, chars=CHARS)
    if task.n_characters <= budget:
        return recipe._replace(members=(*_full_words(task), characters))

    sample = Sample.of(texts, recipe.tokens)
    is_large = task.n_characters * sample.character_bytes > FULL_WORDS_UNTIL * budget
    heads = _affordable_head(texts, budget, sample)
    words = _cheap_words(task) if is_large else _full_words(task)
    return recipe._replace(members=(*words, *(characters._replace(head=head) for head in heads)))


def _full_words(task: Task) -> list[MemberSettings]:
    # Under one norm, the two tables add up to one.
    centroid_beta = None if task.target.crowding() > 1 else 1.0
    members = [MemberSettings.of("nb", norm="tfidf"), MemberSettings.of("tfidf", beta=centroid_beta)]
    if isinstance(task.target, TwoClasses) and task.n_characters > SHORT_TEXT * task.n_rows:
        members.append(MemberSettings.of("nb", alpha=1.0, norm="none", cost=0.03))  # a longer text has more say
    return members


def _cheap_words(task: Task) -> list[MemberSettings]:
    if isinstance(task.target, TwoClasses):
        return [MemberSettings.of("nb")]
    crowding, centroids = task.target.crowding(), MemberSettings.of("tfidf", ngrams=1)
    members = [MemberSettings.of("nb"), MemberSettings.of("nb", ngrams=1, norm="tfidf")]
    return members if crowding <= 1 else [centroids, *members] if crowding <= MOST_CROWDING else [centroids]


def _affordable_head(texts: Sequence[str], budget: float, sample: Sample) -> list[int | None]:
    """Return how many tokens of each text the character n-grams are to read: [None] for all, and [] for too few."""
    lengths = np.sort(np.fromiter(map(len, texts), np.int64, len(texts)))
    total = int(lengths.sum())
    faded = (FADED_AT * budget / sample.character_bytes - total) / (FADED_AT - 1)
    need = min((sample.word_bytes - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS), 1)
    affordable = max(faded, need * min(total, LONG_WORD_BUDGET))
    if affordable >= total:
        return [None]
    head, shortest = _longest_head(lengths, affordable), min(SHORTEST_HEAD, total / len(lengths) / 3)
    if head < shortest and need < 1:
        return []
    return [max(round(max(head, shortest) / sample.token_characters), 1)]


def _longest_head(lengths: Array, budget: float) -> float:
    """Return the length at which texts of these ascending lengths must be cut to add up to the budget."""
    totals = np.cumsum(lengths) + lengths * np.arange(len(lengths) - 1, -1, -1)
    return float(np.interp(budget, np.append(0, totals), np.append(0, lengths)))
