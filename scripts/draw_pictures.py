"""Draw the README's pictures, in docs/pictures."""

import os
from pathlib import Path

import click
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from reproduction import peer_times
from reproduction.ours import nbsvm, scratch

DOCS = Path(__file__).resolve().parents[1] / "docs"
COLOURS = {"nbsvm": "tab:red", "scikit-learn": "tab:blue", "fastText": "tab:green", "Vowpal Wabbit": "tab:purple"}
TITLES = {
    "banking77": "banking77: queries, 77 intents",
    "ohsumed": "ohsumed: abstracts, 23 diseases",
    "imdb": "imdb: reviews, 2 classes",
}


def figures(page: str, corpus: str) -> dict[str, float]:
    """Return a corpus's accuracy and time under each program's name, from the page's Markdown tables."""
    wanted, cells = {*COLOURS, *(f"{program}'s time" for program in COLOURS)}, {}
    for table in page.split("\n\n"):
        header, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in table.split("\n"))
        for row in rows:
            if row[0] == corpus:
                cells |= dict(zip(header, row, strict=True))
    return {name: float(cells[name].removesuffix(" s")) for name in wanted}


def draw_accuracy_and_time(page: str, path: Path) -> None:
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    for axes, corpus in zip(figure.subplots(1, len(peer_times.CORPORA)), peer_times.CORPORA, strict=True):
        measured = figures(page, corpus)
        for program, colour in COLOURS.items():
            point, is_ours = (measured[f"{program}'s time"], measured[program]), program == "nbsvm"
            axes.scatter(*point, color=colour, s=90 if is_ours else 45, zorder=3)
            style = {"color": colour, "ha": "center" if is_ours else "left", "weight": "bold" if is_ours else None}
            axes.annotate(program, point, xytext=(0 if is_ours else -12, 8), textcoords="offset points", **style)
        axes.set(title=TITLES[corpus], xscale="log", xlim=(0.1, 900), xlabel="seconds to train")
        axes.set_xticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.margins(y=0.2)
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("test accuracy (%)")
    figure.savefig(path, dpi=130)


def draw_beta(corpus: Path, path: Path) -> None:
    """The paper's NBSVM on words and word pairs, in ten folds."""
    with scratch() as folder:
        nbsvm("vectorize", corpus, "--ngrams", 2, "--save-vocab", os.devnull, "-o", folder / "rows")
        nbsvm("sweep", folder / "rows", "--folds", 10, "--norm", "none", "--baseline", "--plot", path)


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path), default="data")
def main(corpora: Path) -> None:
    """Draw accuracy against time from the tables of docs/methods/accuracy.md, and the β plot from rt-s in CORPORA."""
    draw_accuracy_and_time((DOCS / "methods/accuracy.md").read_text(), DOCS / "pictures/accuracy-and-time.png")
    if not (corpus := corpora / "rt-s/all.tsv.gz").exists():
        raise click.ClickException(f"the β plot needs {corpus}. Run: python scripts/download_corpora.py rt-s")
    draw_beta(corpus, DOCS / "pictures/beta.png")


if __name__ == "__main__":
    main()
