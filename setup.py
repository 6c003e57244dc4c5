"""Compile every module named _something.py. NBSVM_CHECKED=1 turns bounds checks on, for fuzzing."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

checked = bool(os.environ.get("NBSVM_CHECKED"))
# No fused multiply-add: scores must round as liblinear's do on every processor.
flags = ["-O3", "-g0", "-fno-math-errno", "-ffp-contract=off"]
# Only functions marked so are inlined: a loop in a function of its own has all the registers.
flags += ["-fno-inline-functions", "-fno-inline-small-functions", "-fno-inline-functions-called-once"]
# Else an edit elsewhere may lay a short loop across two cache lines, which can slow it by a quarter.
flags += ["-falign-loops=64"]
extensions = [
    Extension(".".join(source.with_suffix("").parts), [str(source)], extra_compile_args=flags)
    for source in sorted(Path().glob("*_cli/**/_[a-z]*.py"))
]
setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build/checked" if checked else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": checked,
            "wraparound": False,
            "initializedcheck": checked,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
