"""A frozen sentence encoder in ONNX form, which turns each text into a vector. See docs/guides/encoder.md."""
