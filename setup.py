"""Compile every module named _something.py. NBSVM_CHECKED=1 turns bounds checks on, for fuzzing."""

import os
import subprocess
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

checked = bool(os.environ.get("NBSVM_CHECKED"))
# No fused multiply-add: scores must round as liblinear's do on every processor.
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-ffp-contract=off"]
# Else an edit elsewhere may lay a short loop across two cache lines, which can slow it by a quarter.
FLAGS += ["-falign-loops=64"]
# GCC then inlines only the functions marked so, and a loop in a function of its own has all the registers.
# Clang would inline nothing at all.
GCC_FLAGS = ["-fno-inline-functions", "-fno-inline-small-functions", "-fno-inline-functions-called-once"]


class BuildWithFlags(build_ext):
    def build_extensions(self) -> None:
        # The compiler's name does not tell: on macOS, `gcc` is Clang.
        macros = subprocess.check_output([*self.compiler.compiler_so, "-dM", "-E", "-x", "c", os.devnull], text=True)
        for extension in self.extensions:
            extension.extra_compile_args = FLAGS if "__clang__" in macros else FLAGS + GCC_FLAGS
        super().build_extensions()


extensions = [
    Extension(".".join(source.with_suffix("").parts), [str(source)])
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
    cmdclass={"build_ext": BuildWithFlags},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
