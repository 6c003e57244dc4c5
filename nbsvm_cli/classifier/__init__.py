"""Text in, labels out: what `fit`, `cv`, `classify` and `explain` are made of."""
