"""The speed of `--encoder`. The peer needs `pip install sentence-transformers`, and its imports are not timed."""

from collections.abc import Iterator

from reproduction.encoder import ENCODER

from benchmarks.case import PROGRAM, Case, Peer
from benchmarks.inputs import recipe

DATA = "banking77"


def table() -> Iterator[Case]:
    name = "sentence-transformers and scikit-learn"
    yield Case("fit --encoder", DATA, recipe(DATA, "encoder.fit"), Peer(name, recipe(DATA, "head")))
    peer = Peer(name, f"{PROGRAM} sentence_predict {DATA}.test.tsv {DATA}.head")
    yield Case("classify", DATA, f"nbsvm classify {DATA}.encoder.fit {DATA}.test.tsv -o out", peer)
    yield Case("classify, no cascade", DATA, f"nbsvm classify {DATA}.ungated.fit {DATA}.test.tsv -o out", peer)
    yield Case("vectorize --encoder", DATA, f"nbsvm vectorize {DATA}.test.tsv --encoder {ENCODER} -o out", peer)
