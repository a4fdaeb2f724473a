"""`handoff team`: one memory across machines."""

import re
import sys
from pathlib import Path
from urllib.parse import quote, unquote

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import (
    input_lines,
    json_option,
    say,
    say_json,
    warn,
    yes_option,
)
from handoff_tui.cli.progress import with_progress
from handoff_tui.errors import HandoffError
from handoff_tui.protocol import sharing_calls
from handoff_tui.text import count

_DECISIONS = (
    "decisions, conventions, needs, mail between people, who is live, and which files changed on "
    "which branch"
)
_SHARED = {
    "decisions": f"{_DECISIONS}. Prompts, answers, passages and patches stay here",
    "all": f"{_DECISIONS}; also your prompts, the sessions' closing words, passages and patches",
}


@click.group()
def team() -> None:
    """Share reasons, needs and mail with other machines, through a FalkorDB."""


@team.command()
@click.argument("url")
@click.option("--as", "person", required=True, metavar="NAME", help="What teammates call you.")
@click.option("--share", type=click.Choice(list(_SHARED)), default="decisions", show_default=True)
@click.option(
    "--team",
    "name",
    default="",
    metavar="NAME",
    help="The team's name, if not the repository's own.",
)
@yes_option
@json_option
def join(
    url: str, person: str, share: sharing_calls.Share, name: str, yes: bool, as_json: bool
) -> None:
    """Join the team at URL, such as rediss://ana@db.example.com, and merge both histories.

    It asks for the password if the server wants one, or reads a line from stdin.
    """
    client, url = hub(), _with_absolute_files(url.strip())
    found = client.run(sharing_calls.team_check(url=url, person=person, team=name))
    if found["needs_password"]:
        url = _with_password(url, found["address"])
        found = client.run(sharing_calls.team_check(url=url, person=person, team=name))
    if other := found["namesake"]:
        warn(
            f"The team {other} there has this repository's first commit but none of its remotes, "
            f"so this project gets {found['team']}. If they are one project, add --team {other}."
        )
    click.echo(
        f"Everyone with access to {found['address']} will see, as {found['person']}'s, past and "
        f"future {_SHARED[share]}.",
        err=as_json,
    )
    if not yes:
        if not sys.stdin.isatty():
            raise HandoffError("Nothing was shared. Add --yes to go ahead.")
        click.confirm("Join?", abort=True, err=True)
    request = sharing_calls.team_join(url=url, person=person, share=share, team=name)
    joined = with_progress(client, request)
    if as_json:
        return say_json(joined)
    say(f"Joined, and both histories are merged. Refs made here end in {joined['letter']}.")
    return _show_people(joined)


@team.command()
@json_option
def status(as_json: bool) -> None:
    """Show the link's state, what waits to be sent, and who is there."""
    state = hub().run(sharing_calls.team_status())
    if as_json:
        return say_json(state)
    if not state["joined"]:
        return say("This project is in no team. Join one: handoff team join URL --as NAME")
    say(f"{state['person']} in team {state['team']} at {state['address']}", bold=True)
    say(f"Sharing {state['share']}. Refs made here end in {state['letter'] or 'no letter yet'}.")
    show_link(state)
    if state["skipped"]:
        skipped = count(state["skipped"], "change")
        say(f"Skipped {skipped}, malformed or from a newer handoff. An upgrade reads them again.")
    return _show_people(state)


@team.command()
@json_option
def leave(as_json: bool) -> None:
    """Stop sharing. All that is here stays here, and what was shared stays with the team."""
    before = hub().run(sharing_calls.team_leave())
    if as_json:
        return say_json({"left": before["joined"], "unsent": before["waiting"]})
    if not before["joined"]:
        return say("This project is in no team.")
    unsent = f" {count(before['waiting'], 'change')} never sent." if before["waiting"] else ""
    return say(f"Left the team at {before['address']}. All records stay here.{unsent}")


def show_link(state: sharing_calls.TeamStatus) -> None:
    waiting = count(state["waiting"], "change") if state["waiting"] else "nothing"
    line = f"The team's link is {state['state']}, with {waiting} waiting. {state['problem']}"
    say(line.strip(), fg=None if state["state"] == "online" else "yellow")


def _show_people(state: sharing_calls.TeamStatus) -> None:
    width = max((len(person["name"]) for person in state["people"]), default=0)
    for person in state["people"]:
        machines = count(person["machines"], "machine") if person["machines"] > 1 else ""
        notes = ["online" if person["online"] else "away", machines, *person["roles"]]
        say(f"  {person['name']:<{width}}  {', '.join(filter(None, notes))}")


def _with_absolute_files(url: str) -> str:
    """The hub runs in another folder."""
    return re.sub(
        r"(?<=[?&])(ssl_(?:ca_certs|certfile|keyfile)=)([^&]+)",
        lambda found: found[1] + quote(str(Path(unquote(found[2])).expanduser().absolute())),
        url,
    )


def _with_password(url: str, address: str) -> str:
    if sys.stdin.isatty():
        password = click.prompt(f"Password for {address}", hide_input=True, err=True)
    elif not (password := next(input_lines(), "").strip("\r\n")):
        raise HandoffError(f"{address} wants a password. Give it on stdin, or run this by hand.")
    scheme, _, rest = url.partition("://")
    user, _, place = rest.rpartition("@") if "@" in rest.partition("/")[0] else ("", "", rest)
    return f"{scheme}://{user.rstrip(':')}:{quote(password, safe='')}@{place}"
