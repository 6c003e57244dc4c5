"""The papers' formulas: ratios, tf-idf and interpolation."""
