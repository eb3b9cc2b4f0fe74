"""Splits, metrics and significance tests, and a package for each task that uses them."""
