"""Sparse rows, the key table, threads, progress, limits, sampling and the local runner."""
