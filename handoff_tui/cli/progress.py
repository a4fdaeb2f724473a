"""Showing how far a long method has got."""

import sys
import time
from typing import Any

import click

from handoff_tui.cli.common import warn

_BAR_WIDTH = 24
_LOG_SECONDS = 5


class Progress:
    """A bar on a terminal; elsewhere a line every few seconds."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic()

    def show(self, state: dict[str, Any]) -> None:
        share = min(state["done"] / state["total"], 1) if state["total"] else None
        percent = "" if share is None else f" {share:.0%}"
        if sys.stderr.isatty():
            bar = (
                ""
                if share is None
                else " " + ("━" * round(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·")
            )
            click.echo(f"\r\x1b[K{state['step']}{bar}{percent}", err=True, nl=False)
        elif time.monotonic() - self._shown_at > _LOG_SECONDS:
            self._shown_at = time.monotonic()
            warn(f"{state['step']}{percent}")

    def clear(self) -> None:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)
