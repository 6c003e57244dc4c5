"""Print the command reference from --help. `make docs` runs this, and a test fails when the page is stale."""

import click

from nbsvm_cli.commands.main import MODULES, cli
from nbsvm_cli.commands.options.help import SHOW_ALL


def reference() -> str:
    top = click.Context(cli, info_name="nbsvm", terminal_width=100, **cli.context_settings)
    top.meta[SHOW_ALL] = True
    sections = [
        "# Command reference\n\n`make docs` writes this page from `--help`, and `--help-all` where a command has it.",
        f"```text\n{cli.get_help(top)}\n```",
    ]
    for name in MODULES:
        command = cli.get_command(top, name)
        assert command is not None
        sections.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, top, name))}\n```")
    return "\n\n".join(sections)


if __name__ == "__main__":
    print(reference())
