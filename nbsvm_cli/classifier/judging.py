"""What `evaluate` and `cv` count."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from nbsvm_cli.classifier.model import Classifier
from nbsvm_cli.evaluation.metrics import Outcome, Report, labels_in, report
from nbsvm_cli.formats.documents.records import Documents
from nbsvm_cli.text.labels import Classes, identity


@dataclass(frozen=True)
class Judge:
    """Counts a batch's outcomes. A class is its position, and a label unseen in training is its name."""

    model: Classifier

    def __call__(self, documents: Documents) -> Counter[Outcome]:
        answers = self.model.probabilities(documents.texts).answers()
        truths = {labels: tuple(dict.fromkeys(map(self._key, labels or ()))) for labels in set(documents.labels)}
        return Counter(zip(map(truths.__getitem__, documents.labels), map(tuple, answers), strict=True))

    def _key(self, label: str) -> Hashable:
        position = self.model.classes.position(label)
        return str(identity(label)) if position is None else position


def named_report(outcomes: Counter[Outcome], classes: Classes, multi: bool) -> Report:
    """Return the report on outcomes such as `Judge` counts."""
    found: Iterable[Hashable] = labels_in(outcomes)
    known = sorted(label for label in found if isinstance(label, int))
    unseen = sorted(label for label in found if isinstance(label, str))
    multi = multi or any(len(truth) != 1 for truth, _ in outcomes)
    return report(outcomes, [*known, *unseen], [*(classes.names[label] for label in known), *unseen], multi=multi)
