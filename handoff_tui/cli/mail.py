"""Commands for messages and needs."""

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.closing import close_each
from handoff_tui.cli.common import (
    TEXT_ARGUMENTS,
    clock,
    free_text,
    json_option,
    report,
    say,
    say_json,
)
from handoff_tui.protocol import writing_calls


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("role")
@click.argument("text", nargs=-1, required=True)
@click.option("--wait", is_flag=True, help="If it is busy, wait and send this as your prompt.")
@json_option
def send(role: str, text: tuple[str, ...], wait: bool, as_json: bool) -> None:
    """Send a message, waking the session if it is idle.

    ROLE may be `all`. A TEXT of `-` is read from stdin.
    """
    report(hub().run(writing_calls.send(role=role, text=free_text(text), urgent=not wait)), as_json)


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("role")
@click.argument("text", nargs=-1, required=True)
@json_option
def need(role: str, text: tuple[str, ...], as_json: bool) -> None:
    """Ask a role for something, which stays open until resolved.

    ROLE may be `anyone`: then the first role to claim it has it.
    """
    report(hub().run(writing_calls.need(role=role, text=free_text(text))), as_json)


@click.command()
@click.argument("ref")
@click.option("--for", "role", default="", help="Give it to this role.")
@json_option
def claim(ref: str, role: str, as_json: bool) -> None:
    """Take a need that is open to anyone."""
    report(hub().run(writing_calls.claim(ref=ref, role=role)), as_json)


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("ref")
@click.argument("how", nargs=-1, required=True)
@click.option(
    "--as",
    "status",
    type=click.Choice(["resolved", "declined", "withdrawn"]),
    default="resolved",
    help="How it ends.",
    show_default=True,
)
@json_option
def resolve(ref: str, how: tuple[str, ...], status: str, as_json: bool) -> None:
    """Close a need, and tell whoever raised it. Several refs may come before HOW."""
    close_each(
        (ref, *how),
        ("need",),
        lambda ref, how: writing_calls.resolve(ref=ref, how=how, status=status),
        as_json,
    )


@click.command()
@json_option
def inbox(as_json: bool) -> None:
    """Read the messages, notices and digests that wait for you."""
    mail = hub().run(writing_calls.take_own_mail())
    if as_json:
        return say_json(mail)
    for record in mail:
        say(f"{clock(record['at'])}  {record['ref']} from {record['role']}", bold=True)
        say(record["text"] + "\n")
    return None if mail else say("Nothing new.")


@click.command()
@click.argument("action", type=click.Choice(["pause", "resume"]))
@json_option
def wakes(action: str, as_json: bool) -> None:
    """Pause or resume all waking of idle sessions."""
    report(hub().run(writing_calls.pause_wakes(paused=action == "pause")), as_json)
