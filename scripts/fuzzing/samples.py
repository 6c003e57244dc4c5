"""Sample inputs, and how they are damaged and run."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
INPUT = Path("input")
PIECES = [
    *(b"\n", b"\r", b"\r\n", b"\t", b" ", b":", b"#", b",", b";", b'"', b'""', b"\0", b"\xff", b"\xef\xbb\xbf"),
    *(b"-", b"+", b".", b"e", b"0", b"1", b"e-320", b"e308", b"nan", b"2147483647", b"2147483648", b"9" * 25),
    *(b"qid:", b"w\n", b"# labels 1 2 3\n", b"# nbsvm", b"label", b"text", b"__label__", b"{", b"[", b"null", b"\\"),
]
JSON_VALUES = [None, True, -1, 0, 1, 2, 17, 2**31, 2**64, 0.5, math.nan, math.inf, "", "x", "<f8", [], [0], [[]], {}]
TEXTS = [
    "a\tgood film, good\nb\tbad film\nc\t映画 good\na\tfine café\nb\tbad bad\nc\t映画\n",
    'Title,,\nid,text,label\n1,"one, ""two""\nthree",a\n2,four,b\n,,\n3,,a\n',
    'label;text\r\n1;"x;y"\r\n0;z\r\n',
    '{"text": "one", "label": "a", "id": 1}\n{"text": ["two", null], "label": [1, 2], "id": 2}\n',
    '[{"doc": {"text": "one"}, "text": "", "label": {"a": 1, "b": 0.2}, "answer": "accept"},\n {"label": [0, 1]}]',
    "text,label\none,['a' 'b']\ntwo,\"{'a': 1, 'b': 0}\"\nthree,[0 1 0]\nfour,['\\x41']\n",
    "__label__a one two\n__label__b __label__a three\n",
]


class Valid(Random):
    """Makes a target try its first sample, undamaged, with the first of each choice of options."""

    def choice(self, items: Any) -> Any:
        return items[0]


def mutated(chance: Random, samples: Sequence[bytes]) -> bytes:
    if isinstance(chance, Valid):
        return samples[0]
    data = bytearray(chance.choice(samples))
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        start = chance.randint(0, len(data))
        end = start + chance.choice((0, 0, 1, 1, 2, 8, len(data)))
        other = chance.choice(samples)
        borrowed = other[(at := chance.randint(0, len(other))) : at + chance.randint(1, 60)]
        piece = chance.choice((b"", chance.randbytes(1), borrowed, *chance.choices(PIECES, k=3)))
        data[start:end] = piece * chance.choice((1, 1, 1, 1, 1, 2, 300))
    return bytes(data)


def with_one_byte_changed(chance: Random, sample: bytes) -> bytes:
    data = bytearray(sample)
    if not isinstance(chance, Valid):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


@cache
def cases(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted((ROOT / "tests/cases").glob(pattern))]


def run(*args: object) -> bool:
    """Run a command in this process, and say whether it succeeded. Only a refusal with a message is caught."""
    from click.testing import CliRunner

    from nbsvm_cli.commands.main import cli

    return not CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False).exit_code
