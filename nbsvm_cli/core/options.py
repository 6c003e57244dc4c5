"""Options and the values that they take, described once for the commands and for Python.

`check` takes a Python value, or its text as the command line has it, and returns the value or raises ValueError.
"""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from numbers import Integral
from numbers import Real as RealNumber
from typing import Any, NamedTuple, Protocol

from nbsvm_cli.errors import OptionError

called_from_python = ContextVar("called_from_python", default=False)


class Values(Protocol):
    @property
    def metavar(self) -> str: ...

    def check(self, value: Any) -> Any: ...


class Whole(NamedTuple):
    low: int
    high: int = 2**31 - 1
    metavar: str = "N"

    def check(self, value: Any) -> int:
        is_whole = re.fullmatch(r"[+-]?[0-9]{1,30}", value) if isinstance(value, str) else isinstance(value, Integral)
        if not is_whole or isinstance(value, bool) or not self.low <= int(value) <= self.high:
            raise ValueError(f"{value!r} is not a whole number from {self.low:,} to {self.high:,}.")
        return int(value)


class Real(NamedTuple):
    """`above` and `below` leave out the bounds themselves."""

    low: float
    high: float
    above: bool = False
    below: bool = False
    metavar: str = "X"

    def check(self, value: Any) -> float:
        number = math.nan
        if isinstance(value, str | RealNumber) and not isinstance(value, bool) and "_" not in str(value):
            with suppress(ValueError, OverflowError):
                number = float(value)
        on_open_bound = (self.above and number == self.low) or (self.below and number == self.high)
        if not self.low <= number <= self.high or on_open_bound:
            low, high = "above" if self.above else "at least", "below" if self.below else "at most"
            raise ValueError(f"{value!r} is not a number that is {low} {self.low:g} and {high} {self.high:g}.")
        return number


class Choice(NamedTuple):
    words: tuple[str, ...]

    @property
    def metavar(self) -> str:
        return f"[{'|'.join(self.words)}]"

    def check(self, value: Any) -> str:
        if not isinstance(value, str) or value not in self.words:
            raise ValueError(f"{value!r} is not one of {', '.join(map(repr, self.words))}.")
        return str(value)


class Flag(NamedTuple):
    metavar: str = ""

    def check(self, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{value!r} is not True or False.")
        return bool(value)


class Name(NamedTuple):
    """Any text or path."""

    metavar: str = "NAME"

    def check(self, value: Any) -> str:
        if not isinstance(value, str | os.PathLike) or not os.fspath(value):
            raise ValueError(f"{value!r} is not a name or a path.")
        return os.fsdecode(value)


class InputFile(Name):
    """A file to read, which a command looks for before it starts work."""


class Heading(NamedTuple):
    """A group of options in a command's help. `--help` only names the options of a `rare` one."""

    title: str
    rare: bool = False


COMMON, GENERAL = Heading("Options"), Heading("General")  # the first group and the last


class Option(NamedTuple):
    """`name` is the parameter's: min_df for --min-df. `default` is only shown; an option left out is None."""

    name: str
    values: Values
    help: str
    default: object = None
    aliases: tuple[str, ...] = ()
    repeatable: bool = False
    heading: Heading = COMMON

    def check(self, value: Any) -> Any:
        try:
            if self.repeatable:
                return tuple(map(self.values.check, value if isinstance(value, list | tuple) else [value]))
            return self.values.check(value)
        except ValueError as error:
            raise OptionError(f"invalid value for {option_name(self.name)}: {error}") from None


FRACTION = Real(0, 1)
SEED = Option("seed", Whole(0, 2**32 - 1), "Seed for shuffling the rows.", 0, heading=GENERAL)
THREADS = Option("threads", Whole(1, 1024), "Use this many cores.", "all", heading=GENERAL)


def under(heading: Heading, *options: Option) -> tuple[Option, ...]:
    return tuple(option._replace(heading=heading) for option in options)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked(options: Iterable[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values of the options that are given. None, a flag that is off and an empty list are not given."""
    by_name = {option.name: option for option in options}
    if unknown := [name for name in given if name not in by_name]:
        raise OptionError(f"{unknown[0]!r} is none of the options {', '.join(by_name)}.")
    values = {name: by_name[name].check(value) for name, value in given.items() if value is not None}
    return {name: value for name, value in values.items() if value is not False and value != ()}


def option_name(name: str, value: str | None = None) -> str:
    """Name an option in a message, as its user would type it: `--min-df` in a command, and `min_df` in Python."""
    if called_from_python.get():
        return name if value is None else f"{name}={value!r}"
    from shlex import quote

    return flag(name) if value is None else f"{flag(name)} {quote(value)}"


@contextmanager
def for_python() -> Iterator[None]:
    """Send warnings through `warnings`, and have `option_name` name Python's arguments."""
    token = called_from_python.set(True)
    try:
        yield
    finally:
        called_from_python.reset(token)
