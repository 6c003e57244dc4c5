"""Fuzz the readers, the tokeniser and the solvers' inputs, under bounds checks and AddressSanitizer.

    python scripts/fuzz.py [--seconds 120] [--seed 0] [TARGET...]

It copies the packages to --folder, builds them there with gcc, and checks that each target reads a valid sample.
Then each gets mutated samples, which must be read or refused with a message. Anything else is a finding, and so is a
result that differs from a slow obvious version's. Findings are saved in the folder; after a crash or a hang, the
culprit is the file `input` there.
"""

import argparse
import contextlib
import faulthandler
import io
import os
import shutil
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from random import Random

from fuzzing.documents import cells, tables, text, tokens
from fuzzing.own_files import classifier, graph, info, scdv, vocabulary
from fuzzing.samples import INPUT, ROOT, Valid
from fuzzing.stage_files import answers, grid, model, ratios, svmlight, train, vectors

HANG_SECONDS = 60
TARGETS: dict[str, Callable[[Random], bool]] = {
    target.__name__: target
    for target in (
        svmlight,
        ratios,
        graph,
        model,
        grid,
        vectors,
        text,
        cells,
        tables,
        tokens,
        vocabulary,
        classifier,
        scdv,
        answers,
        info,
        train,
    )
}


def fuzz(name: str, seconds: float, seed: int) -> int:
    """Run one target, and return the number of distinct findings."""
    from nbsvm_cli.errors import NbsvmError

    with contextlib.redirect_stderr(io.StringIO()):
        if not TARGETS[name](Valid(0)):
            sys.exit(f"{name}: its valid sample is refused, so damaged ones would test nothing")
    chance, end = Random(seed), time.monotonic() + seconds
    tried = accepted = 0
    findings = set()
    faulthandler.register(signal.SIGALRM, chain=True)  # shows where it hangs, then ends the process
    while tried == 0 or time.monotonic() < end:
        tried += 1
        signal.alarm(HANG_SECONDS)
        try:
            with contextlib.redirect_stderr(io.StringIO()), contextlib.suppress(NbsvmError):
                accepted += TARGETS[name](chance)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (finding := (type(error), place.filename, place.lineno)) not in findings:
                findings.add(finding)
                print(f"Finding, saved as {shutil.copy(INPUT, Path(f'{name}-{tried}').resolve())}")
                traceback.print_exc(-3, sys.stdout)
    signal.alarm(0)
    print(f"{name}: {tried:,} inputs in {seconds:g} s, {accepted:,} accepted, {len(findings)} findings", flush=True)
    return len(findings)


def build_checked(folder: Path) -> dict[str, str]:
    """Build a checked copy of the packages, and return the environment that runs it."""
    for package in ("nbsvm_cli", "scdv_cli"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("*.so"), dirs_exist_ok=True)
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy2(ROOT / name, folder)
    flags = {"CC": "gcc", "CFLAGS": "-fsanitize=address", "LDFLAGS": "-fsanitize=address", "NBSVM_CHECKED": "1"}
    subprocess.run(
        [sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=folder, env=os.environ | flags, check=True
    )
    libraries = [
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    return os.environ | {
        "PYTHONPATH": str(folder),
        "LD_PRELOAD": " ".join(libraries),
        "PYTHONMALLOC": "malloc",  # Python's own pools would hide small overruns
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0",
        "OPENBLAS_NUM_THREADS": "1",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"default: {' '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=120, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "fuzz")
    parser.add_argument("--no-build", action="store_true", help="fuzz the installed packages as they are")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {' '.join(unknown)}")
    folder, targets = options.folder.resolve(), options.targets or list(TARGETS)
    folder.mkdir(parents=True, exist_ok=True)
    if options.no_build:
        os.chdir(folder)
        return int(sum(fuzz(name, options.seconds, options.seed) for name in targets) > 0)
    environment = build_checked(folder)
    again = [
        sys.executable,
        __file__,
        "--no-build",
        f"--folder={folder}",
        f"--seconds={options.seconds}",
        f"--seed={options.seed}",
    ]
    # A crash stops the run, so that the next target does not overwrite its input.
    return int(any(subprocess.run([*again, name], env=environment).returncode for name in targets))


if __name__ == "__main__":
    sys.exit(main())
