"""What `info` says about each kind of file that the commands write."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from nbsvm_cli.classifier.metadata import option_words
from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.classifier.scoring import Cascade
from nbsvm_cli.errors import InputError
from nbsvm_cli.evaluation.report import aligned
from nbsvm_cli.formats import container
from nbsvm_cli.formats.documents.cells import on_one_line
from nbsvm_cli.formats.files import Input, name_of, read_blocks
from nbsvm_cli.formats.liblinear_model import ONE_CLASS, SOLVER_NAMES, read_model
from nbsvm_cli.formats.marks import form_of
from nbsvm_cli.formats.ratio_file import read_ratios
from nbsvm_cli.formats.svmlight import Block, SvmlightInput, is_svmlight
from nbsvm_cli.stages.vectorizing import Vectorizer
from nbsvm_cli.stages.vocabulary_file import load_vectorizer

Description = dict[str, Any]

MOST_CLASSES_LISTED = 30
_RATIOS_START = re.compile(rb"\s*(?:#[ \t]*labels[ \t]|(?:#[^\r\n]*+\s*+)*+\d+[ \t]+[-+.\d][-+.\deE]*[ \t]*[\r\n])")


def describe(source: Input, threads: int) -> Description:
    """Read all of a file, so that any damage is found, and return what it holds."""
    if container.is_container(source):
        kind = container.load(source, {kind: partial(lambda name, *_: name, kind) for kind in container.KINDS})
        return {"kind": kind} | {"classifier": _classifier, "vocabulary": _vocabulary, "scdv": _scdv}[kind](source)
    start = next(read_blocks(source, size=1 << 16), None) or b""
    if start.lstrip().startswith(b"solver_type"):
        return _liblinear(source, threads)
    if is_svmlight(source):
        return _svmlight(source, threads)
    if _RATIOS_START.match(start):
        return _ratios(source, threads)
    kinds = "a model, a vocabulary, a ratio file nor svmlight"
    raise InputError(name_of(source), None, f"this is neither {kinds}." if start else "the file is empty.")


def _classifier(source: Input) -> Description:
    model = Classifier.load(source)
    metadata = model.metadata
    rows = metadata.rows
    if rows is not None and not (isinstance(rows, list) and list(map(type, rows)) == [int] * len(model.classes)):
        raise InputError(name_of(source), None, "the file is damaged: it does not count each class's rows.")
    encoders = [member.describe() for member in model.members if member.kind == "encoder"]
    return {
        "version": metadata.version,
        "options": shlex.join(metadata.options),
        "asked": shlex.join(option_words(metadata.asked)),
        "columns": {name: value for name, value in metadata.reading.items() if value not in (None, [])},
        **({"encoder": encoders[0]} if encoders else {}),
        **({"cascade_gate": model.scorer.gate} if isinstance(model.scorer, Cascade) else {}),
        "multi_label": model.multi_label,
        "members": model.describe(),
        "n_rows": metadata.n_rows,
        "checksum": metadata.checksum,
        "metric": metadata.metric,
        "held_out_score": metadata.held_out_score,
        "classes": model.labels,
        "rows": rows,
    }


def _vocabulary(source: Input) -> Description:
    vectorizer = load_vectorizer(source)
    if not isinstance(vectorizer, Vectorizer):
        encoder = vectorizer.encoder
        return {
            "features": encoder.n_dimensions,
            "encoder": encoder.origin._asdict(),
            "classes": vectorizer.classes.names,
        }
    ngrams = vectorizer.vocabulary.ngrams
    return {
        "features": len(vectorizer.vocabulary),
        "tokens": ngrams.tokens,
        "ngrams": ngrams.words,
        "chars": ngrams.chars and ":".join(map(str, ngrams.chars)),
        "tfidf": vectorizer.idf is not None,
        "classes": vectorizer.classes.names,
    }


def _scdv(source: Input) -> Description:
    model, classes, *_ = import_module("scdv_cli.loading").load(source)
    sizes = {"features": model.composer.n_features, "words": len(model.words), "dim": model.composer.dim}
    return sizes | model.to_stored()[0] | {"classes": classes.names}


def _liblinear(source: Input, threads: int) -> Description:
    model = read_model(source, threads)
    scaled_by, norm, keep_values = None, None, None
    if model.stamp:
        scaled_by, norm, keep_values = "train --lcr", model.stamp.norm, model.stamp.keep_values
    elif model.mark:
        scaled_by, (norm, keep_values) = "data2lcr", form_of(model.mark)
    return {
        "kind": "liblinear",
        "method": "mnb" if model.is_naive_bayes else None,
        "solver": model.solver,
        "solver_type": SOLVER_NAMES[model.solver],
        "features": model.n_features,
        "nonzero_weights": int(np.count_nonzero(model.feature_weights)),
        "bias": model.bias if model.bias >= 0 else None,
        "rho": model.rho if model.solver == ONE_CLASS else None,
        "beta": model.beta,
        "scaled_by": scaled_by,
        "norm": norm,
        "keep_values": keep_values,
        "ratios": model.stamp and model.stamp.checksum,
        "classes": list(map(str, model.labels)),
    }


def _ratios(source: Input, threads: int) -> Description:
    ratios = read_ratios(source, threads)
    return {
        "kind": "ratios",
        "features": len(ratios.features),
        "checksum": ratios.checksum(),
        "classes": list(map(str, ratios.labels)),
    }


def _svmlight(source: Input, threads: int) -> Description:
    def count(block: Block) -> tuple[list[float], int, int]:
        return block.labels.tolist(), len(block.rows.indices), int(block.rows.indices.max(initial=0))

    rows: Counter[float] = Counter()
    entries = highest = 0
    for labels, size, index in SvmlightInput([source], zero_based=True, threads=threads).map(count):
        rows.update(labels)
        entries, highest = entries + size, max(highest, index)
    classes = sorted(rows) if all(map(float.is_integer, rows)) else []
    return {
        "kind": "svmlight",
        "n_rows": rows.total(),
        "highest_index": highest,
        "nonzero_values": entries,
        "classes": [str(int(label)) for label in classes],
        "rows": [rows[label] for label in classes],
    }


def description_lines(description: Description) -> Iterator[str]:
    classes, rows = description["classes"], description.get("rows")
    fields = {key: value for key, value in description.items() if key != "rows"} | {"classes": len(classes) or None}
    table = []
    for key, value in fields.items():
        values = value if isinstance(value, list) else [] if value in (None, "", {}) else [value]
        table += [("" if place else key.replace("_", " "), _shown(item)) for place, item in enumerate(values)]
    yield from aligned(table, left=2)
    listed = list(range(len(classes)))
    if rows and len(classes) > MOST_CLASSES_LISTED:
        listed.sort(key=lambda place: -rows[place])
    cells = [(on_one_line(classes[place]), rows[place] if rows else "") for place in listed[:MOST_CLASSES_LISTED]]
    yield from (f"  {line}" for line in aligned(cells))
    if len(classes) > MOST_CLASSES_LISTED:
        yield f"  and {len(classes) - MOST_CLASSES_LISTED:,} more, which --json lists"


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={_shown(item)}" for key, item in value.items() if item is not None)
    if isinstance(value, list | tuple):
        return ",".join(map(_shown, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else on_one_line(str(value))
