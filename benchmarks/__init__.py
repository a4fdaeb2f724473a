"""Measurements through the product. Run one with `python -m benchmarks.NAME`."""
