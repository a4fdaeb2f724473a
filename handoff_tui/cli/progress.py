"""Showing how far a long method has got."""

import sys
import time
from typing import Any, TypeVar

import click

from handoff_tui.cli.common import warn
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.client import HubClient

R = TypeVar("R")

_BAR_WIDTH = 24
_LOG_SECONDS = 5


def with_progress(client: HubClient, request: Call[R]) -> R:
    """A bar on a terminal; elsewhere a line every few seconds."""
    shown_at = time.monotonic()

    def show(state: dict[str, Any]) -> None:
        nonlocal shown_at
        share = min(state["done"] / state["total"], 1) if state["total"] else None
        percent = "" if share is None else f" {share:.0%}"
        if sys.stderr.isatty():
            bar = "" if share is None else f" {'━' * round(share * _BAR_WIDTH):·<{_BAR_WIDTH}}"
            click.echo(f"\r\x1b[K{state['step']}{bar}{percent}", err=True, nl=False)
        elif time.monotonic() - shown_at > _LOG_SECONDS:
            shown_at = time.monotonic()
            warn(f"{state['step']}{percent}")

    try:
        return client.run(request, show)
    finally:
        if sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)
