"""Writing a table in the format that the output's name asks for."""

from collections.abc import Iterable, Sequence

from nbsvm_cli.formats.documents.cells import format_cells, is_csv
from nbsvm_cli.formats.files import write_output


def write_table(
    path: str, header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Sequence[int] = ()
) -> None:
    """Write rows under a header. `numbers` are the columns that hold our own numbers, written out or empty."""
    write_output(path, [format_cells([header, *rows], as_csv=is_csv(path), numbers=numbers)])
