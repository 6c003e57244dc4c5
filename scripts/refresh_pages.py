"""Run the `console` blocks of the pages that use the sample data, and write what they print into the pages.

`make docs` runs this, and a test fails when a page is stale.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = (
    "README.md",
    "docs/tutorials/spreadsheet.md",
    "docs/tutorials/stages.md",
    "docs/guides/text.md",
    "docs/guides/fit.md",
    "docs/guides/tuning.md",
    "docs/guides/classify.md",
    "docs/guides/stages.md",
)


def refreshed(page: str) -> str:
    """Run a page's commands in turn in a new folder, and return the page with their stdout and stderr."""
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "data")
        samples.mkdir()
        for sample in (ROOT / "data").glob("*.[ct]sv"):
            shutil.copy(sample, samples)

        def run(command: str) -> str:
            shell = ["bash", "-c", f"exec 2>&1; {command}"]
            return subprocess.run(shell, cwd=folder, env=environment, stdout=subprocess.PIPE, encoding="utf-8").stdout

        def session(block: re.Match[str]) -> str:
            return "".join(f"$ {command}\n{run(command)}" for command in re.findall(r"(?m)^\$ (.*)", block[0]))

        return re.sub(r"(?s)(?<=```console\n).*?(?=```)", session, page)


if __name__ == "__main__":
    for name in PAGES:
        (ROOT / name).write_text(refreshed((ROOT / name).read_text()))
