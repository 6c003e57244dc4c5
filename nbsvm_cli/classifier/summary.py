"""The line with which `fit` ends on a terminal."""

from collections.abc import Mapping

from nbsvm_cli.classifier.features.member import Json
from nbsvm_cli.classifier.model import Classifier


def summary(model: Classifier) -> str:
    facts, size = model.metadata, model.size()
    chosen = " + ".join(dict.fromkeys(map(_title, model.describe())))
    shown_size = f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
    score = (
        "nothing held out" if facts.held_out_score is None else f"held-out {facts.metric} {facts.held_out_score:.1%}"
    )
    return (
        f"{facts.n_rows:,} rows, {len(model.classes):,} {'labels' if model.multi_label else 'classes'}; {chosen}; "
        f"{score}; {shown_size}"
    )


def _title(member: Mapping[str, Json]) -> str:
    cuts = [
        f"{member['ngrams']}-word" if member.get("ngrams") else "",
        f"{member['chars']}-character" if member.get("chars") else "",
    ]
    if not any(cuts):
        return str(member["kind"])
    return f"{member['kind']} on {' and '.join(filter(None, cuts))} n-grams"
