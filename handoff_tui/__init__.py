"""Shared memory for coding sessions. Hooks import this file, so it stays light."""

__version__ = "0.2.0"
