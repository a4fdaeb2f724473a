"""Shared memory for Claude Code sessions. Hooks import this file, so it stays empty."""

__version__ = "0.1.0"
