"""The solver, held-out training, cross-validation and tuning."""
