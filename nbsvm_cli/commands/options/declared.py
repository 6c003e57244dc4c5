"""click options made from the descriptions of core/options.py."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from nbsvm_cli.commands.options.base import INPUT, Checked
from nbsvm_cli.commands.options.help import Decorator, option
from nbsvm_cli.core.options import Choice, Flag, InputFile, Option, flag


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def click_options(options: Iterable[Option]) -> Decorator:
    """Add these options. The command gets each under its name, as None or () if it is left out."""
    return together(*map(click_option, options))


def click_option(declared: Option, **overrides: Any) -> Decorator:
    """Add one option. `overrides` are click's settings, such as a `default` to pass in place of None."""
    values = declared.values
    settings: dict[str, Any] = {"type": Checked(values), "metavar": values.metavar}
    if isinstance(values, Flag):
        settings = {"is_flag": True, "default": None}
    elif isinstance(values, Choice):
        settings = {"type": click.Choice(values.words)}
    elif isinstance(values, InputFile):
        settings = {"type": INPUT}
    text = declared.help if declared.default is None else f"{declared.help}  [default: {declared.default}]"
    settings |= {"multiple": declared.repeatable, "heading": declared.heading, "help": text}
    return option(*declared.aliases, flag(declared.name), **settings | overrides)
