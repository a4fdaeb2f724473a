"""Commands about the hub and the roles."""

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import json_option, report, say, say_json
from handoff_tui.cli.sharing import show_link
from handoff_tui.clients import known, lapses
from handoff_tui.events import now
from handoff_tui.knowledge import entity_wording
from handoff_tui.notes import report as notes_report
from handoff_tui.project import Project
from handoff_tui.protocol import note_calls, reading_calls, writing_calls
from handoff_tui.tasks import review_wording, task_wording
from handoff_tui.text import age, count, one_line

_COLOURS = {"working": "green", "waiting": "yellow", "paused": "red"}


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show who is here, where, and what each is doing."""
    client = hub()
    warnings = list(lapses.warnings(client.project))
    state = client.run(reading_calls.status(afresh=True))
    notes = client.run(note_calls.notes_state())
    if as_json:
        return say_json({**state, "warnings": warnings, "notes": notes})
    database = state["database_pid"] or "external"
    say(f"{state['project']}: hub {state['hub_pid']}, database {database}", bold=True)
    say(f"{count(state['records'], 'record')}, {count(state['open_needs'], 'open need')}")
    say(" ".join([notes_report.spending(notes), notes_report.progress(notes)]).strip(), dim=True)
    if state["knowledge"]["enabled"] or state["knowledge"]["calls_today"]:
        say(entity_wording.budget(state["knowledge"]), dim=True)
    if state["recording_stopped"]:
        say(f"Recording has stopped. {state['recording_stopped']}", fg="red")
    for warning in warnings:
        say(warning, fg="red")
    if state["unread"]:
        say(f"{count(state['unread'], 'message')} for you: `handoff inbox`", fg="yellow")
    if state["repairs"]:
        say("The database's log was damaged and repaired: `handoff doctor`", fg="yellow")
    if state["team"]["joined"]:
        show_link(state["team"])
    if state["wakes_paused"]:
        say("Wakes are paused: `handoff wakes resume`", fg="yellow")
    for conflict in state["conflicts"]:
        say(review_wording.conflict(conflict), fg="yellow")
    say()
    for role in state["roles"]:
        _show_role(role, max(len(each["name"]) for each in state["roles"]))
    if not state["roles"]:
        say(f"No session yet. Start one: {known.naming_example(client.project)}")
    return None


def _show_role(role: reading_calls.RoleState, width: int) -> None:
    about = role["task"] or role["doing"]
    line = f"{role['name']:<{width}}  {role['state']:<7} {age(now() - role['state_at']):>3}"
    say(f"{line}  {one_line(about, 80)}".rstrip(), fg=_COLOURS.get(role["state"]))
    if role["doing"] not in ("", about) and role["state"] == "working":
        say(f"{'':<{width}}  now: {one_line(role['doing'], 100)}")
    if role["attention"] in task_wording.STUCK:
        say(f"{'':<{width}}  {task_wording.trouble(role)}", fg="red")
    elif role["state"] in ("waiting", "paused") and role["detail"]:
        say(f"{'':<{width}}  {one_line(role['detail'], 100)}")
    elif role["unseen"] and role["answer"]:
        say(f"{'':<{width}}  finished: {one_line(role['answer'], 100)}", fg="cyan")
    notes = [
        (role["worktree"] or "another machine" * bool(role["person"]))
        + (f" on {role['branch']}" if role["branch"] else "")
    ]
    notes.insert(0, "" if role["client"] == known.DEFAULT.stored_as else role["client"])
    notes.append(task_wording.progress(role))
    notes.append(f"last active {age(now() - role['last_at'])} ago")
    notes += [f"{role['queued']} queued"] if role["queued"] else []
    say(f"{'':<{width}}  {', '.join(filter(None, [*notes, role['not_woken']]))}", dim=True)


@click.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the hub and its database. Whatever needs them starts them again."""
    from handoff_tui.hub import control

    hub_pid, database_pid = control.stop(Project.find())
    if as_json:
        say_json({"hub_pid": hub_pid, "database_pid": database_pid, "roles": []})
    else:
        say("Stopped." if hub_pid or database_pid else "Nothing was running.")


@click.command()
@click.argument("role")
@click.argument("name")
@json_option
def rename(role: str, name: str, as_json: bool) -> None:
    """Give a role another name. Its history and mail stay with it."""
    report(hub().run(writing_calls.rename(role=role, name=name)), as_json)
