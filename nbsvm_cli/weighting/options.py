"""The values that the formulas' settings take."""

from nbsvm_cli.core.options import Real
from nbsvm_cli.formats import ratio_file

ALPHAS = Real(1e-9, 1e9)
NORMS = ratio_file.NORMS
