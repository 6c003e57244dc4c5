"""liblinear's model file."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from nbsvm_cli.core.limits import MAX_CLASSES, MAX_INDEX, check_memory
from nbsvm_cli.core.parallel import ordered_map
from nbsvm_cli.core.rows import Array
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats import container
from nbsvm_cli.formats.fields import NUMBER, format_table, number_fault, pieces, read_table
from nbsvm_cli.formats.files import Input, line_too_long, name_of, read_blocks
from nbsvm_cli.formats.marks import NO_MARK, format_mark, read_mark
from nbsvm_cli.formats.ratio_file import RatioStamp

SOLVER_NAMES = {
    0: "L2R_LR",
    1: "L2R_L2LOSS_SVC_DUAL",
    2: "L2R_L2LOSS_SVC",
    3: "L2R_L1LOSS_SVC_DUAL",
    4: "MCSVM_CS",
    5: "L1R_L2LOSS_SVC",
    6: "L1R_LR",
    7: "L2R_LR_DUAL",
    11: "L2R_L2LOSS_SVR",
    12: "L2R_L2LOSS_SVR_DUAL",
    13: "L2R_L1LOSS_SVR_DUAL",
    21: "ONECLASS_SVM",
}
LOGISTIC, REGRESSION, CRAMMER_SINGER, ONE_CLASS = (0, 6, 7), (11, 12, 13), 4, 21
_KEYS = ("solver_type", "nr_class", "label", "nr_feature", "bias", "rho")
_RECORD = (
    rb"# nbsvm(?= \w)( method=mnb)?(?: norm=(after|before|none) ratios=([0-9a-f]{8})( values=kept)?)?"
    rb"(?: beta=(%s))?[ \t]*[\r\n]" % NUMBER
)


class LinearModel(NamedTuple):
    """`weights` is (features, columns), with one more row for the bias when bias >= 0. Only classifiers have labels."""

    solver: int
    labels: tuple[int, ...]
    weights: Array
    bias: float = -1.0
    rho: float = 0.0
    stamp: RatioStamp | None = None  # how `train --lcr` scaled the rows
    beta: float | None = None  # that of `model-modif`, if it has changed the weights
    mark: int = NO_MARK  # that of the training rows, if `data2lcr` scaled them
    is_naive_bayes: bool = False

    @property
    def n_features(self) -> int:
        return len(self.weights) - (self.bias >= 0)

    @property
    def feature_weights(self) -> Array:
        return self.weights[: self.n_features]

    @property
    def intercepts(self) -> Array:
        return self.bias * self.weights[-1] if self.bias >= 0 else np.full(self.weights.shape[1], -self.rho)


def is_classifier(solver: int) -> bool:
    return solver not in REGRESSION and solver != ONE_CLASS


def n_columns(solver: int, n_classes: int) -> int:
    return 1 if not is_classifier(solver) or (n_classes == 2 and solver != CRAMMER_SINGER) else n_classes


def format_model(model: LinearModel, threads: int = 1) -> Iterator[bytes | memoryview]:
    """Yield the bytes that liblinear's save_model writes, then our `#` line, which its load_model never reaches."""
    header = [f"solver_type {SOLVER_NAMES[model.solver]}", f"nr_class {len(model.labels) or 2}"]
    if model.labels:
        header.append("label " + " ".join(map(str, model.labels)))
    # The mark is not on the `#` line, which a script that rewrites the weights would take for one more.
    header += [f"nr_feature {model.n_features}", f"bias {model.bias:.17g}{format_mark(model.mark)}"]
    if model.solver == ONE_CLASS:
        header.append(f"rho {model.rho:.17g}")
    yield "\n".join([*header, "w\n"]).encode()
    yield from ordered_map(
        lambda piece: format_table(model.weights[piece], digits=17, separator=" ", end=b" \n"),
        pieces(*model.weights.shape),
        threads,
    )
    recorded = " method=mnb" if model.is_naive_bayes else ""
    if model.stamp:
        recorded += f" norm={model.stamp.norm} ratios={model.stamp.checksum}"
        recorded += " values=kept" if model.stamp.keep_values else ""
    if model.beta is not None:
        recorded += f" beta={model.beta:.15g}"
    if recorded:
        yield f"# nbsvm{recorded}\n".encode()


