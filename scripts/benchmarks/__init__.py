"""The parts of scripts/benchmark.py, and the benchmarks that run alone."""
