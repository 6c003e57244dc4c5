"""The values that the formulas' settings take."""

from nbsvm_cli.core.options import Real

ALPHAS = Real(1e-9, 1e9)
NORMS = ("after", "before", "none")
