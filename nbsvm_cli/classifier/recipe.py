"""The settings of `fit`. options.py makes them from what a user gives, and a model stores them as JSON."""

import math
import os
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from nbsvm_cli.classifier.features.registry import KINDS, Setting, options_of
from nbsvm_cli.classifier.metadata import option_words
from nbsvm_cli.core.options import InputFile, Name

SEARCH_OPTIONS = ("tune", "metric", "time_limit")


class MemberSettings(NamedTuple):
    """One linear model. A classifier adds up the scores of one or more, each times its weight.

    A setting that does not apply to the kind is None. So are a beta and a weight that `fit` is to choose.
    """

    features: str
    ngrams: int | None = None
    chars: tuple[int, int] | None = None
    alpha: float | None = None
    beta: float | None = None
    norm: str | None = None
    cost: float = 1.0
    weight: float | None = None
    head: int | None = None  # the tokens to read at the start of each text

    @classmethod
    def of(cls, features: str = "nb", **given: Any) -> "MemberSettings":
        """Return the settings with the kind's defaults, but for beta's, which depends on the data."""
        defaults: dict[str, Any] = {**KINDS[features].settings, "beta": None}
        return cls(features, **(defaults | given))

    @property
    def trained_as(self) -> "MemberSettings":
        """The settings less those that only come in after training."""
        return self._replace(beta=None, weight=None)

    @property
    def view(self) -> Hashable:
        """What the members that can share their features have in common."""
        return KINDS[self.features].kind, self.ngrams, self.chars, self.head

    @property
    def usual_beta(self) -> float:
        return float(str(KINDS[self.features].settings["beta"]))

    def settled(self) -> "MemberSettings":
        """Return the settings with the kind's beta, and a weight of 1, where they have none."""
        return self._replace(beta=self.usual_beta if self.beta is None else self.beta, weight=self.weight or 1.0)

    def given(self) -> dict[str, Setting]:
        return {name: value for name, value in self._asdict().items() if value is not None}


class Recipe(NamedTuple):
    """Everything that decides a model, given its rows. Without `members`, `fit` chooses them."""

    members: tuple[MemberSettings, ...] = ()
    tokens: str = "word"
    min_df: int | None = None
    max_features: int | None = None
    max_size: float | None = None  # in bytes; infinity for no pruning at all
    class_weight: str | None = None
    threshold: float | None = None
    favor_rare: float | None = None
    split_repeats: bool = False
    no_cascade: bool = False
    seed: int = 0
    kind_options: Mapping[str, object] = {}  # those of SCDV and the like, by name

    def named_kinds(self) -> list[MemberSettings]:
        """Return a member for each option that has a kind's name, as --encoder does, unless the recipe has one."""
        present = {member.features for member in self.members}
        return [MemberSettings.of(kind) for kind in KINDS if kind in self.kind_options and kind not in present]

    def to_json(self) -> dict[str, Any]:
        """Return the options that give this recipe."""
        members: Mapping[str, Any] = {"blend": self.members}
        if len(self.members) == 1 and not self.members[0].head:
            members = self.members[0]._replace(weight=None).given()
        common = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        common.pop("members", None)
        return json_options({**members, **common.pop("kind_options", {}), **common})


class Search(NamedTuple):
    """What `--tune` is asked for. `fixed` are the members' settings that the user gave."""

    fixed: Mapping[str, Any] = {}
    metric: str | None = None
    time_limit: float | None = None


class Plan(NamedTuple):
    """A recipe, a search that improves on it, and the options behind them in their JSON form."""

    recipe: Recipe
    search: Search | None = None
    asked: Mapping[str, Any] = {}

    def after_search(self, winner: Recipe | None) -> "Plan":
        """Return the plan that --like is to repeat: the winner counts as asked for, and the search itself does not."""
        asked = {name: value for name, value in self.asked.items() if name not in SEARCH_OPTIONS}
        return Plan(winner, None, dict(sorted(winner.to_json().items()))) if winner else Plan(self.recipe, None, asked)

    def from_anywhere(self) -> "Plan":
        """Return the plan as a worker needs it, whose working directory may be another."""

        def absolute(value: Any) -> Any:
            return tuple(map(absolute, value)) if isinstance(value, tuple) else os.path.abspath(value)

        given = dict(self.recipe.kind_options)
        for option in (option for kind in KINDS for option in options_of(kind) if option.name in given):
            value = given[option.name]
            if isinstance(option.values, InputFile) or (isinstance(option.values, Name) and os.path.isdir(str(value))):
                given[option.name] = absolute(value)
        return self._replace(recipe=self.recipe._replace(kind_options=given))

    def options(self) -> list[str]:
        """Return the words after `cv` that give this plan."""
        return option_words(self.asked if self.search else self.recipe.to_json())


def json_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return checked options in the form that a model stores, which they also accept."""
    return {name: _json_value(name, value) for name, value in options.items() if value not in (None, ())}


def _json_value(name: str, value: Any) -> Any:
    if isinstance(value, MemberSettings):
        return json_options({"weight": value.weight} | value.given())
    if name == "chars":
        return ":".join(map(str, value))
    if name == "max_size":
        return "none" if value == math.inf else int(value)
    return [_json_value(name, item) for item in value] if isinstance(value, tuple) else value
