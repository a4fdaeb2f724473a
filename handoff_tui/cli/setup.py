"""Commands that set a project up, check it, and undo that."""

import click

from handoff_tui.project import Project


@click.command()
def init() -> None:
    """Set handoff up for this repository."""
    from pathlib import Path

    from handoff_tui.install import claude

    claude.install(Project.find_or_make(Path.cwd()))


@click.command()
def uninstall() -> None:
    """Take handoff out."""


@click.command()
def doctor() -> None:
    """Check."""


@click.command()
def mcp() -> None:
    """Run the MCP server on stdin and stdout. Claude Code does this by itself."""
    import runpy

    runpy.run_module("handoff_mcp")
