"""`handoff memory`."""

import click

from handoff_tui import moments
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import clock, json_option, limit_option, say, say_json
from handoff_tui.protocol import knowing_calls

_VIEWS = {
    "working": "what each session is on, and what waits for it",
    "episodic": "requests, edits and outcomes in order",
    "semantic": "standing decisions and facts",
    "procedural": "conventions",
    "temporal": "what replaced what",
    "social": "who told, owes and learned from whom",
}


@click.command()
@click.argument("view", required=False, type=click.Choice(list(_VIEWS), case_sensitive=False))
@click.option("--role", default="", help="Only what is by or for this role.")
@click.option("--at", default="", metavar="TIME", help="As it stood then: 2026-03-14, 15:30, 2h.")
@limit_option("-n", default=20, most=10_000, help="Items per view.")
@json_option
def memory(view: str | None, role: str, at: str, limit: int, as_json: bool) -> None:
    """Show one of the six kinds of memory, or all of them."""
    then = moments.parse(at, end_of_day=True)
    views = hub().run(knowing_calls.memory(view=view or "", role=role, at=then, limit=limit))
    if as_json:
        say_json(views)
        return
    for name, items in views.items():
        say(f"{name.title()}: {_VIEWS[name]}", bold=True)
        for item in items:
            say(f"  {clock(item['at'])}  {item['text']}")
        say("" if items else "  nothing\n")
