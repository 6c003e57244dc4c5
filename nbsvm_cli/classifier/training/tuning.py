"""`--tune`: a search, on the training rows alone, for the best blend of models."""

import math
import operator
import shlex
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, product, takewhile
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.features.protocol import Context, Features
from nbsvm_cli.classifier.features.registry import KINDS
from nbsvm_cli.classifier.metadata import option_words
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe, Search
from nbsvm_cli.classifier.shortlists.scope import MOST_CLASSES_SCORED, choose_scope, index_settings
from nbsvm_cli.classifier.training.blending import blend, blended_scores, with_required
from nbsvm_cli.classifier.training.calibrator import Calibrator
from nbsvm_cli.classifier.training.defaults import CHARS
from nbsvm_cli.classifier.training.split import Split
from nbsvm_cli.classifier.training.steps import (
    FeaturesByView,
    HeldOut,
    HeldOutByMember,
    extract_features,
    hold_out_member,
)
from nbsvm_cli.classifier.training.task import FOLDS, Task, task_of
from nbsvm_cli.core import progress
from nbsvm_cli.core.limits import return_freed_memory
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.report import aligned

# The likeliest first, since a time limit may cut the list short.
WORD_CANDIDATES = (
    MemberSettings.of("nb", ngrams=2, norm="tfidf"),
    MemberSettings.of("tfidf", ngrams=2),
    MemberSettings.of("nb", ngrams=1, norm="tfidf"),
    MemberSettings.of("tfidf", ngrams=1),
    MemberSettings.of("nb", ngrams=3),
)
CHARACTER_CANDIDATES = (
    MemberSettings.of("nb", ngrams=0, chars=CHARS, norm="tfidf"),
    MemberSettings.of("tfidf", ngrams=0, chars=CHARS),
    MemberSettings.of("nb", ngrams=2, chars=CHARS),
    MemberSettings.of("tfidf", ngrams=3),
)
COST_FACTORS = (0.3, 3.0)
NB_VARIANTS: tuple[dict[str, Any], ...] = (
    {"alpha": 1.0},
    {"alpha": 0.05},
    {"alpha": 1.0, "norm": "after"},
    {"alpha": 1.0, "norm": "none", "cost": 0.03},
)
THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3, 0.25, 0.2)
FAVOR_RARE = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
MOST_MEMBERS = 5
# Work is counted in characters x models, which repeats exactly, as seconds would not.
SMALL_WORK, SCREENING_WORK = 50_000_000, 70_000_000
MOST_CHARACTERS = 25_000_000  # for trying character n-grams
LARGE_CORPUS = 10_000_000  # characters; beyond, only one kind of n-gram is in memory at a time
MOST_TUNED = 60_000_000  # characters; beyond, the search has a sample of that size
FEWEST_ROWS = 50
CANDIDATES_SHOWN = 5


class Trial(NamedTuple):
    """A recipe, with its metric, its mean log loss and its answers on the held-out rows."""

    recipe: Recipe
    score: float
    loss: float
    answers: list[list[int]]


class Tuned(NamedTuple):
    """The recipe to train, what the search has to say, and the results of its steps that `fit` can use again."""

    recipe: Recipe
    account: str
    has_winner: bool
    features: FeaturesByView
    held_out: HeldOutByMember


def tune(corpus: Corpus, task: Task, texts: Sequence[str], search: Search, context: Context, runner: Runner) -> Tuned:
    """Return the recipe with its members chosen, and its threshold and --favor-rare where the metric asks."""
    if task.n_characters <= MOST_TUNED:
        return _tune(task, texts, search, context, runner)
    is_sampled = (
        corpus.folds(np.arange(len(corpus.texts)), 100, context.recipe.seed) < 100 * MOST_TUNED / task.n_characters
    )
    sample = task_of(corpus.take(np.flatnonzero(is_sampled)), context.recipe)
    return _tune(*sample, search, context, runner)._replace(features={}, held_out={})


