"""The mark at the end of each row that `data2lcr` has scaled, and in the header of a model trained on such rows.

It is a number written in spaces (0) and tabs (1), since LightGBM refuses a comment and every reader skips blanks.
"""

import re

from nbsvm_cli.formats.ratio_file import NORMS, RatioStamp

BITS = 12  # the norm, --keep-values, and the checksum's last bits. _parse.py reads as many
CHECKSUM_BITS = 9
NO_MARK = 0


def mark_of(stamp: RatioStamp) -> int:
    form = 2 * (NORMS.index(stamp.norm) + 1) + stamp.keep_values
    return form << CHECKSUM_BITS | int(stamp.checksum, 16) % (1 << CHECKSUM_BITS)


def form_of(mark: int) -> tuple[str, bool]:
    """Return the norm of the marked rows, and whether they kept their values."""
    norm, keep_values = divmod(mark >> CHECKSUM_BITS, 2)
    return NORMS[norm - 1], bool(keep_values)


def format_mark(mark: int) -> str:
    return " \t" + f"{mark:0{BITS}b}".replace("0", " ").replace("1", "\t") if mark else ""


def read_mark(line: bytes) -> int:
    blanks = re.fullmatch(rb" \t([ \t]{%d})" % BITS, line[len(line.rstrip()) :])
    return int(blanks[1].replace(b" ", b"0").replace(b"\t", b"1"), 2) if blanks else NO_MARK
