"""`--tune`: a search, on the training rows alone, for the best blend of models."""

import shlex
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from typing import Any, NamedTuple

from nbsvm_cli.classifier.features.registry import KINDS
from nbsvm_cli.classifier.recipe import MemberSettings, Recipe, Search
from nbsvm_cli.classifier.training.blending import blend, summed
from nbsvm_cli.classifier.training.defaults import CHARS
from nbsvm_cli.classifier.training.held_out import HeldOut, default_metric
from nbsvm_cli.classifier.training.task import FOLDS, MOST_CLASSES_SCORED
from nbsvm_cli.classifier.training.trainer import Trainer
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
FEWEST_ROWS = 50
CANDIDATES_SHOWN = 5


class Result(NamedTuple):
    """A recipe, with its metric and its log loss on the held-out rows."""

    recipe: Recipe
    score: float
    loss: float


class Tuned(NamedTuple):
    recipe: Recipe
    account: str
    metric: str = ""
    results: Sequence[Result] = ()

    def lines(self) -> Iterator[str]:
        yield self.account
        rows = [(_title(recipe.members), f"{score:.4f}", f"{loss:.4f}") for recipe, score, loss in self.results]
        if rows:
            yield from aligned([("candidate", self.metric, "log loss"), *rows])


def _title(members: tuple[MemberSettings, ...]) -> str:
    return shlex.join(Recipe(members).options()) if len(members) == 1 else f"a blend of {len(members)}"


