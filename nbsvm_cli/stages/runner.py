"""The stages that hold all their rows on one machine, and so work another way on a cluster."""

from typing import TYPE_CHECKING

from nbsvm_cli.core.runner import Runner

if TYPE_CHECKING:
    from nbsvm_cli.formats.documents.reader import TextInput
    from nbsvm_cli.formats.liblinear_model import LinearModel
    from nbsvm_cli.formats.svmlight import SvmlightInput
    from nbsvm_cli.stages.liblinear import SolverSettings
    from nbsvm_cli.stages.vectorizing import Learner
    from nbsvm_cli.weighting.ratios import Scaling


class StageRunner(Runner):
    """Every command makes one, so each method imports what it needs."""

    def train(self, data: "SvmlightInput", settings: "SolverSettings", scaling: "Scaling | None") -> "LinearModel":
        from nbsvm_cli.stages.training import read_training_set, stamped, train

        rows = read_training_set(data, settings, scaling)
        return stamped(data.name, train(rows, settings, scaling, data.threads), rows.kinds, scaling)

    def learn_vocabulary(self, learner: "Learner", data: "TextInput", vocab: str, output: str) -> None:
        """Save the data's vocabulary, and write its rows."""
        from nbsvm_cli.stages.vectorizing import save_with_rows

        vectorizer, rows = learner.learn(data)
        save_with_rows(vectorizer, vocab, rows, output)
