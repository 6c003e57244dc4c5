"""Print how well `fit`'s probabilities are calibrated, and what --max-features costs, on IMDB and 20 Newsgroups.

python scripts/model_qualities.py [CORPORA]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from benchmarks.inputs import read_rows
from reproduction.ours import nbsvm

import nbsvm_cli

BINS = 10
MAX_FEATURES = 129_000  # the most that leaves both models under a tenth of their size


def main(corpora: Path) -> None:
    print("| corpus | options | model | accuracy | calibration error | right when scored 0.85 to 0.95 |")
    print("|---|---|--:|--:|--:|--:|")
    for corpus in ("imdb", "20news"):
        labels, texts = zip(*read_rows(corpora / corpus / "test.tsv.gz"), strict=True)
        for options in ("", f"--max-features {MAX_FEATURES}"):
            with tempfile.TemporaryDirectory() as folder:
                model = Path(folder, "model")
                nbsvm("fit", corpora / corpus / "train.tsv.gz", "-o", model, *options.split())
                answers, scores = map(np.array, zip(*nbsvm_cli.load(model).predict(texts, scores=True), strict=True))
                megabytes = model.stat().st_size / 1e6
            right = answers == labels
            error = np.abs(np.bincount(np.minimum(scores * BINS, BINS - 1).astype(int), scores - right)).sum()
            figures = f"{right.mean():.2%} | {error / len(right):.3f} | {right[abs(scores - 0.9) <= 0.05].mean():.1%}"
            print(f"| {corpus} | {options or 'none'} | {megabytes:.1f} MB | {figures} |")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "data"))
