"""Commands that start, end, list and resume sessions."""

import os
import shutil
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import clock, confirm, has_terminal, json_option, say, say_json
from handoff_tui.clients import known
from handoff_tui.errors import HandoffError
from handoff_tui.project import Project
from handoff_tui.protocol import reviewing_calls
from handoff_tui.shortening import listed_paths, own_role
from handoff_tui.text import count, one_line

if TYPE_CHECKING:
    from handoff_tui.tasks.crew import Started

detach_option = click.option(
    "--detach", "-d", is_flag=True, help="Start the panes, and do not go there."
)


class PassingOn(click.Command):
    """What follows `--` is the client's. Click would mix it with the command's own arguments."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.meta["passed_on"] = args[cut + 1 :]
        return super().parse_args(ctx, args[:cut])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- CLIENT-ARGS]"]


@click.command(cls=PassingOn)
@click.argument("roles", metavar="[ROLE[:CLIENT]]...", nargs=-1)
@click.option("--worktrees", "-w", is_flag=True, help="Give each role its own git worktree.")
@detach_option
def up(roles: tuple[str, ...], worktrees: bool, detach: bool) -> None:
    """Open a session for each role in a tmux window, and the screen in another.

    It adds to a running team. With no roles it brings back the last team, with its conversations,
    worktrees and arguments.
    """
    from handoff_tui.panes import server, tmux
    from handoff_tui.tasks import crew

    server.check()
    client, conversations, arguments = hub(), None, passed_on()
    if not (seats := crew.seats_for(client, roles, own_worktrees=worktrees, arguments=arguments)):
        seats, conversations = crew.last_team(client)
        seats = [replace(seat, arguments=arguments or seat.arguments) for seat in seats]
    if not seats and not tmux.is_up(client.project):
        raise HandoffError(
            "There is nobody to bring back. Name the roles to start, such as "
            '`handoff up frontend backend`, or start a task with `handoff new "TASK"`.'
        )
    set_up(client.project, [seat.client for seat in seats])
    _report(crew.start(client, seats, conversations, joins=conversations is not None))
    go_there(client.project, detach)


@click.command()
@click.argument("roles", metavar="[ROLE]...", nargs=-1)
@click.option("--yes", "-y", is_flag=True, help="Do not ask about those that are working.")
def down(roles: tuple[str, ...], yes: bool) -> None:
    """End the sessions that `up` started, or the named ones. No worktree is removed."""
    from handoff_tui.panes import tmux
    from handoff_tui.tasks import ending

    client = hub()
    names = [name.strip().lower() for each in roles for name in each.split(",") if name]
    team = ending.running(client)
    leaving = ending.chosen(client, team, names)
    if (busy := [each.role for each in leaving if each.is_busy]) and not yes:
        confirm(f"Still working: {', '.join(busy)}. End all the same?", "Nothing was ended.")
    stubborn = ending.end(client, team, leaving)
    ended = [each.role for each in leaving if each.role not in stubborn]
    others = [each.role for each in team if each not in leaving]
    way_back = "`handoff resume` reopens a session" if names and others else "`handoff up` resumes"
    say(f"Ended {', '.join(ended)}. {way_back}." if ended else "Nothing was ended.")
    if not names:
        if others:
            say(
                f"Not started by `up`, so left running: {', '.join(others)}. Name them to end them."
            )
        tmux.down(client.project)
    if stubborn:
        raise HandoffError(f"{', '.join(stubborn)} would not end. Quit it in its own terminal.")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--limit", "-n", type=click.IntRange(0), default=0, help="How many.")
@json_option
def sessions(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List live and past sessions by title. WORDS may be in a title, a prompt or an answer."""
    found = hub().run(reviewing_calls.sessions(words=" ".join(words), limit=limit))
    if as_json:
        return say_json(found)
    # Some clients' ids start with the time, so those of one minute begin alike.
    short = next((n for n in range(8, 37) if len({s["id"][:n] for s in found}) == len(found)), None)
    for each in found:
        who = f"{each['role']}: " if own_role(each["role"], each["title"]) else ""
        about = ", ".join(filter(None, [each["branch"], count(each["requests"], "request")]))
        head = f"{each['id'][:short]}  {clock(each['started_at']):>16}  {each['state']:<7}"
        say(f"{head}  {who}{one_line(each['title'], 70)} ({about})", bold=each["state"] != "ended")
    nothing = "Nothing matches." if words else "None yet. `handoff import` brings in past ones."
    return None if found else say(nothing)


