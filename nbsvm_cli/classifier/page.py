"""`explain --html`: one page that loads nothing and runs nothing."""

from collections.abc import Iterable, Sequence
from html import escape

from nbsvm_cli.classifier.explanation import Explanation

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>nbsvm explain</title>
<style>
body { font: 16px/1.6 system-ui, sans-serif; color: #1c1c1c; background: #fff }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; margin-bottom: 0 }
h2 { font-size: 1.1rem; margin: 0; flex-basis: 100%; overflow-wrap: anywhere }
small, .key { color: #555; font-weight: normal }
main.classes { display: grid; grid-template-columns: repeat(auto-fill, minmax(17rem, 1fr)); gap: 0 2rem }
section { display: flex; flex-wrap: wrap; align-items: start; align-content: start; gap: .3rem 2rem }
section { padding: 1rem 0; border-top: 1px solid #ddd }
section p { flex: 3 1 24rem; margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
table { flex: 1 1 15rem; border-collapse: collapse; font-size: .9rem }
td { padding: 0 .4rem; overflow-wrap: anywhere }
td + td { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; width: 4rem }
span { border-radius: 2px }
</style>
"""
END = "</main>\n</html>\n"


def start(*, documents: bool) -> str:
    title, key, layout = "The strongest n-grams of each class", "Larger weights count for more.", "classes"
    if documents:
        blue, orange = f"<span{_shade(0.6, 1)}>Blue</span>", f"<span{_shade(-0.6, 1)}>orange</span>"
        title, layout = "Why each text got its label", "documents"
        key = f"{blue} speaks for the label and {orange} against it. Each table adds up to the score."
    return f'{_HEAD}<h1>{title}</h1>\n<p class="key">{key}</p>\n<main class="{layout}">\n'


def class_section(name: str, ngrams: Sequence[tuple[str, float]]) -> str:
    return f"<section><h2>{escape(name)}</h2>{_table(ngrams)}</section>\n"


def document_section(place: str, explanation: Explanation, pieces: Iterable[tuple[str, float]], top: int) -> str:
    pieces = list(pieces)
    largest = max((abs(value) for _, value in pieces), default=0)
    text = "".join(
        f'<span{_shade(value, largest)} title="{value:+.3f}">{escape(piece)}</span>' if value else escape(piece)
        for piece, value in pieces
    )
    facts = f"row {escape(place)}, probability {explanation.probability:.3f}, score {explanation.score:+.3f}"
    heading = f"<h2>{escape(explanation.label)} <small>{facts}</small></h2>"
    return f'<section>{heading}<p dir="auto">{text}</p>{_table(explanation.summary(top))}</section>\n'


def _table(rows: Sequence[tuple[str, float]]) -> str:
    largest = max((abs(value) for _, value in rows), default=0)
    cells = (f"<tr><td>{escape(name)}</td><td{_shade(value, largest)}>{value:+.3f}</td></tr>" for name, value in rows)
    return f"<table>{''.join(cells)}</table>"


def _shade(value: float, largest: float) -> str:
    colour = "40,130,230" if value > 0 else "240,120,20"
    return f' style="background:rgba({colour},{0.65 * abs(value) / (largest or 1):.2f})"'
