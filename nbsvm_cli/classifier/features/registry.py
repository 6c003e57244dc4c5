"""The feature kinds by name. A kind's module is imported only when a recipe or a model file has the kind."""

from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple, cast

from nbsvm_cli.core.options import Name, Option
from nbsvm_cli.errors import NbsvmError

Setting = str | int | float | tuple[int, int] | None


class Registration(NamedTuple):
    """A `FeatureKind`, its `MemberLoader` and its options, each given as itself or as `module:name`.

    `settings` are the member settings that apply to the kind besides cost and weight, with their defaults.
    A kind that `is_slow` to score is skipped where the other members are sure.
    """

    kind: object
    loader: object
    options: tuple[Option, ...] | str = ()
    settings: Mapping[str, Setting] = {"beta": 1.0}
    is_slow: bool = False


_HERE = "nbsvm_cli.classifier.features"
_NGRAMS = f"{_HERE}.ngrams:NgramFeatures", f"{_HERE}.ngram_member:NgramMember"
_CUT: Mapping[str, Setting] = {"ngrams": 2, "chars": None, "head": None}
_SCDV = "scdv_cli.features:ScdvFeatures"
KINDS = {
    "nb": Registration(*_NGRAMS, settings={**_CUT, "alpha": 0.25, "beta": 0.35, "norm": "before"}),
    "tfidf": Registration(*_NGRAMS, settings={**_CUT, "beta": 1.0}),
    "scdv": Registration(_SCDV, _SCDV, "scdv_cli.settings:OPTIONS"),
    "encoder": Registration(
        f"{_HERE}.encoder:EncoderFeatures",
        f"{_HERE}.encoder_member:EncoderMember",
        (Option("encoder", Name(), "Add a pretrained sentence encoder: a Hugging Face name, or a folder."),),
        settings={"beta": 0.5},
        is_slow=True,
    ),
}


def register(name: str, kind: object, options: tuple[Option, ...] = ()) -> None:
    """Add a kind that also loads its members, as a subclass of `RowFeatures` does."""
    KINDS[name] = Registration(kind, kind, options)


def registration(name: str) -> Registration:
    if name not in KINDS:
        raise NbsvmError(f"the model has features of the kind {name!r}, which this nbsvm lacks. Upgrade nbsvm.")
    return KINDS[name]


def options_of(name: str) -> tuple[Option, ...]:
    return cast(tuple[Option, ...], imported(KINDS[name].options))


def imported(target: object) -> object:
    if not isinstance(target, str):
        return target
    module, _, name = target.partition(":")
    return getattr(import_module(module), name)
