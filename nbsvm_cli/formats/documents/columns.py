"""Finding the columns that the options, or a model's training options, name."""

from collections.abc import Sequence

from nbsvm_cli.core.options import called_from_python
from nbsvm_cli.errors import InputError, quote
from nbsvm_cli.formats.documents.label_cells import LabelParser
from nbsvm_cli.formats.documents.layout import Column, ColumnRoles, Purpose, TextOptions, plain
from nbsvm_cli.formats.documents.sample import Sample, most


class Header:
    """A file's column names. In `objects` they are keys, without numbers. `nested` cells have keys of their own."""

    def __init__(self, names: Sequence[str], *, objects: bool = False, nested: bool = False) -> None:
        self.names, self.objects, self.nested = tuple(names), objects, nested
        self.plain = list(map(plain, names))

    def named(self, name: str) -> Column | None:
        """Return the column of this name. The exact spelling wins over others."""
        places = [place for place, other in enumerate(self.plain) if other == plain(name)]
        places = [place for place in places if self.names[place].strip() == name] or places
        if len(places) == 1 or (places and self.objects):
            return Column(places[0], self.names[places[0]])
        dots = [place for place, character in enumerate(name) if character == "." and self.nested]
        for dot in reversed(dots):
            if plain(name[:dot]) in self.plain and (outer := self.named(name[:dot])):
                return outer._replace(path=name[dot + 1 :])
        return None

    def find(self, name: str) -> Column | None:
        """Return the column of this name or number."""
        if (column := self.named(name)) or self.objects:
            return column
        numbered = name.isdecimal() and 1 <= float(name) <= len(self.names)
        return Column(int(name) - 1, self.names[int(name) - 1]) if numbered else None

    def _label_names(self, label: str) -> list[str]:
        return [label] if plain(label) in self.plain else label.split(",")

    def wanted(self, options: TextOptions) -> tuple[Sequence[str], Sequence[str]]:
        """Return the names of the text and label columns: the user's, or the model's if any is here, or the usual."""

        def trained(names: Sequence[str], usual: str) -> Sequence[str]:
            fits = all if options.trained.get("optional") else any
            return names if any(names) and fits(map(self.named, names)) else [usual]

        text = options.text or trained(options.trained.get("text", ()), "text")
        if options.label:
            return text, self._label_names(options.label)
        return text, trained(self._label_names(options.trained.get("label", "")), "label")

    def choose(self, file: str, line: int | None, options: TextOptions, purpose: Purpose) -> ColumnRoles:
        """Return the columns to read, or raise an error that lists those there are."""

        def required(names: Sequence[str]) -> tuple[Column, ...]:
            if missing := [name for name in names if not self.find(name)]:
                of_model = len(names) > 1 and names[0] not in options.column_names()
                raise InputError(file, line, self._lacks(missing, of_model))
            return tuple(filter(None, map(self.find, names)))

        text_names, label_names = self.wanted(options)
        text = required(text_names)
        present = [plain(name) in self.plain or bool(self.named(name)) for name in label_names]
        labelled = options.label or purpose == "learn" or (all(present) if purpose == "answer" else any(present))
        label = required(label_names) if labelled else ()
        if both := set(text) & set(label):
            if options.label or purpose == "learn":
                raise InputError(file, line, f"column {quote(min(both).name)} cannot be both the label and the text.")
            label = ()
        others = (required([name])[0] if name else None for name in (options.id, options.weight, options.group))
        return ColumnRoles(text, label, *others)

    def _lacks(self, names: Sequence[str], of_model: bool) -> str:
        problem = "more than one" if plain(names[0]) in self.plain else "no"
        cause = f"{problem} column {' or '.join(map(quote, names))}"
        listed = f"The columns are: {', '.join(map(quote, self.names[:30]))}."
        if called_from_python.get():
            return f"{cause}. {listed} Rename yours, or pass the one column that holds the texts."
        if of_model:
            return f"{cause}, which the model was trained on. {listed} Rename yours, or give --text and --label."
        advice = ", such as --text doc.text" if self.nested else ", or give --no-header if this row is data"
        return f"{cause}. {listed} Name yours with --text and --label{advice}."


def with_trained_numbers(options: TextOptions, sample: Sample, labels: LabelParser, purpose: Purpose) -> TextOptions:
    """Return the options with the column numbers that a model was trained on, where they fit this table."""
    text, label = options.trained.get("text", ()), options.trained.get("label", "")

    def exists(name: str) -> bool:
        return name.isdecimal() and 1 <= float(name) <= sample.width and sample.width > 1

    def holds_labels(name: str) -> bool:
        return most(list(map(labels.knows, sample.column(int(name) - 1))))

    if text and not options.text and all(exists(name) and not holds_labels(name) for name in text):
        options = options._replace(text=tuple(text))
    if options.label or label in options.text or not all(map(exists, label.split(","))):
        return options
    needed = purpose == "learn" and (options.text or not labels.known)
    return options._replace(label=label) if needed or holds_labels(label.split(",")[0]) else options
