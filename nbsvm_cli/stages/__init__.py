"""The stage commands' work, on svmlight rows and liblinear models."""
