"""The folder of finished results, and the Markdown tables made from them."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any


class Results:
    """Keeps each result as JSON, in a file named for the data behind it, so that other data is measured anew.

    `again` measures nbsvm's own results anew. The peers' stay, as a change to nbsvm does not move them.
    """

    def __init__(self, folder: Path, *, again: bool) -> None:
        self.folder, self.again = folder, again
        self.errors: list[str] = []

    def get(self, name: str, sources: Sequence[Path], measure: Callable[[], Any] | None, *, peer: bool = False) -> Any:
        """Return the kept result, or else measure and keep it. None if that fails, or if there is no `measure`."""
        if not self.present(sources):
            return None
        path = self.folder / ("peers" if peer else "nbsvm") / f"{name}.{fingerprint(sources)}.json"
        if measure and (not path.exists() or (self.again and not peer)):
            print(f"measuring {name}", file=sys.stderr)
            try:
                result = json.dumps(measure())
            except (ImportError, OSError, subprocess.CalledProcessError) as error:  # the others are still worth having
                self.fail(f"{name}: {error}")
                return None
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(result)
        return json.loads(path.read_text()) if path.exists() else None

    def present(self, sources: Sequence[Path]) -> bool:
        if missing := next((path for path in sources if not path.is_file()), None):
            self.fail(f"no {missing}. Run: python scripts/download_corpora.py {missing.parent.name}")
        return not missing

    def fail(self, message: str) -> None:
        if message not in self.errors:
            self.errors.append(message)
            print(f"Error: {message}", file=sys.stderr)


def fingerprint(sources: Sequence[Path]) -> str:
    digest = sha256()
    for source in sources:
        with source.open("rb") as file:
            digest.update(file_digest(file, "sha256").digest())
    return digest.hexdigest()[:8]


def percent(result: float | str | None) -> str:
    return "-" if result is None else f"{float(result):.2f}"


def cells(result: dict[str, float] | None, *templates: str) -> list[str]:
    """Fill each template, such as "{megabytes:.1f} MB", from a result."""
    return [template.format(**result) if result else "-" for template in templates]


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]], *, text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(header) - text_columns)
    return "\n".join(map(markdown_row, [header, rule, *rows]))


def markdown_row(row: Sequence[str]) -> str:
    return f"| {' | '.join(row)} |"
