"""Commands that ask the history: search, why, pr and timeline."""

import os

import click

from handoff_tui import moments
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import (
    TEXT_ARGUMENTS,
    free_text,
    input_lines,
    json_option,
    limit_option,
    say,
    say_json,
)
from handoff_tui.cli.titles import titled
from handoff_tui.history import answers
from handoff_tui.protocol import searching_calls
from handoff_tui.records import REF_LETTERS, Kind

_TIME = "Such as 2026-03-14, '2026-03-14 15:30', yesterday or 3d."


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("query", nargs=-1, required=True)
@limit_option(default=10, most=1000, help="How many.")
@click.option("--role", default="", help="Only what this role did or was asked.")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(list(REF_LETTERS), case_sensitive=False),
    multiple=True,
    help="Only this kind.",
)
@click.option("--file", default="", help="Only what concerns this file or folder.")
@click.option("--since", default="", help=_TIME)
@click.option("--until", default="", help=_TIME)
@json_option
def search(
    query: tuple[str, ...],
    limit: int,
    role: str,
    kinds: tuple[Kind, ...],
    file: str,
    since: str,
    until: str,
    as_json: bool,
) -> None:
    """Search all records by meaning and by words. `-` reads one query per line."""
    first, last = moments.parse(since), moments.parse(until, end_of_day=True)
    file = os.path.abspath(file) if os.path.exists(file) else file
    client, said = hub(), ""
    for text in map(str.strip, input_lines()) if query == ("-",) else [free_text(query)]:
        found = client.run(
            searching_calls.search(
                query=text, limit=limit, role=role, kinds=kinds, file=file, since=first, until=last
            )
        )
        if found["note"] and not said:
            click.echo(said := found["note"], err=True)
        if as_json or query == ("-",):
            say_json(found["hits"])
        else:
            _show(answers.search(found))


@click.command()
@click.argument("path", metavar="WHAT")
@limit_option("-n", default=20, most=1000, help="How many edits.")
@json_option
def why(path: str, limit: int, as_json: bool) -> None:
    """Show who wrote some code or made a commit, and why.

    WHAT is PATH, PATH:LINE, PATH:A-B, PATH:NAME (a function or class), a folder, a commit or A..B.
    """
    client = hub()
    found = client.run(searching_calls.why(path=path, cwd=os.getcwd(), limit=limit))
    return say_json(found) if as_json else _show(titled(client, answers.why(found)))


@click.command()
@click.argument("base", default="")
@click.option("--role", default="", help="Describe this role's branch, not this checkout's.")
@click.option("--commit", "as_commit", is_flag=True, help="Print it as a commit message.")
@json_option
def pr(base: str, role: str, as_commit: bool, as_json: bool) -> None:
    """Print a title and at most 300 words for a pull request into BASE, or the branch's base.

    It is Markdown: handoff pr | gh pr create --title TITLE --body-file -
    """
    found = hub().run(searching_calls.pull_request(base=base, role=role))
    text = found["commit"] if as_commit else found["markdown"]
    return say_json(found) if as_json else say(text.rstrip())


@click.command()
@click.argument("topic", nargs=-1, required=True)
@click.option("--at", default="", help=f"Only what stood at that time. {_TIME}")
@json_option
def timeline(topic: tuple[str, ...], at: str, as_json: bool) -> None:
    """Show what was decided on a topic, what replaced it and why."""
    moment = moments.parse(at, end_of_day=True)
    found = hub().run(searching_calls.timeline(topic=free_text(topic), at=moment))
    return say_json(found) if as_json else _show(answers.timeline(found, moment))


def _show(lines: list[str]) -> None:
    for line in lines:
        say(line, bold=not line.startswith(" "))