def tune(trainer: Trainer, search: Search, runner: Runner | None) -> Tuned:
    """Return the trainer's recipe with its members chosen, and its threshold and --favor-rare where the metric asks."""
    task, state = trainer.task, _Search(trainer, search, runner)
    if len(task.corpus.texts) < FEWEST_ROWS:
        return Tuned(trainer.recipe, f"Under {FEWEST_ROWS} rows cannot tell settings apart, so the defaults stand.")
    work = task.n_characters * min(task.n_columns, MOST_CLASSES_SCORED)
    folds = max(task.calibration_folds, min(SCREENING_WORK // max(work, 1), FOLDS, len(task.folds)))
    if not trainer.evidence(folds).weights.any():
        return Tuned(trainer.recipe, "No row can be held out without its whole class, so the defaults stand.")

    is_small = work < SMALL_WORK and task.n_characters <= LARGE_CORPUS
    of_characters = len(CHARACTER_CANDIDATES) if is_small else int(task.n_characters <= MOST_CHARACTERS)
    state.try_out([*trainer.recipe.members, *WORD_CANDIDATES, *CHARACTER_CANDIDATES[:of_characters]], folds)
    strongest = [member for member in state.blend(state.tried, folds)[0] if is_small or not member.chars]
    state.try_out(_neighbours(strongest), folds)
    ranked = sorted(state.tried, key=lambda member: state.blend([member], folds)[1])
    alone = [state.result([member], folds) for member in ranked[:CANDIDATES_SHOWN]]
    # Members would have to share --max-features, and each would be too weak.
    best = alone[0] if trainer.recipe.max_features else state.result(state.tried, folds)
    # So many candidates flatter the winner, which must therefore beat what `fit` would have trained on both counts.
    usual = state.usual(folds)
    if usual and not (best.score > usual.score and best.loss < usual.loss):
        best = usual
    shown = [best, *alone] if len(best.recipe.members) > 1 else alone
    tried, cut_short = len(state.tried), ", until the time limit" if state.out_of_time else ""
    account = (
        f"Tried {tried} candidate{'s' * (tried > 1)} on {task.folds[folds - 1].stop} held-out rows{cut_short}. "
        "The best, which these rows flatter a little:"
    )
    return Tuned(best.recipe, account, state.metric, shown)


def _neighbours(members: Sequence[MemberSettings]) -> Iterator[MemberSettings]:
    """Yield variations on the members of a blend, which come strongest first."""
    for member in [member for member in members if member.alpha][:1]:
        yield from (member._replace(**variant) for variant in NB_VARIANTS)
    for member in members[:2]:
        yield from (member._replace(cost=float(f"{member.cost * factor:.6g}")) for factor in COST_FACTORS)


class _Search:
    """The candidates tried so far. The trainer keeps their held-out scores."""

    def __init__(self, trainer: Trainer, search: Search, runner: Runner | None) -> None:
        self._trainer, self._runner, self._fixed = trainer, runner, dict(search.fixed)
        self.metric = search.metric or default_metric(trainer.task)
        self.tried: list[MemberSettings] = []
        self.out_of_time = False
        self._deadline = time.monotonic() + (search.time_limit or float("inf"))
        if self._fixed.keys() & {"alpha", "norm"}:
            self._fixed["features"] = "nb"
        if "beta" in self._fixed:
            self._fixed.setdefault("features", "nb")
        if "ngrams" in self._fixed:
            self._fixed.setdefault("chars", None)

    def _candidate(self, member: MemberSettings) -> MemberSettings:
        """Return the member with the user's settings, and with its weight and beta open."""
        if member.features in self._trainer.recipe.kind_options:  # it comes on top of what is searched
            return member.trained_as
        given = member.trained_as.given() | self._fixed
        applies = {"features", "cost", *KINDS[str(given["features"])].settings}
        own: dict[str, Any] = {name: value for name, value in given.items() if name in applies}
        return MemberSettings.of(**own)

    def try_out(self, members: Iterable[MemberSettings], folds: int) -> None:
        """Score the new members on the first folds, as far as time allows."""
        trainer = self._trainer
        fresh = [member for member in dict.fromkeys(map(self._candidate, members)) if member not in self.tried]
        fresh = [member for member in fresh if member.ngrams != 0 or member.chars]
        is_large = trainer.task.n_characters > LARGE_CORPUS
        for _, own in groupby(fresh, key=lambda member: is_large and trainer.view(member)):
            if self.tried and time.monotonic() > self._deadline:
                break
            done = trainer.hold_out(own, folds, self._runner, self._deadline)
            self.tried += done
            if is_large:
                trainer.forget(done[0])
        self.out_of_time = not set(fresh) <= set(self.tried) or self.out_of_time

    def usual(self, folds: int) -> Result | None:
        """Return the result of the members that `fit` chooses without a search, if the user has fixed no setting."""
        members = self._trainer.recipe.members
        is_usual = not self._fixed and not self._trainer.recipe.max_features
        was_tried = all(member.trained_as in self.tried for member in members)
        return self.result(members, folds) if is_usual and was_tried else None

    def blend(self, members: Sequence[MemberSettings], folds: int) -> tuple[list[MemberSettings], float]:
        scores = {member: self._trainer.held_out_scores(member, folds) for member in members}
        return blend(scores, self._trainer.evidence(folds), MOST_MEMBERS)

    def result(self, candidates: Sequence[MemberSettings], folds: int) -> Result:
        """Blend the candidates, and choose by the metric the threshold and how far to favour rare classes."""
        trainer, (members, loss) = self._trainer, self.blend(candidates, folds)
        task, recipe, evidence = trainer.task, trainer.recipe._replace(members=tuple(members)), trainer.evidence(folds)
        scores = summed(members, [trainer.held_out_scores(member, folds) for member in members])
        calibrated = HeldOut(task, recipe, evidence).calibrated(scores)
        thresholds = THRESHOLDS if task.corpus.multi and recipe.threshold is None else (recipe.threshold,)
        favors = FAVOR_RARE if self.metric == "macro-f1" and recipe.favor_rare is None else (recipe.favor_rare,)
        results = []
        for threshold, favor_rare in product(thresholds, favors):
            variant = recipe._replace(threshold=threshold, favor_rare=favor_rare or None)
            held_out = HeldOut(task, variant, evidence)
            results.append(Result(variant, held_out.score(held_out.probabilities(calibrated), self.metric), loss))
        return max(results, key=lambda result: result.score)
