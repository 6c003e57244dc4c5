"""The options for reading labels that Python's `fit` takes too."""

from nbsvm_cli.core.options import Flag, Heading, Name, Option

READING, UNUSUAL_FILES = Heading("Reading text"), Heading("Reading unusual files", rare=True)
LABEL_SEP = Option(
    "label_sep", Name("TEXT"), "Split a label cell into several labels at this separator.", heading=READING
)
EXACT_LABELS = Option(
    "exact_labels", Flag(), "Keep apart labels such as IT and it, or 1 and 1.0.", heading=UNUSUAL_FILES
)
