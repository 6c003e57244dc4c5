"""The options that `fit` and `cv` share."""

import functools
import math
from collections.abc import Callable
from typing import Any

import click

from nbsvm_cli.classifier.recipe import FEATURES, METRICS, Member, Plan, Recipe, Search
from nbsvm_cli.commands.options.base import ALPHA, FRACTION, INPUT, Real
from nbsvm_cli.commands.options.common import norm_option, seed_option, together
from nbsvm_cli.commands.options.text import CharacterRange, check_some_ngrams, ngram_options
from nbsvm_cli.text.ngrams import LONGEST
from nbsvm_cli.weighting.ratios import NORMS

FEWEST_FEATURES = 2
COST = Real(1e-6, 1e6)
_MEMBER_TYPES: dict[str, click.ParamType] = {
    "features": click.Choice(FEATURES[:2]),
    "ngrams": click.IntRange(0, LONGEST),
    "chars": CharacterRange(),
    "alpha": ALPHA,
    "cost": COST,
    "beta": FRACTION,
    "norm": click.Choice(NORMS),
    "weight": COST,
}
_SCDV_OPTIONS = ("vectors", "dim", "clusters", "preset")
_NOT_FOR = {
    "nb": _SCDV_OPTIONS,
    "tfidf": ("alpha", "beta", "norm", *_SCDV_OPTIONS),
    "scdv": ("alpha", "beta", "norm", "ngrams", "chars", "min_df", "max_features", "tune"),
}


class Blend(click.ParamType):
    name = "settings"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Member:
        settings = {}
        for name, _, text in (setting.strip().partition("=") for setting in value.split(",")):
            if name not in _MEMBER_TYPES or name in settings:
                self.fail(f"{name!r} is given twice, or is none of {', '.join(_MEMBER_TYPES)}.", param, ctx)
            settings[name] = _MEMBER_TYPES[name].convert(text, param, ctx)
        return _member(settings)


def _member(settings: dict[str, Any]) -> Member:
    member = Member(**{name: value for name, value in settings.items() if name in Member._fields})
    for name in _NOT_FOR[member.features]:
        if name in settings:
            raise click.UsageError(f"--{name.replace('_', '-')} does not apply to --features {member.features}.")
    check_some_ngrams(member.ngrams, member.chars)
    return member


_OPTIONS = together(
    click.option("--features", type=click.Choice(FEATURES), help="NBSVM, or an SVM on tf-idf or SCDV.  [default: nb]"),
    ngram_options(default=2),
    click.option("--alpha", type=ALPHA, help="The smoothing of the counts.  [default: 0.25]"),
    click.option("--beta", type=FRACTION, help="From 0, Naive Bayes, to 1, the SVM.  [default: 0.35]"),
    click.option("-c", "-C", "--cost", type=COST, help="The SVM's C.  [default: 1]"),
    norm_option("before"),
    click.option(
        "--class-weight", type=click.Choice(("balanced",)), help="Make every class count as much as any other."
    ),
    click.option(
        "--threshold",
        type=Real(0, 1, min_open=True),
        help="Of several labels, give those of this probability or more.  [default: 0.5]",
    ),
    click.option("--favor-rare", type=FRACTION, help="Lean towards rare classes, up to 1: as if all were as common."),
    click.option(
        "--blend", type=Blend(), multiple=True, help="Add up several models: weight=0.5,features=tfidf,ngrams=1."
    ),
    click.option(
        "--tune", is_flag=True, default=None, help="Choose the settings that are not given, on the training rows."
    ),
    click.option(
        "--metric",
        type=click.Choice(METRICS),
        help="What --tune aims at.  [default: accuracy; micro-f1 for multi-label]",
    ),
    click.option(
        "--time-limit", type=Real(0, 1e9, min_open=True), metavar="SECONDS", help="End each search after this long."
    ),
    click.option("--vectors", type=INPUT, help="SCDV: read word vectors instead of training them."),
    click.option("--dim", type=click.IntRange(1, 10_000), metavar="D", help="SCDV: the word vectors' width."),
    click.option("--clusters", type=click.IntRange(1, 10_000), metavar="K", help="SCDV: the number of clusters."),
    click.option("--preset", type=click.Choice(("paper", "blog")), help="SCDV: published settings."),
    seed_option,
)


def fit_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and hand them to the command as `plan`."""
    own = (*Member._fields[:-1], *Recipe._fields[1:-1], *_SCDV_OPTIONS, "blend", "tune", "metric", "time_limit")

    @_OPTIONS
    @functools.wraps(function)
    def gather(**given: Any) -> Any:
        settings = {name: value for name in own if (value := given.pop(name)) not in (None, ())}
        return function(plan=_plan(settings), **given)

    return gather


def _plan(settings: dict[str, Any]) -> Plan:
    fixed = {name: value for name, value in settings.items() if name in Member._fields}
    if "blend" in settings and (fixed or "tune" in settings):
        raise click.UsageError(
            f"--{next(iter(fixed), 'tune')} cannot be used with --blend, which holds each model's settings."
        )
    if "tune" not in settings and settings.keys() & {"metric", "time_limit"}:
        raise click.UsageError("--metric and --time-limit steer the search, so they need --tune.")
    if settings.get("max_features", math.inf) < FEWEST_FEATURES * len(settings.get("blend", [None])):
        raise click.UsageError(f"--max-features must leave each model {FEWEST_FEATURES} n-grams, to have a ratio.")
    member = _member(settings)
    recipe = Recipe(
        settings.get("blend", (member,)),
        scdv=tuple((name, settings[name]) for name in _SCDV_OPTIONS if name in settings),
        **{name: value for name, value in settings.items() if name in Recipe._fields},
    )
    search = Search(tuple(fixed.items()), settings.get("metric"), settings.get("time_limit"))
    return Plan(recipe, search if "tune" in settings else None)
