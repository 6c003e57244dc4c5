"""click options made from the descriptions of core/options.py."""

from collections.abc import Iterable
from typing import Any

import click

from nbsvm_cli.commands.options.base import INPUT
from nbsvm_cli.commands.options.common import Decorator, together
from nbsvm_cli.core.options import Choice, Flag, InputFile, Option, Values, flag


class Checked(click.ParamType):
    name = "value"

    def __init__(self, values: Values) -> None:
        self._values = values

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._values.check(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def click_options(options: Iterable[Option]) -> Decorator:
    """Add these options. The command gets each under its name, as None or () if it is left out."""
    return together(*map(_click_option, options))


def _click_option(option: Option) -> Decorator:
    values, names = option.values, (*option.aliases, flag(option.name))
    text = option.help if option.default is None else f"{option.help}  [default: {option.default}]"
    if isinstance(values, Flag):
        return click.option(*names, is_flag=True, default=None, help=text)
    if isinstance(values, Choice):
        return click.option(*names, type=click.Choice(values.words), help=text)
    if isinstance(values, InputFile):
        return click.option(*names, type=INPUT, multiple=option.repeatable, help=text)
    return click.option(*names, type=Checked(values), metavar=values.metavar, multiple=option.repeatable, help=text)
