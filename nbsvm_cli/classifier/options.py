"""The options of `fit`, each with its default and range, and the plan that they make. Python and click share them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from nbsvm_cli.classifier.features.registry import KINDS, options_of
from nbsvm_cli.classifier.metadata import Metadata
from nbsvm_cli.classifier.recipe import MemberSettings, Plan, Recipe, Search, json_options
from nbsvm_cli.core.options import (
    FRACTION,
    SEED,
    Choice,
    Flag,
    Heading,
    InputFile,
    Option,
    Real,
    Whole,
    checked,
    option_name,
    under,
)
from nbsvm_cli.errors import OptionError
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.layout import TextOptions
from nbsvm_cli.text.options import CHARS, MAX_FEATURES, MIN_DF, NGRAMS, SPLIT_REPEATS, TOKENS, check_some_ngrams
from nbsvm_cli.weighting.options import ALPHAS, NORMS

METRICS = ("accuracy", "macro-f1", "micro-f1")
FEWEST_FEATURES = 2
_COSTS = Real(1e-6, 1e6)
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_NB = KINDS["nb"].settings


class KindName(NamedTuple):
    @property
    def metavar(self) -> str:
        return Choice(tuple(KINDS)).metavar

    def check(self, value: Any) -> str:
        return Choice(tuple(KINDS)).check(value)


class Size(NamedTuple):
    metavar: str = "SIZE"

    def check(self, value: Any) -> float:
        if str(value).lower() in ("none", "inf"):
            return math.inf
        match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]*)?) ?(?:([kmg])(i)?)?b?", str(value).lower())
        if not match or float(match[1]) == 0:
            raise ValueError(f"{value!r} is not a size such as 2MB or 500kB, or `none`.")
        unit = _UNITS[match[2] or ""]
        return float(round(float(match[1]) * (1024 ** round(math.log(unit, 1000)) if match[3] else unit)))


class BlendMember(NamedTuple):
    """A member's settings, as `name=value,...` or a dict."""

    metavar: str = "SETTINGS"

    def check(self, value: Any) -> MemberSettings:
        if isinstance(value, MemberSettings):
            return value
        pairs = value.items() if isinstance(value, Mapping) else [_pair(text) for text in str(value).split(",")]
        if len(dict(pairs)) < len(pairs):
            raise ValueError(f"{value!r} gives a setting twice.")
        return _member({"weight": 1.0} | checked([*MEMBER_OPTIONS, *BLEND_ONLY], dict(pairs)))


MEMBER_OPTIONS = under(
    Heading("One model, in place of the default blend"),
    Option(
        "features",
        KindName(),
        "Train NBSVM (nb), or an SVM on tf-idf, SCDV or an encoder's vectors.",
        "a blend that suits the data",
    ),
    NGRAMS._replace(default=_NB["ngrams"]),
    CHARS,
    Option("alpha", ALPHAS, "What NBSVM adds to every count, to smooth its ratios.", _NB["alpha"]),
    Option(
        "beta",
        FRACTION,
        "The SVM's share of the score. The rest comes from NBSVM's ratios, or else from the nearest class.",
        f"{_NB['beta']} for nb",
    ),
    Option("cost", _COSTS, "The SVM's cost of a training error. Lower regularises more.", 1, aliases=("-c", "-C")),
    Option(
        "norm",
        Choice((*NORMS, "tfidf", "idf")),
        "NBSVM multiplies each row by its ratios. Bring the row to unit length after that, before it or not at all, "
        "or multiply its unit-length tf-idf or idf.",
        _NB["norm"],
    ),
)
BLEND_ONLY = (
    Option("weight", _COSTS, "The member's share of the blend.", 1),
    Option("head", Whole(1), "Read only so many tokens at the start of each text."),
)
OPTIONS = (
    Option("tune", Flag(), "Search for the best settings on the training rows. Those that you give stay."),
    Option("like", InputFile(), "Reuse the options that this model was trained with, except for those that you give."),
    Option("max_size", Size(), "Prune the model to this size, such as 2MB. `none` keeps even its weakest weights."),
    Option("class_weight", Choice(("balanced",)), "Make every class count as much as any other."),
    *MEMBER_OPTIONS,
    *under(
        Heading("Tuning and answers", rare=True),
        Option("metric", Choice(METRICS), "The score that --tune aims at.", "accuracy; micro-f1 for multi-label"),
        Option("time_limit", Real(0, 1e9, above=True, metavar="SECONDS"), "End --tune's search after this long."),
        Option(
            "threshold", Real(0, 1, above=True), "For multi-label rows, answer every label at least this probable.", 0.5
        ),
        Option(
            "favor_rare", FRACTION, "Shift the answers towards rare classes. At 1, all classes count as equally common."
        ),
    ),
    *under(
        Heading("Features and blends", rare=True),
        TOKENS,
        MIN_DF,
        MAX_FEATURES,
        Option(
            "blend",
            BlendMember(),
            "Add a model to your own blend, as in weight=0.5,features=tfidf,ngrams=1. Repeat it for each model.",
            repeatable=True,
        ),
        Option("no_cascade", Flag(), "Run --encoder on every text, not only where the n-grams are unsure."),
        SPLIT_REPEATS,
    ),
    SEED,
)


