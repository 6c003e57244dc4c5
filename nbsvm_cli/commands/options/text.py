"""Options of the commands that read text."""

import codecs
import functools
from collections.abc import Callable
from typing import Any

import click

from nbsvm_cli.commands.options.declared import click_option, together
from nbsvm_cli.commands.options.help import Decorator, option
from nbsvm_cli.core.options import Heading
from nbsvm_cli.formats.documents.layout import FORMATS, TextOptions
from nbsvm_cli.formats.documents.options import EXACT_LABELS, LABEL_SEP, READING, UNUSUAL_FILES


def _encoding(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise click.BadParameter(f"{name!r} is no text encoding. Try utf-8, cp1252, shift_jis or utf-16.") from None
    return codecs.lookup(name).name


def _joined(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Read a repeated option as one list."""
    if "" in values:
        raise click.BadParameter("it must not be empty.")
    return ",".join(values) or None


def _once(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.BadParameter("it takes one value, and was given several.")
    return _joined(context, parameter, values[:1])


def _named(flag: str, metavar: str, meaning: str, heading: Heading = READING) -> Decorator:
    callback = _joined if metavar == "COLUMNS" else _once
    name = "columns" if flag == "--text" else flag[2:]  # `text` is the commands' input
    return option(flag, name, metavar=metavar, multiple=True, callback=callback, heading=heading, help=meaning)


def text_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reader's options, and hand them to the command as `reading`."""
    unusual = functools.partial(option, heading=UNUSUAL_FILES)

    @together(
        _named("--text", "COLUMNS", "The text's columns, by name or number, as in title,body. In JSON also doc.text."),
        _named("--label", "COLUMNS", "The label's column, or a column of 0 and 1 for each label."),
        click_option(LABEL_SEP, type=str, multiple=True, callback=_once),
        _named("--id", "COLUMN", "A column that identifies each row. For a folder, give `file`."),
        option("--skip-unlabelled", is_flag=True, heading=READING, help="Skip rows without a label, and count them."),
        unusual(
            "--format",
            type=click.Choice(FORMATS, case_sensitive=False),
            metavar="FORMAT",
            help=f"The input's format: {', '.join(FORMATS)}.  [default: by its name and content]",
        ),
        unusual(
            "--encoding",
            default="utf-8",
            callback=_encoding,
            metavar="NAME",
            help="The input's encoding, such as cp1252.  [default: utf-8]",
        ),
        _named(
            "--sheet", "NAME", "A workbook's sheet, by name or number.  [default: the first that fits]", UNUSUAL_FILES
        ),
        unusual("--header/--no-header", default=None, help="Whether a table has a header.  [default: by content]"),
        unusual("--skip-bad", is_flag=True, help="Skip malformed rows, and count them."),
        click_option(EXACT_LABELS, default=False),
    )
    @functools.wraps(function)
    def gather(columns: str | None, **given: Any) -> Any:
        fields = {name: given.pop(name) for name in TextOptions._fields if name in given and name != "text"}
        return function(reading=TextOptions(text=tuple(columns.split(",")) if columns else (), **fields), **given)

    return gather


# A command that takes these beside `text_options` finds them in `reading`.
group_option = _named(
    "--group", "COLUMN", "Keep rows that share this column's value, such as a customer, on one side of any split."
)
weight_option = _named("--weight", "COLUMN", "A column that says how much each row counts.")
