"""`--tune`: a search, on the training rows alone, for the best blend of models. docs/tuning.md gives the method."""

import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, product, takewhile
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.classifier.calibration import Calibration
from nbsvm_cli.classifier.corpus import Corpus
from nbsvm_cli.classifier.model import Classifier, chosen, class_probabilities
from nbsvm_cli.classifier.recipe import Member, Plan, Recipe, Search
from nbsvm_cli.classifier.training.blending import blend
from nbsvm_cli.classifier.training.fitting import fit
from nbsvm_cli.classifier.training.learning import at_beta, beta_of
from nbsvm_cli.classifier.training.task import CALIBRATION_ROWS, Task
from nbsvm_cli.classifier.training.trials import Trial, Trials
from nbsvm_cli.core import progress
from nbsvm_cli.core.rows import Array
from nbsvm_cli.core.runner import Runner
from nbsvm_cli.evaluation.metrics import f1_score
from nbsvm_cli.evaluation.report import aligned

Mapper = Callable[[Any, Iterable[Any]], Iterator[Any]]  # an ordered map that takes its items as it goes

CHARS = (2, 5)
# (words, characters), the likeliest first, since a time limit may cut the list short.
NGRAMS = ((2, None), (1, None), (3, None), (0, CHARS))
SMALL_DATA_NGRAMS = ((2, CHARS),)
COSTS = (0.3, 1.0, 3.0)
NB_VARIANTS: tuple[dict[str, Any], ...] = (
    {"alpha": 1.0},
    {"alpha": 0.05},
    {"alpha": 1.0, "norm": "after"},
    {"alpha": 1.0, "norm": "none", "cost": 0.03},
)
THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3, 0.25, 0.2)
LEANINGS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
MOST_MEMBERS = 5
# Work is counted in characters x models, which repeats exactly, as seconds would not.
SMALL_WORK, SCREENING_WORK = 10_000_000, 70_000_000
MOST_CHARACTERS = 60_000_000
FEWEST_ROWS = 50
CANDIDATES_SHOWN = 5


class Standing(NamedTuple):
    recipe: Recipe
    score: float
    loss: float


class Tuned(NamedTuple):
    recipe: Recipe
    account: str
    metric: str = ""
    standings: Sequence[Standing] = ()

    def lines(self) -> Iterator[str]:
        yield self.account
        rows = [(_title(recipe.members), f"{score:.4f}", f"{loss:.4f}") for recipe, score, loss in self.standings]
        if rows:
            yield from aligned([("candidate", self.metric, "log loss"), *rows])
        yield "These options give the same model without --tune:"
        yield f"  {shlex.join(self.recipe.options())}"


def _title(members: tuple[Member, ...]) -> str:
    return shlex.join(Recipe(members).options()) if len(members) == 1 else f"a blend of {len(members)}"


def fit_by_plan(plan: Plan, corpus: Corpus, threads: int) -> Classifier:
    return fit(corpus, tune(corpus, plan.recipe, plan.search, threads).recipe if plan.search else plan.recipe, threads)


