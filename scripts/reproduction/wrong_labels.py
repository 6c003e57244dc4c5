"""The table of how many wrong labels `cv --predictions` puts at the top of its list."""

import random
from collections.abc import Collection
from functools import partial
from pathlib import Path

from reproduction.ours import nbsvm, scratch
from reproduction.results import Results, cells, markdown
from reproduction.rows import read_lines, read_rows, write_rows

ROWS, FLIPPED, FOLDS = 5000, 250, 5
SEEDS = (0, 1, 2)


def found_at_top(source: Path, seed: int) -> dict[str, int]:
    """Give some rows another class at random, and count them among as many first rows of the list."""
    chance = random.Random(seed)
    rows = chance.sample(read_rows(source), ROWS)
    labels, flipped = sorted({label for label, _ in rows}), chance.sample(range(ROWS), FLIPPED)
    for row in flipped:
        label, text = rows[row]
        rows[row] = chance.choice([other for other in labels if other != label]), text
    with scratch() as folder:
        write_rows(folder / "rows.tsv", rows)
        nbsvm("cv", folder / "rows.tsv", "--folds", FOLDS, "--predictions", folder / "list.tsv")
        listed = [int(line.split("\t")[0]) - 1 for line in read_lines(folder / "list.tsv")[1:]]
    return {"found": len(set(listed[:FLIPPED]) & set(flipped))}


def table(corpora: Path, names: Collection[str], results: Results) -> str:
    if "banking77" not in names:
        return ""
    source, rows = corpora / "banking77" / "train.tsv.gz", []
    for seed in SEEDS:
        result = results.get(f"banking77/wrong-labels-{seed}", [source], partial(found_at_top, source, seed))
        rows.append([str(seed), *cells(result, "{found}")])
    return markdown(["seed", f"of {FLIPPED} wrong labels in {ROWS:,} banking77 rows, in the first {FLIPPED}"], rows)
