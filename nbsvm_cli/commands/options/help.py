"""A command's help: its options under headings, with the rare ones only named until `--help-all`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import click

from nbsvm_cli.core.options import COMMON, GENERAL, Heading

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
SHOW_ALL = "nbsvm.help_all"  # a key of the context's `meta`


class HeadedOption(click.Option):
    def __init__(self, *args: Any, heading: Heading = COMMON, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.heading = heading


option: Callable[..., Decorator] = partial(click.option, cls=HeadedOption)  # which also takes `heading`


class HeadedCommand(click.Command):
    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        has_rare = any(heading.rare for heading in _by_heading(self.params))
        return [*super().get_params(ctx), *([_HELP_ALL] if has_rare else [])]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups, named_only = _by_heading(self.get_params(ctx)), []
        for heading in sorted(groups, key=lambda heading: (heading.rare, heading == GENERAL, heading != COMMON)):
            if heading.rare and not ctx.meta.get(SHOW_ALL):
                named_only.append((heading.title, [parameter.opts[-1] for parameter in groups[heading]]))
                continue
            with formatter.section(heading.title):
                formatter.write_dl(
                    [row for parameter in groups[heading] if (row := parameter.get_help_record(ctx))], 22
                )
        if named_only:
            with formatter.section("Rarer options, which --help-all describes"):
                for title, names in named_only:
                    formatter.write(_wrapped(f"{title}: {' '.join(names)}", formatter.width))


def _by_heading(parameters: Iterable[click.Parameter]) -> dict[Heading, list[click.Option]]:
    groups: dict[Heading, list[click.Option]] = {}
    for parameter in parameters:
        if isinstance(parameter, click.Option) and not parameter.hidden:
            heading = getattr(parameter, "heading", GENERAL if "--help" in parameter.opts else COMMON)
            groups.setdefault(heading, []).append(parameter)
    return groups


def _wrapped(text: str, width: int) -> str:
    """click's own wrapping would break an option's name at a hyphen."""
    import textwrap

    return textwrap.fill(text, width, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False) + "\n"


def _show_all(context: click.Context, _parameter: click.Parameter, given: bool) -> None:
    if given and not context.resilient_parsing:
        context.meta[SHOW_ALL] = True
        click.echo(context.get_help())
        context.exit()


_HELP_ALL = HeadedOption(
    ["--help-all"],
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_all,
    heading=GENERAL,
    help="Describe every option.",
)
