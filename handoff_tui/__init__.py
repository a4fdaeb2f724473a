"""Shared memory for coding sessions. Hooks import this file, so it stays light."""

import sys

from handoff_tui import moved

__version__ = "0.2.0"

sys.meta_path.insert(0, moved.Finder())
