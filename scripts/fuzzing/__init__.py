"""The fuzzer's targets. Each makes one input, and returns whether it was accepted."""
