"""The kinds of feature that a classifier can read."""
