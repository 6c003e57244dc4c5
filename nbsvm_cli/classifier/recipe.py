"""The settings of `fit`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nbsvm_cli.text.ngrams import Ngrams

FEATURES = ("nb", "tfidf", "scdv")
METRICS = ("accuracy", "macro-f1", "micro-f1")


class Member(NamedTuple):
    """One linear model. A classifier adds up the scores of one or more, each times its weight."""

    features: str = "nb"
    ngrams: int = 2
    chars: tuple[int, int] | None = None
    alpha: float = 0.25
    cost: float = 1.0
    beta: float = 0.35
    norm: str = "before"
    weight: float = 1.0

    @property
    def kinds(self) -> tuple[int, ...]:
        return tuple(Ngrams(words=self.ngrams, chars=self.chars).kinds())

    def settings(self) -> dict[str, str]:
        """Return the settings that bear on this member, under the names of their options."""
        settings = {"features": self.features}
        if self.features != "scdv":
            settings["ngrams"] = str(self.ngrams)
        if self.chars:
            settings["chars"] = f"{self.chars[0]}:{self.chars[1]}"
        if self.features == "nb":
            settings |= {"alpha": f"{self.alpha:.12g}", "beta": f"{self.beta:.12g}", "norm": self.norm}
        return settings | {"cost": f"{self.cost:.12g}"}


class Recipe(NamedTuple):
    """Everything that decides a model, given its rows. `scdv` holds the options given for SCDV."""

    members: tuple[Member, ...] = (Member(),)
    tokens: str = "word"
    min_df: int = 1
    max_features: int | None = None
    class_weight: str | None = None
    threshold: float | None = None
    favor_rare: float | None = None
    seed: int = 0
    scdv: tuple[tuple[str, Any], ...] = ()

    @property
    def ngrams(self) -> Ngrams:
        """The n-grams that cover every member's."""
        ranges = [member.chars for member in self.members if member.chars]
        chars = (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else None
        return Ngrams(self.tokens, max(member.ngrams for member in self.members), chars)

    def options(self) -> list[str]:
        """Return the command-line words that give this recipe."""
        words = []
        if len(self.members) == 1:
            words += _words(self.members[0].settings())
        else:
            for member in self.members:
                settings = {"weight": f"{member.weight:.12g}"} | member.settings()
                words += ["--blend", ",".join(map("=".join, settings.items()))]
        for name, default in self._field_defaults.items():
            if name not in ("members", "scdv") and getattr(self, name) != default:
                words += [f"--{name.replace('_', '-')}", str(getattr(self, name))]
        return words + _words(dict(self.scdv))


class Search(NamedTuple):
    """What `--tune` is asked for. `fixed` are the members' settings that the user gave."""

    fixed: tuple[tuple[str, Any], ...] = ()
    metric: str | None = None
    time_limit: float | None = None


class Plan(NamedTuple):
    """A recipe, and a search that completes it."""

    recipe: Recipe
    search: Search | None = None

    def options(self) -> list[str]:
        if self.search is None:
            return self.recipe.options()
        fixed = [name for name, _ in self.search.fixed]
        given = {name: value for name, value in self.recipe.members[0].settings().items() if name in fixed}
        steering = {"metric": self.search.metric, "time-limit": self.search.time_limit}
        return ["--tune", *_words(given | steering), *self.recipe._replace(members=()).options()]


def _words(settings: Mapping[str, Any]) -> list[str]:
    return [word for name, value in settings.items() if value is not None for word in (f"--{name}", str(value))]