@click.command()
@click.argument("session", metavar="ID")
@json_option
def replay(session: str, as_json: bool) -> None:
    """Read a session again: each request, what it changed and decided, and the answer."""
    found = hub().run(reviewing_calls.replay(id=session))
    if as_json:
        return say_json(found)
    say(found["session"]["title"], bold=True)
    if found["left_out"]:
        say(f"{count(found['left_out'], 'earlier request')} not shown.", dim=True)
    for turn in found["turns"]:
        request = turn["request"]
        say(f"\n{clock(request['at'])}  {request['ref']}", dim=True)
        for text in (request["text"], *turn["also"]):
            say(f"› {text}", bold=True)
        for decision in turn["decisions"]:
            say(f"◆ {decision['ref']} {decision['text']} Reason: {decision['reason']}", fg="green")
        if turn["paths"]:
            say(f"✎ {listed_paths(turn['paths'])}", dim=True)
        say(request["outcome"])
    return None


@click.command(cls=PassingOn)
@click.argument("session", metavar="ID")
@click.option("--as", "name", default="", help="The role to give it, instead of its own.")
@detach_option
def resume(session: str, name: str, detach: bool) -> None:
    """Reopen a session's conversation in tmux, or here if there is no tmux.

    The start of an ID from `handoff sessions` is enough.
    """
    from handoff_tui.panes import server
    from handoff_tui.tasks import crew

    client = hub()
    found = client.run(reviewing_calls.find_session(id=session))
    has_tmux = shutil.which("tmux")
    if not has_tmux and not has_terminal():
        server.check()
    seat = crew.seat_to_resume(client, found, name)
    seat = replace(seat, arguments=passed_on() or seat.arguments)
    set_up(client.project, [seat.client])
    if not has_tmux:
        os.chdir(crew.folder_of(client, seat))
        command = crew.launch_of(seat, found["id"]).command
        os.execvpe(command[0], command, os.environ | {"HANDOFF_ROLE": seat.role})
    _report(crew.start(client, [seat], {seat.role: found["id"]}, joins=True))
    go_there(client.project, detach, seat.role)


def passed_on() -> list[str]:
    return list(click.get_current_context().meta.get("passed_on", ()))


def set_up(project: Project, clients: list[str]) -> None:
    """Only the default client. Another's home settings change, which `init` lists first."""
    from handoff_tui.tasks import crew

    for client in dict.fromkeys(map(known.named, clients)):
        if client is known.DEFAULT and not client.is_installed(project):
            from handoff_tui.cli import setup

            setup.set_up(project)
        crew.check_set_up(project, client)


def _report(started: "Started") -> None:
    for words, roles in (
        ("Already running", started.running),
        ("Resumed", started.resumed),
        ("Started", started.fresh),
    ):
        if roles:
            say(f"{words}: {', '.join(roles)}.")
    for note in started.notes:
        say(note, fg="yellow")
    if started.forgets_arguments:
        say("The arguments seem to hold a secret, so they are not kept for the next `up`.")


def go_there(project: Project, detach: bool, *role: str) -> None:
    from handoff_tui.panes import server, tmux

    place = tmux.place_of(project, *role)
    if detach or not (has_terminal() or server.own_socket()):
        say("The panes are open in tmux. Run `handoff up` in a terminal to go there.")
    elif not tmux.select(place):
        tmux.attach(place)