def _tune(task: Task, texts: Sequence[str], search: Search, context: Context, runner: Runner) -> Tuned:
    recipe = context.recipe
    if task.n_rows < FEWEST_ROWS:
        return Tuned(
            recipe, f"Under {FEWEST_ROWS} rows cannot tell settings apart, so the defaults stand.", False, {}, {}
        )
    work = task.n_characters * min(task.target.n_columns, MOST_CLASSES_SCORED)
    folds = task.folds[: max(len(task.calibration_folds), min(SCREENING_WORK // max(work, 1), FOLDS))]
    state = _Search(task, texts, folds, search, context, runner)
    if not state.targets.weights.any():
        return Tuned(recipe, "No row can be held out without its whole class, so the defaults stand.", False, {}, {})

    is_small = work < SMALL_WORK and task.n_characters <= LARGE_CORPUS
    of_characters = len(CHARACTER_CANDIDATES) if is_small else int(task.n_characters <= MOST_CHARACTERS)
    state.try_out([*recipe.members, *WORD_CANDIDATES, *CHARACTER_CANDIDATES[:of_characters]])
    state.try_out(_neighbours([member for member in state.blend(state.tried)[0] if is_small or not member.chars]))
    ranked = sorted(state.tried, key=lambda member: state.blend([member])[1])
    alone = [state.trial([member]) for member in ranked[:CANDIDATES_SHOWN]]
    # Members would have to share --max-features, and each would be too weak.
    best = alone[0] if recipe.max_features else state.trial(state.tried)
    if (usual := state.usual()) and not _clearly_better(best, usual, len(state.tried)):
        best = usual
    account = state.account([best, *alone] if len(best.recipe.members) > 1 else alone)
    winner = best.recipe._replace(members=tuple(with_required(best.recipe.members, best.recipe.named_kinds())))
    return Tuned(winner, account, True, *state.reusable(winner.members))


def _clearly_better(winner: Trial, usual: Trial, n_tried: int) -> bool:
    """Say whether the winner beats what `fit` would have trained by more than a choice among so many explains.

    Each candidate lowers the total log loss by about 1 by chance (Akaike). The metric's error is McNemar's.
    """
    n_rows = len(usual.answers)
    standard_error = math.sqrt(sum(map(operator.ne, winner.answers, usual.answers))) / n_rows
    return (usual.loss - winner.loss) * n_rows > n_tried and winner.score - usual.score > standard_error


def _neighbours(members: Sequence[MemberSettings]) -> Iterator[MemberSettings]:
    """Yield variations on the members of a blend, which come strongest first."""
    for member in [member for member in members if member.alpha][:1]:
        yield from (member._replace(**variant) for variant in NB_VARIANTS)
    for member in members[:2]:
        yield from (member._replace(cost=float(f"{member.cost * factor:.6g}")) for factor in COST_FACTORS)


class _Extractor:
    """Extracts each view's features when they are first needed, in whichever process needs them."""

    def __init__(self, texts: Sequence[str], task: Task, context: Context) -> None:
        self._texts, self._task, self._context = texts, task, context
        self.features: dict[Hashable, Features] = {}
        self._locks: dict[Hashable, Lock] = {}

    def __reduce__(self) -> tuple[type["_Extractor"], tuple[Sequence[str], Task, Context]]:
        return _Extractor, (self._texts, self._task, self._context)

    def __call__(self, member: MemberSettings, others: Sequence[MemberSettings]) -> Features:
        """`others` are the members that may need the same features."""
        with self._locks.setdefault(member.view, Lock()):
            if member.view not in self.features:
                sharing = [other for other in (member, *others) if other.view == member.view]
                self.features |= extract_features(self._texts, self._task, sharing, self._context)
        return self.features[member.view]


def _score(
    extract: _Extractor, members: Sequence[MemberSettings], split: Split, folds: Sequence[range], member: MemberSettings
) -> tuple[MemberSettings, HeldOut]:
    return member, hold_out_member(extract(member, members), member, split, folds)


class _Search:
    """The candidates tried so far, with their held-out scores."""

    def __init__(
        self, task: Task, texts: Sequence[str], folds: Sequence[range], search: Search, context: Context, runner: Runner
    ) -> None:
        self._folds, self._runner, self._fixed = folds, runner, dict(search.fixed)
        self._metric = search.metric or task.target.metric
        self._deadline, self._out_of_time = time.monotonic() + (search.time_limit or float("inf")), False
        self._held_out: dict[MemberSettings, HeldOut] = {}
        self._extract = _Extractor(texts, task, context)
        self._index = index_settings(task, context.recipe)
        scope = choose_scope(
            task, context.recipe, extract_features(texts, task, self._index, context), folds, context.threads
        )
        self._split, self.targets = Split(task, scope, context.recipe, context.threads), scope.held_out_targets(folds)
        if self._fixed.keys() & {"alpha", "norm"}:
            self._fixed["features"] = "nb"
        if "beta" in self._fixed:
            self._fixed.setdefault("features", "nb")
        if "ngrams" in self._fixed:
            self._fixed.setdefault("chars", None)
        self.tried: list[MemberSettings] = []

    def _candidate(self, member: MemberSettings) -> MemberSettings:
        """Return the member with the user's settings, and with its weight and beta open."""
        if member.features in self._split.recipe.kind_options:  # it comes on top of what is searched
            return member.trained_as
        given = member.trained_as.given() | self._fixed
        applies = {"features", "cost", *KINDS[str(given["features"])].settings}
        settings: dict[str, Any] = {name: value for name, value in given.items() if name in applies}
        return MemberSettings.of(**settings)

    def try_out(self, members: Iterable[MemberSettings]) -> None:
        """Score the new members, as far as time allows. The very first is always scored."""
        fresh = [member for member in dict.fromkeys(map(self._candidate, members)) if member not in self.tried]
        fresh = [member for member in fresh if member.ngrams != 0 or member.chars]
        is_large = self._split.task.n_characters > LARGE_CORPUS
        first = None if self.tried else fresh[0]
        for _, group in groupby(fresh, key=lambda member: is_large and member.view):
            in_time = takewhile(lambda member: member is first or time.monotonic() < self._deadline, group)
            score = partial(_score, self._extract, fresh, self._split, self._folds)
            for member, held_out in progress.track(
                self._runner.map_jobs(score, in_time, self._split.threads), "search"
            ):
                self.tried.append(member)
                self._held_out[member.trained_as] = held_out
            if is_large:
                self._extract.features.clear()
                return_freed_memory()
        self._out_of_time |= not set(fresh) <= set(self.tried)

    def usual(self) -> Trial | None:
        """Return the trial of the members that `fit` chooses without a search, if the user has fixed no setting."""
        recipe = self._split.recipe
        was_tried = all(member.trained_as in self.tried for member in recipe.members)
        return self.trial(recipe.members) if was_tried and not self._fixed and not recipe.max_features else None

    def blend(self, members: Sequence[MemberSettings]) -> tuple[list[MemberSettings], float]:
        return blend(
            members, {member: result.scores for member, result in self._held_out.items()}, self.targets, MOST_MEMBERS
        )

    def trial(self, candidates: Sequence[MemberSettings]) -> Trial:
        """Blend the candidates, and choose by the metric the threshold and how far to favour rare classes."""
        (members, loss), target = self.blend(candidates), self._split.task.target
        recipe = self._split.recipe._replace(members=tuple(members))

        def calibrator(recipe: Recipe) -> Calibrator:
            return Calibrator(self._split._replace(recipe=recipe), self.targets, target.rule(recipe.threshold))

        scores = blended_scores(members, {member: result.scores for member, result in self._held_out.items()})
        calibrated = calibrator(recipe).calibrate_sum([scores])
        thresholds = THRESHOLDS if target.multi_label and recipe.threshold is None else (recipe.threshold,)
        favors = FAVOR_RARE if self._metric == "macro-f1" and recipe.favor_rare is None else (recipe.favor_rare,)
        trials = []
        for threshold, favor_rare in product(thresholds, favors):
            variant = calibrator(recipe._replace(threshold=threshold, favor_rare=favor_rare or None))
            answers = variant.probabilities(calibrated).answers()
            trials.append(Trial(variant.split.recipe, variant.score(answers, self._metric), loss, answers))
        return max(trials, key=lambda trial: trial.score)

    def reusable(self, members: Sequence[MemberSettings]) -> tuple[FeaturesByView, HeldOutByMember]:
        """Return the features and held-out scores of these members that `fit` would make just the same."""
        index = index_settings(self._split.task, self._split.recipe._replace(members=tuple(members)))
        # The index may need term weights, which the search did not count.
        views = {member.view for member in members} - {member.view for member in index if not member.norm}
        features = {view: features for view, features in self._extract.features.items() if view in views}
        if self._folds != self._split.task.calibration_folds or index != self._index:
            return features, {}
        wanted = {member.trained_as for member in members}
        return features, {member: result for member, result in self._held_out.items() if member in wanted}

    def account(self, trials: Sequence[Trial]) -> str:
        tried = "1 candidate" if len(self.tried) == 1 else f"{len(self.tried)} candidates"
        cut_short = ", until the time limit" if self._out_of_time else ""
        opening = f"Tried {tried} on {self._folds[-1].stop} held-out rows{cut_short}."
        rows = [(_title(recipe.members), f"{score:.4f}", f"{loss:.4f}") for recipe, score, loss, _ in trials]
        table = aligned([("candidate", self._metric, "log loss"), *rows])
        return "\n".join([f"{opening} The best, which these rows flatter a little:", *table])


def _title(members: tuple[MemberSettings, ...]) -> str:
    return shlex.join(option_words(Recipe(members).to_json())) if len(members) == 1 else f"a blend of {len(members)}"
