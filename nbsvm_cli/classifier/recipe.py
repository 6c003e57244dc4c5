"""The settings of `fit`. options.py makes them from what a user gives, and turns them back into that."""

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from nbsvm_cli.classifier.features.registry import KINDS, Setting, options_of
from nbsvm_cli.core.options import InputFile, Name, flag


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

    @classmethod
    def of(cls, features: str = "nb", **given: Any) -> "MemberSettings":
        """Return the settings with the kind's defaults, but for beta's, which depends on the data."""
        defaults: dict[str, Any] = {**KINDS[features].settings, "beta": None}
        return cls(features, **(defaults | given))

    @property
    def trained_as(self) -> "MemberSettings":
        """The settings less those that only come in after training."""
        return self._replace(beta=None, weight=None)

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

    def options(self) -> list[str]:
        """Return the command-line words that give this recipe."""
        if len(self.members) == 1:
            words = _words(self.members[0]._replace(weight=None).given())
        else:
            words = _words({"blend": tuple(map(_blend_text, self.members))})
        common = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        common.pop("members", None)
        return words + _words(common.pop("kind_options", {}) | common)


class Search(NamedTuple):
    """What `--tune` is asked for. `fixed` are the members' settings that the user gave."""

    fixed: Mapping[str, Any] = {}
    metric: str | None = None
    time_limit: float | None = None


class Plan(NamedTuple):
    """A recipe, and a search that improves on it."""

    recipe: Recipe
    search: Search | None = None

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
        if self.search is None:
            return self.recipe.options()
        steering = {**self.search.fixed, "metric": self.search.metric, "time_limit": self.search.time_limit}
        return ["--tune", *_words(steering), *self.recipe._replace(members=()).options()]


def _blend_text(member: MemberSettings) -> str:
    settings = {"weight": member.weight} | member.given()
    return ",".join(f"{name}={_text(value)}" for name, value in settings.items() if value is not None)


def _words(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        for one in value if isinstance(value, tuple) and name != "chars" else [value]:
            if one is not None:
                words += [flag(name)] if one is True else [flag(name), _text(one)]
    return words


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return ":".join(map(str, value))
    return "none" if value == math.inf else f"{value:.12g}" if isinstance(value, float) else str(value)