def all_options() -> list[Option]:
    """Return `fit`'s options, and then those of each kind. One that `fit` has too keeps `fit`'s description."""
    options = {option.name: option for option in OPTIONS}
    for kind in KINDS:
        heading = Heading(f"With --features {kind}", rare=True)
        for option in options_of(kind):
            options.setdefault(option.name, option if option.name == kind else option._replace(heading=heading))
    return list(options.values())


def plan_and_reading(options: Mapping[str, Any], reading: TextOptions) -> tuple[Plan, TextOptions]:
    """Check the options, and return their plan. --like adds its model's to them, and to the reader's."""
    given = checked(all_options(), options)
    if "like" not in given:
        return _plan(given), reading
    earlier = container.load(given["like"], {"classifier": lambda meta, _: Metadata.from_stored(meta["metadata"])})
    return _plan(_inherited(earlier.asked, given) | given), reading.like(earlier.reading, training=True)


def _plan(given: Mapping[str, Any]) -> Plan:
    fixed = {name: value for name, value in given.items() if name in MemberSettings._fields}
    if "blend" in given and (fixed or "tune" in given):
        raise OptionError(
            f"{option_name(next(iter(fixed), 'tune'))} cannot be used with {option_name('blend')}, "
            f"which holds each member's settings."
        )
    if "tune" not in given and given.keys() & {"metric", "time_limit"}:
        raise OptionError(
            f"{option_name('metric')} and {option_name('time_limit')} steer the search, "
            f"so they need {option_name('tune')}."
        )
    members = given.get("blend") or ((_member(fixed),) if fixed or "max_features" in given else ())
    if given.get("max_features", math.inf) < FEWEST_FEATURES * len(members):
        raise OptionError(
            f"{option_name('max_features')} must leave each model {FEWEST_FEATURES} n-grams, to have a ratio."
        )
    recipe = Recipe(
        members,
        kind_options=_kind_options(given, members),
        **{name: value for name, value in given.items() if name in Recipe._fields},
    )
    search = Search(fixed, given.get("metric"), given.get("time_limit")) if "tune" in given else None
    return Plan(recipe, search, json_options({name: given[name] for name in sorted(given) if name != "like"}))


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.strip().partition("=")
    return name, value


def _member(given: Mapping[str, Any]) -> MemberSettings:
    member = MemberSettings.of(**given)
    for name in given.keys() - {"features", "cost", "weight", *KINDS[member.features].settings}:
        raise OptionError(f"{option_name(name)} does not apply to {option_name('features')} {member.features}.")
    check_some_ngrams(member.ngrams, member.chars)
    return member


def _kind_options(given: Mapping[str, Any], members: Sequence[MemberSettings]) -> dict[str, Any]:
    """Return the options that are some kind's own, having refused those that nothing in the recipe would read.

    An option with a kind's name, as --encoder, brings that kind into the recipe.
    """
    kinds = {member.features for member in members} or {"nb"}
    kinds |= KINDS.keys() & given.keys()
    common = {option.name for option in OPTIONS}
    read = {option.name for kind in kinds for option in options_of(kind)}
    if any("ngrams" in KINDS[kind].settings for kind in kinds):
        read |= {"min_df", "max_features"}
    for name in given:
        if name not in read and (name not in common or name in ("min_df", "max_features")):
            owners = [kind for kind in KINDS if name in (option.name for option in options_of(kind))]
            needs = f"It needs {option_name('features')} {owners[0]}." if owners else "It is for n-grams."
            raise OptionError(
                f"{option_name(name)} does not apply to {option_name('features')} {', '.join(sorted(kinds))}. {needs}"
            )
    for kind in kinds - given.keys():
        if any(option.name == kind for option in options_of(kind)):
            raise OptionError(f"{option_name('features')} {kind} needs {option_name(kind)} to name one.")
    return {name: value for name, value in given.items() if name not in common}


def _inherited(asked: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that an earlier model was asked for, less its members and their kinds' if others are given."""
    options, member_names = all_options(), {option.name for option in MEMBER_OPTIONS}
    for name in asked.keys() - {option.name for option in options}:
        raise OptionError(
            f"{option_name('like')}: the model was made with {option_name(name)}, which this nbsvm lacks."
        )
    if given.keys() & {"tune", "blend", "features"} or ("blend" in asked and given.keys() & member_names):
        kinds = {given.get("features"), *(member.features for member in given.get("blend", ())), *asked}
        unread = {option.name for kind in KINDS.keys() - kinds for option in options_of(kind)}
        dropped = {"blend", *member_names} | (unread - {option.name for option in OPTIONS})
        asked = {name: value for name, value in asked.items() if name not in dropped}
    return checked(options, asked)
