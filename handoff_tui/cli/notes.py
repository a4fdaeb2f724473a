"""Commands for notes, and for muting."""

import sys

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import json_option, report, say, say_json, warn
from handoff_tui.cli.progress import with_progress
from handoff_tui.clients.known import environment
from handoff_tui.errors import HandoffError
from handoff_tui.notes import report as wording
from handoff_tui.protocol import note_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.records import Decision
from handoff_tui.text import count


@click.group(invoke_without_command=True)
@click.option("--now", is_flag=True, help="First read the sessions that wait, idle ones too.")
@json_option
@click.pass_context
def notes(context: click.Context, now: bool, as_json: bool) -> None:
    """List the notes that a model wrote, the sessions still unread, and today's spending."""
    if context.invoked_subcommand:
        return
    client, said = hub(), ""
    if now:
        if client.run(note_calls.notes_state())["setting"] != "model":
            raise HandoffError(wording.OFFER)
        warn(said := read_waiting(client, idle_too=True)["note"])
    found = client.run(note_calls.kept())
    state = client.run(note_calls.notes_state())
    if as_json:
        say_json({**state, "notes": [{**each["record"], "told": each["told"]} for each in found]})
        return
    for each in reversed(found):
        note = Decision.from_json(each["record"])
        label = "rule: " if note.subkind == "convention" else ""
        told = f"not told, as {note.muted}" if note.muted else f"told {count(each['told'], 'time')}"
        say(f"{note.ref:<5} {label}{note.text}")
        say(f"      “{note.quote}” ({told})", dim=True)
    if state["problem"] in said:
        state["problem"] = ""
    if state["setting"] == "model" and not (found or now):
        say("There are no notes. A session is read when it ends or has been idle for ten minutes.")
    is_off = state["setting"] != "model"
    for line in filter(
        None, [wording.OFFER if is_off else wording.progress(state), wording.spending(state)]
    ):
        say(line)


@notes.command()
@json_option
def on(as_json: bool) -> None:
    """Write notes in this project, from past sessions too."""
    client = hub()
    if not as_json:
        say(wording.question(client.run(note_calls.notes_state(environment=environment()))))
    report(client.run(note_calls.set_notes(on=True)), as_json)


@notes.command()
@json_option
def off(as_json: bool) -> None:
    """Stop writing notes in this project. Those that there are stay."""
    report(hub().run(note_calls.set_notes(on=False)), as_json)


@notes.command()
@click.argument("refs", nargs=-1, required=True)
@click.option("--replaces", default="", metavar="REF", help="The decision that it overturns.")
@json_option
def confirm(refs: tuple[str, ...], replaces: str, as_json: bool) -> None:
    """Turn notes into recorded decisions, which no model can replace and which a team shares."""
    report(hub().run(note_calls.confirm(refs=refs, replaces=replaces)), as_json)


@click.command()
@click.argument("refs", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Have them told again.")
@json_option
def mute(refs: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Stop telling sessions these decisions, notes, passages or commits. It retracts nothing."""
    report(hub().run(note_calls.mute(refs=refs, muted=not undo)), as_json)


def read_waiting(client: HubClient, *, idle_too: bool = False) -> note_calls.Read:
    request = note_calls.read_for_notes(environment=environment(), idle_too=idle_too)
    return with_progress(client, request)


def ask_once(wanted: bool | None) -> None:
    """For `init`, after its import. A variable's answer is kept, as later hubs will not have it."""
    client = hub()
    state = client.run(note_calls.notes_state(environment=environment()))
    if wanted is None and environment().get("HANDOFF_NOTES") and state["setting"]:
        wanted = state["setting"] == "model"
    elif wanted is None and not state["setting"]:
        if not sys.stdin.isatty():
            say(wording.OFFER)
            return
        say(wording.question(state))
        wanted = click.confirm("Write notes?", True)
    elif wanted:
        say(wording.question(state))
    if wanted is not None:
        say(client.run(note_calls.set_notes(on=wanted))["note"])
    if state["waiting"] and (note := read_waiting(client)["note"]):
        say(note)