def read_model(source: Input, threads: int = 1) -> LinearModel:
    name, blocks = name_of(source), read_blocks(source)
    header = _Header(name)
    rest = header.read(blocks)
    solver, labels, bias = header.solver(), header.labels(), header.number("bias")
    height, width = header.whole("nr_feature", 0, MAX_INDEX) + (bias >= 0), n_columns(solver, len(labels))
    rho = header.number("rho") if solver == ONE_CLASS else 0.0
    recorded: dict[str, Any] = {}
    weight_blocks = _noting_record(name, chain([rest], blocks), recorded)
    check_memory(8 * height * width, f"{name}, with {height:,} rows of weights,", "Is its header damaged?")
    weights, filled, last_line = np.empty((height, width)), 0, header.line
    for numbers, lines in read_table(name, weight_blocks, width, threads, last_line):
        if filled + len(numbers) > height:
            cause = f"too many rows of weights: the header promises {height}. Train the model again."
            raise InputError(name, int(lines[height - filled]), cause)
        weights[filled : filled + len(numbers)] = numbers
        filled, last_line = filled + len(numbers), int(lines.max(initial=last_line))
    if filled < height:
        raise InputError(name, last_line, f"too few rows of weights: {filled} of {height}. The file was cut short.")
    return LinearModel(solver, labels, weights, bias, rho, mark=header.mark, **recorded)


def _noting_record(name: str, blocks: Iterable[bytes | None], recorded: dict[str, Any]) -> Iterator[bytes | None]:
    """Pass the weights' blocks on, noting what our `#` line records, and refuse a file cut within its last line."""
    earlier = last = b""
    for block in blocks:
        earlier, last = last, block or b""
        if block and b"#" in block and (start := block.rfind(b"# nbsvm")) >= 0:
            if not (match := re.match(_RECORD, block[start:])):
                cause = "its last line, which records the ratios or beta, is damaged. Train the model again."
                raise InputError(name, None, cause)
            method, norm, checksum, kept, beta = match.groups()
            recorded["stamp"] = RatioStamp(norm.decode(), checksum.decode(), bool(kept)) if norm else None
            recorded["is_naive_bayes"] = bool(method)
            recorded["beta"] = float(beta) if beta else None
        yield block
    # A line without its end comes as a block of its own. liblinear puts a space after every weight.
    if not recorded and earlier.endswith(b" \n") and re.fullmatch(rb"[^\n]*\S\n|# \n", last):
        raise InputError(name, None, "its last line is cut short. Copy or train the model again.")


class _Header:
    """The `key value...` lines before `w`."""

    def __init__(self, name: str) -> None:
        self.name, self.line, self.mark = name, 0, NO_MARK
        self._entries: dict[str, tuple[int, list[bytes]]] = {}

    def read(self, blocks: Iterator[bytes | None]) -> bytes:
        """Consume the header, and return the rest of its block."""
        for block in blocks:
            if block is None:
                raise line_too_long(self.name, self.line + 1)
            if block.startswith(container.MAGIC):
                raise InputError(
                    self.name, None, "this is one of nbsvm's own files, not a liblinear model from `train`."
                )
            for match in re.finditer(rb"([^\r\n]*)(?:\r\n|\r|\n)", block):
                self.line += 1
                key, *values = match[1].split() or [b""]
                if key == b"w" and not values:
                    return block[match.end() :]
                if (text := key.decode(errors="replace")) in _KEYS and text not in self._entries:
                    self._entries[text] = self.line, values
                    self.mark = self.mark or read_mark(match[1])
                elif key:
                    cause = f"{quote(match[1])} does not belong in a liblinear model's header. Is this a model file?"
                    raise InputError(self.name, self.line, cause)
        raise InputError(self.name, self.line or None, "the model is empty or cut short: it has no `w` line.")

    def _values(self, key: str, count: int = 1) -> list[bytes]:
        if key not in self._entries:
            raise InputError(self.name, self.line, f"the header has no `{key}` line. Train the model again.")
        if len(self._entries[key][1]) != count:
            raise self._error(key, "must have 1 value" if count == 1 else f"must have {count} values")
        return self._entries[key][1]

    def _error(self, key: str, fault: str) -> InputError:
        line, values = self._entries[key]
        return InputError(self.name, line, f"{key} {quote(b' '.join(values))} {fault}.")

    def _wholes(self, key: str, low: int, high: int, count: int) -> tuple[int, ...]:
        values = self._values(key, count)
        if not all(re.fullmatch(rb"[+-]?\d{1,12}", value) and low <= int(value) <= high for value in values):
            raise self._error(key, f"must be whole and from {low} to {high}")
        return tuple(map(int, values))

    def whole(self, key: str, low: int, high: int) -> int:
        return self._wholes(key, low, high, 1)[0]

    def number(self, key: str) -> float:
        if fault := number_fault(self._values(key)[0]):
            raise self._error(key, fault)
        return float(self._values(key)[0])

    def solver(self) -> int:
        for number, name in SOLVER_NAMES.items():
            if self._values("solver_type") == [name.encode()]:
                return number
        raise self._error("solver_type", "is not one of liblinear's solvers. LIBSVM's models are another format")

    def labels(self) -> tuple[int, ...]:
        if not is_classifier(self.solver()):
            self.whole("nr_class", 2, 2)
            return ()
        labels = self._wholes("label", -(2**31), 2**31 - 1, self.whole("nr_class", 1, MAX_CLASSES))
        if len(set(labels)) < len(labels):
            raise self._error("label", "names a class twice")
        return labels
