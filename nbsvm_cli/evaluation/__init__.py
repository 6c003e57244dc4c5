"""Metrics, significance, reports and plots."""