def tune(corpus: Corpus, recipe: Recipe, search: Search, threads: int, runner: Runner | None = None) -> Tuned:
    """Return the recipe with its members, and its threshold and leaning where the metric calls for them, chosen."""
    if len(corpus.texts) < FEWEST_ROWS:
        return Tuned(recipe, f"Under {FEWEST_ROWS} rows cannot tell settings apart, so the defaults stand.")
    if (parts := sum(map(len, corpus.texts)) / MOST_CHARACTERS) > 1:
        corpus = corpus.take(np.flatnonzero(corpus.folds(100, recipe.seed) < max(100 / parts, 1)))
    state = _Search(
        Task(corpus, recipe), recipe, search, threads, partial((runner or Runner()).map_jobs, threads=threads)
    )
    work = sum(map(len, corpus.texts)) * len(state.task.targets)
    folds = max(
        len(state.task.folds_holding(CALIBRATION_ROWS)), min(SCREENING_WORK // max(work, 1), len(state.task.folds))
    )

    views = NGRAMS + SMALL_DATA_NGRAMS * (work < SMALL_WORK)
    state.run((Member(features, *view) for view in views for features in ("nb", "tfidf")), folds)
    state.run(_neighbours(state.best(folds)[0]), folds)
    ranked = sorted(state.scores, key=lambda member: state.best(folds, [member])[1].loss)
    standings = [state.standing([member], folds) for member in ranked[:CANDIDATES_SHOWN]]
    # Members would have to share --max-features, and each would be too weak.
    blended = ranked[:1] if recipe.max_features else state.best(folds, most=MOST_MEMBERS + 1)[0]
    survivors, final_folds = list(map(state.key, blended)), min(3 * folds, len(state.task.folds))
    final = state.standing(survivors, final_folds if state.run(survivors, final_folds) else folds)
    if len(final.recipe.members) > 1:
        standings.insert(0, state.standing(survivors, folds))
    tried = len(ranked)
    rows = state.task.folds[folds - 1].stop
    cut_short = ", until the time limit" if state.out_of_time else ""
    return Tuned(
        final.recipe,
        f"Tried {tried} candidate{'s' * (tried > 1)} on {rows} held-out rows{cut_short}. "
        "The best, which these rows flatter a little:",
        state.metric,
        standings,
    )


def _neighbours(members: Sequence[Member]) -> Iterator[Member]:
    """Yield variations on the members of a blend, which come strongest first."""
    for member in [member for member in members if member.features == "nb"][:2]:
        yield from (member._replace(**variant) for variant in NB_VARIANTS)
    for member in members[:3]:
        yield from (member._replace(cost=cost) for cost in COSTS)


class _Search:
    """The candidates tried so far, and their held-out scores, fold by fold."""

    def __init__(self, task: Task, recipe: Recipe, search: Search, threads: int, mapper: Mapper) -> None:
        self.task, self._recipe, self._fixed, self._mapper = task, recipe, dict(search.fixed), mapper
        self.metric = search.metric or ("micro-f1" if task.corpus.multi else "accuracy")
        self.scores: dict[Member, list[Array]] = {}
        self.out_of_time = False
        self._fewest_folds = len(task.folds)  # on which every candidate in `scores` has been tried
        self._deadline = time.monotonic() + (search.time_limit or float("inf"))
        self._trials = Trials(task, recipe, self._fixed.get("ngrams", 3), threads)
        if self._fixed.keys() & {"alpha", "beta", "norm"}:
            self._fixed["features"] = "nb"
        if "ngrams" in self._fixed:
            self._fixed.setdefault("chars", None)

    def key(self, member: Member) -> Member:
        """Return the candidate that a member stands for: with the user's settings, and without weight or beta."""
        return member._replace(weight=1.0, beta=Member().beta)._replace(**self._fixed)

    def run(self, members: Iterable[Member], folds: int) -> bool:
        """Score the members on the first folds, as far as time allows. Say whether it allowed all."""
        wanted = [member for member in dict.fromkeys(map(self.key, members)) if member.kinds]
        paths = [tuple(path) for _, path in groupby(wanted, key=lambda member: member._replace(cost=0))]
        steps = [
            (missing, fold)
            for path in paths
            for fold in range(folds)
            if (missing := tuple(sorted(member for member in path if len(self.scores.get(member, ())) <= fold)))
        ]
        width, self._fewest_folds = len(self.task.targets), min(folds, self._fewest_folds)
        trials = [Trial(path, fold, column) for path, fold in steps for column in range(width)]
        needed = 0 if self.scores else folds * width  # whatever the limit, there must be one candidate
        in_time = takewhile(lambda pair: pair[0] < needed or time.monotonic() < self._deadline, enumerate(trials))
        results = self._mapper(self._trials, (trial for _, trial in in_time))
        done = list(progress.track(results, "tuning", total=len(trials), unit=" models"))
        for number, (path, _) in enumerate(steps[: len(done) // width]):
            for member, columns in zip(
                path, zip(*done[number * width : (number + 1) * width], strict=True), strict=True
            ):
                self.scores.setdefault(member, []).append(np.stack(columns, axis=1))
        if len(done) < len(trials):
            self.scores = {member: own for member, own in self.scores.items() if len(own) >= self._fewest_folds}
            self.out_of_time = True
        return len(done) == len(trials)

    def _held_out(self, member: Member, folds: int) -> Array:
        return np.concatenate(self.scores[self.key(member)][:folds])

    def best(
        self, folds: int, among: Sequence[Member] | None = None, most: int = MOST_MEMBERS
    ) -> tuple[list[Member], Calibration]:
        scores = {member: self._held_out(member, folds) for member in among or self.scores}
        return blend(self.task, scores, free_beta="beta" not in self._fixed, most=most)

    def _logits(self, members: Sequence[Member], calibration: Calibration, folds: int) -> Array:
        scores = np.sum(
            [member.weight * at_beta(self._held_out(member, folds), beta_of(member)) for member in members], axis=0
        )
        return calibration.logits(scores[None])

    def _score(self, logits: Array, threshold: float) -> float:
        multi = self.task.corpus.multi
        given, truth = (
            chosen(class_probabilities(logits, multi), threshold if multi else None),
            self.task.truth[: len(logits)],
        )
        if self.metric == "accuracy":
            return float((given == truth).all(axis=1).mean())
        counts = np.array([(given & truth).sum(axis=0), truth.sum(axis=0), given.sum(axis=0)])
        return float(
            np.mean(f1_score(*(counts[:, counts.any(axis=0)] if self.metric == "macro-f1" else counts.sum(axis=1))))
        )

    def standing(self, among: Sequence[Member], folds: int) -> Standing:
        """Blend these candidates, and choose by the metric the threshold and how far to favour rare classes."""
        members, calibration = self.best(folds, among)
        logits, recipe = self._logits(members, calibration, folds), self._recipe
        thresholds = THRESHOLDS if self.task.corpus.multi and recipe.threshold is None else (recipe.threshold,)
        leanings = LEANINGS if self.metric == "macro-f1" and recipe.favor_rare is None else (recipe.favor_rare,)
        scores = {
            (threshold, leaning): self._score(logits + (leaning or 0) * self.task.rarity(), threshold or 0.5)
            for threshold, leaning in product(thresholds, leanings)
        }
        threshold, leaning = max(scores, key=scores.__getitem__)
        recipe = recipe._replace(members=tuple(members), threshold=threshold, favor_rare=leaning or None)
        return Standing(recipe, scores[threshold, leaning], calibration.loss)
