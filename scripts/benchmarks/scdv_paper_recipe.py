"""Time the SCDV paper's recipe on gensim and scikit-learn: the peer of `nbsvm scdv-fit`.

Letters only, English stop words dropped, skip-gram for 25 epochs, then a tied mixture. It takes
several minutes.

    python scripts/benchmarks/scdv_paper_recipe.py [CORPORA]
"""

import argparse
import gzip
import os
import re
import time
from pathlib import Path

from gensim.models import Word2Vec
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.mixture import GaussianMixture


def main() -> None:
    """Print the seconds that each of the two slow stages takes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="?", type=Path, default=Path("data"))
    path = parser.parse_args().corpora / "20news" / "train.tsv.gz"
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        texts = [line.partition("\t")[2].lower() for line in lines]
    documents = [[word for word in re.findall("[a-z]+", text) if word not in ENGLISH_STOP_WORDS] for text in texts]

    start = time.perf_counter()
    vectors = Word2Vec(
        documents,
        vector_size=200,
        sg=1,
        epochs=25,
        window=10,
        negative=10,
        min_count=20,
        workers=os.cpu_count(),
    ).wv.get_normed_vectors()
    print(f"word2vec\t{time.perf_counter() - start:.1f} s\t{len(vectors)} words", flush=True)

    start = time.perf_counter()
    mixture = GaussianMixture(60, covariance_type="tied", max_iter=50, random_state=0).fit(vectors)
    mixture.predict_proba(vectors)
    print(f"mixture\t{time.perf_counter() - start:.1f} s\t{mixture.n_iter_} iterations")


if __name__ == "__main__":
    main()
