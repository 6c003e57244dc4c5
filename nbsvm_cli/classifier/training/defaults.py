"""What `fit` trains when it is not told. docs/methods/training.md has the reasons, and the cost of each threshold."""

from collections.abc import Sequence

import numpy as np

from nbsvm_cli.classifier.recipe import MemberSettings, Recipe
from nbsvm_cli.classifier.shortlists.scope import is_shortlisted
from nbsvm_cli.classifier.training.task import Task
from nbsvm_cli.core.rows import Array
from nbsvm_cli.text import tokens

CHARS = (2, 5)
# Character n-grams cost about eight times what words do, so they have a budget of characters. Short texts gain more.
LONG_TEXT_BUDGET, SHORT_TEXT_BUDGET = 8_000_000, 40_000_000
SHORT_TEXT = 300  # characters, on average
MIN_DF_SHARE = 0.5  # of the short texts' budget, from which they too lose the n-grams of a single row
ONE_LINE = 80  # characters; so short a text repeats few n-grams, and their counts would double the matrix
FADED_AT = 3.75  # times the budget: past the budget, ever less of each text is read, and from here on nothing
SHORTEST_HEAD = 100  # characters
# Bytes a token: English has under 5. Long words are inflected or not cut apart, and need characters at any size.
SHORT_WORDS, LONG_WORDS, LONG_WORD_BUDGET = 5.0, 6.5, 100_000_000
SAMPLE_ROWS, SAMPLE_CHARACTERS = 300, 1000
MANY_CLASSES, VERY_MANY_CLASSES = 300, 3000  # as `Target.effective_classes` counts them


def with_members(recipe: Recipe, task: Task, texts: Sequence[str]) -> Recipe:
    """Return the recipe with all its members. A weight or beta that is still None is for held-out rows to choose."""
    if not recipe.members:
        recipe = _default(recipe, task, texts)
    elif is_shortlisted(task):  # most classes have few rows, and then the centroids must have their say
        members = [member._replace(weight=member.weight or 1.0) for member in recipe.members]
        recipe = recipe._replace(members=tuple(members))
    else:
        recipe = recipe._replace(members=tuple(member.settled() for member in recipe.members))
    return recipe._replace(members=(*recipe.members, *recipe.named_kinds()))


def _default(recipe: Recipe, task: Task, texts: Sequence[str]) -> Recipe:
    n_classes, mean_length = task.target.effective_classes(), max(task.n_characters / task.n_rows, 1)
    is_binary = task.target.n_columns < task.target.n_classes
    budget = min(max(SHORT_TEXT_BUDGET * (SHORT_TEXT / mean_length) ** 2, LONG_TEXT_BUDGET), SHORT_TEXT_BUDGET)
    budget /= max(n_classes / MANY_CLASSES, 1)
    # Classes of a few rows each are told apart best by their tf-idf centroids.
    is_many = n_classes > MANY_CLASSES
    characters = MemberSettings.of("nb", ngrams=0, chars=CHARS, norm="idf" if mean_length <= ONE_LINE else "tfidf")
    characters = MemberSettings.of("tfidf", ngrams=0, chars=CHARS) if is_many else characters

    if task.n_characters > min(budget, MIN_DF_SHARE * SHORT_TEXT_BUDGET) and not is_many:
        recipe = recipe._replace(min_df=recipe.min_df or 2)  # two n-grams in three are in one row, and add little here

    if task.n_characters <= budget:
        # Under one norm, the two tables over words add up to one.
        words = [MemberSettings.of("nb", norm="tfidf"), MemberSettings.of("tfidf", beta=None if is_many else 1.0)]
        if is_binary and mean_length > SHORT_TEXT:  # the paper's own form, in which a longer text has more say
            words.append(MemberSettings.of("nb", alpha=1.0, norm="none", cost=0.03))
        return recipe._replace(members=(*words, characters))

    words = [MemberSettings.of("nb")]
    if not is_binary:
        words.append(MemberSettings.of("nb", ngrams=1, norm="tfidf"))
    if is_many:
        words = [MemberSettings.of("tfidf", ngrams=1), *(words if n_classes <= VERY_MANY_CLASSES else [])]
    heads = _affordable_head(texts, budget, recipe.tokens)
    return recipe._replace(members=(*words, *(characters._replace(head=head) for head in heads)))


def _affordable_head(texts: Sequence[str], budget: float, mode: str) -> list[int | None]:
    """Return how many tokens of each text the character n-grams are to read: [None] for all, and [] for too few."""
    sample = [text[:SAMPLE_CHARACTERS] for text in texts[:SAMPLE_ROWS]]
    cut, sample_characters = tokens.cut(sample, mode), max(sum(map(len, sample)), 1)
    n_tokens, n_bytes = np.diff(cut.indptr), np.diff(cut.starts[cut.indptr])
    word_bytes = float(np.mean(n_bytes / np.maximum(n_tokens, 1))) - 1
    lengths = np.sort(np.fromiter(map(len, texts), np.int64, len(texts)))
    total = int(lengths.sum())
    character_bytes = max(len("".join(sample).encode(errors="replace")) / sample_characters, 1)
    faded = (FADED_AT * budget - total * character_bytes) / (FADED_AT - 1) / character_bytes
    need = min((word_bytes - SHORT_WORDS) / (LONG_WORDS - SHORT_WORDS), 1)
    affordable = max(faded, need * min(total, LONG_WORD_BUDGET))
    if affordable >= total:
        return [None]
    head = _longest_head(lengths, affordable)
    shortest = min(SHORTEST_HEAD, total / len(lengths) / 3)
    if head < shortest and need < 1:
        return []
    return [max(round(max(head, shortest) * n_tokens.sum() / sample_characters), 1)]


def _longest_head(lengths: Array, budget: float) -> float:
    """Return the length at which texts of these ascending lengths must be cut to add up to the budget."""
    totals = np.cumsum(lengths) + lengths * np.arange(len(lengths) - 1, -1, -1)
    return float(np.interp(budget, np.append(0, totals), np.append(0, lengths)))
