"""Options of the commands that read text."""

import codecs
import functools
from collections.abc import Callable
from typing import Any

import click

from nbsvm_cli.commands.options.common import together
from nbsvm_cli.commands.options.declared import click_options
from nbsvm_cli.formats.documents.layout import FORMATS, TextOptions
from nbsvm_cli.text.options import TOKENS


def _encoding(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is no text encoding. Try utf-8, cp1252, shift_jis or utf-16.") from None
    return codecs.lookup(name).name


def _not_empty(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    if value == "":
        raise click.BadParameter("it must not be empty.")
    return value


def text_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reader's options, and hand them to the command as `reading`."""

    @together(
        click.option(
            "--format", type=click.Choice(FORMATS, case_sensitive=False), help="[default: by name and content]"
        ),
        click.option("--encoding", default="utf-8", callback=_encoding, metavar="NAME", help="[default: utf-8]"),
        click.option(
            "--text",
            "columns",
            metavar="COLUMNS",
            callback=_not_empty,
            help="The text's columns, by name or number: title,body.",
        ),
        click.option("--label", metavar="COLUMN", callback=_not_empty, help="The label's column."),
        click.option(
            "--id",
            metavar="COLUMN",
            callback=_not_empty,
            help="A column that identifies each row; for a folder, `file`.",
        ),
        click.option(
            "--label-sep", metavar="TEXT", callback=_not_empty, help="Rows have several labels, joined by this."
        ),
        click.option("--exact-labels", is_flag=True, help="Keep apart labels such as IT and it, or 1 and 1.0."),
        click.option("--header/--no-header", default=None, help="Whether a table has a header.  [default: by content]"),
    )
    @functools.wraps(function)
    def gather(columns: str | None, **given: Any) -> Any:
        fields = {
            name: given.pop(name)
            for name in ("format", "encoding", "label", "id", "label_sep", "header", "exact_labels")
        }
        fields |= {name: given.pop(name, None) for name in ("group", "weight")}
        return function(reading=TextOptions(text=tuple(columns.split(",")) if columns else (), **fields), **given)

    return gather


# A command that takes these beside `text_options` finds them in `reading`.
group_option = click.option(
    "--group",
    metavar="COLUMN",
    callback=_not_empty,
    help="Keep rows with the same value here on one side of any split.",
)
weight_option = click.option("--weight", metavar="COLUMN", callback=_not_empty, help="The column of row weights.")


tokens_option = click_options([TOKENS])
