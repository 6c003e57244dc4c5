"""Download the public corpora from their homes, and write them as label TAB text."""

import re
import sys
import tarfile
import zipfile
import zlib
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import click
from reproduction.homes import HOMES, Home

from nbsvm_cli.core.sampling import shuffled
from nbsvm_cli.errors import NbsvmError
from nbsvm_cli.formats.files import write_lines, write_output

TIMEOUT_SECONDS = 60
BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]")
UNREADABLE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, TypeError, ValueError)


def fetch(url: str, checksum: str | None, downloads: Path) -> Path:
    """Return the file in `downloads`, having downloaded it unless it is there."""
    path = downloads / url.rpartition("/")[2]
    if not path.exists():
        print(f"downloading {url}", file=sys.stderr)
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
                content = response.read()  # only a whole read notices a connection that ends early
        except (OSError, HTTPException) as error:
            raise NbsvmError(
                f"cannot download {url}: {error}. Get that file another way, save it as {path}, and run this again."
            ) from None
        downloads.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.part")  # write_output would compress a .gz once more
        partial.write_bytes(content)
        partial.replace(path)
    found = sha256(path.read_bytes()).hexdigest()
    if checksum is None:
        print(f"{path}: no checksum is known to compare with. Its SHA-256 is {found}.", file=sys.stderr)
    elif found != checksum:
        raise NbsvmError(f"{path} has the SHA-256 {found}, not {checksum}. Delete it, and run this again.")
    return path


def convert(home: Home, files: list[Path], folder: Path) -> None:
    advice = f"Delete {', '.join(map(str, files))}, and run this again."
    try:
        parts = home.read(*files) if home.read else {}
        extras = {name: make(files[0]) for name, make in home.extras.items()}
    except UNREADABLE as error:
        raise NbsvmError(f"the download cannot be read ({error!r}). {advice}") from None
    sizes = {part: len(rows) for part, rows in parts.items()}
    if sizes != home.rows:
        raise NbsvmError(f"the download has the rows {sizes}, but the corpus has {home.rows}. {advice}")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in extras.items():
        write_output(str(folder / name), [content])
    for part, rows in parts.items():
        lines = sorted(f"{label}\t{BREAKS.sub(' ', text).strip(' ')}" for label, text in rows)
        write_lines(str(folder / f"{part}.tsv.gz"), (lines[row] for row in shuffled(len(lines), 0)))


def install(name: str, data: Path) -> None:
    home, folder = HOMES[name], data / name
    if not all((folder / file).exists() for file in [*home.extras, *(f"{part}.tsv.gz" for part in home.rows)]):
        downloads = data / "downloads" / home.folder
        convert(home, [fetch(url, checksum, downloads) for url, checksum in home.files.items()], folder)
    print(f"{folder} is ready", file=sys.stderr)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.argument("names", type=click.Choice(list(HOMES)), nargs=-1)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), default="data", help="The corpora's folder.")
def main(names: tuple[str, ...], data: Path) -> None:
    """Download the named corpora, or all, into DATA/NAME. Those already there are skipped.

    The makers' files are kept in DATA/downloads, and one that you put there is used instead of downloading it. Each
    corpus has its own terms: see data/README.md.
    """
    failed = []
    for name in names or HOMES:
        try:
            install(name, data)
        except (NbsvmError, OSError) as error:
            print(f"Error: {name}: {error}", file=sys.stderr)
            failed.append(name)
    if failed:
        raise click.ClickException(f"still missing: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
