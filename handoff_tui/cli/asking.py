"""The `ask` command."""

import sys

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import TEXT_ARGUMENTS, free_text, json_option, say, say_json
from handoff_tui.cli.querying import show_rows
from handoff_tui.clients import known
from handoff_tui.protocol import asking_calls
from handoff_tui.text import count


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("question", nargs=-1)
@click.option("--role", default="", help="Ask this role: its live session, or else a stand-in.")
@click.option("--saved", is_flag=True, help="List the questions that need no model.")
@json_option
def ask(question: tuple[str, ...], role: str, saved: bool, as_json: bool) -> None:
    """Answer a plain question from the graph, showing the Cypher and the rows."""
    if saved:
        questions = hub().run(asking_calls.saved_questions())
        return say_json(questions) if as_json else say("\n".join(questions))
    found = hub().run(
        asking_calls.ask(question=free_text(question), role=role, environment=known.environment()),
        _show_step,
    )
    if as_json:
        if found["note"]:
            click.echo(found["note"], err=True)
        return say_json(found)
    say(found["answer"])
    if found["cypher"]:
        say(f"\n{found['cypher']}\n", fg="cyan")
        show_rows(found["columns"], [[*row.values()] for row in found["rows"]])
        cut = ", cut at the limit" if found["cut"] else ""
        say(f"{count(len(found['rows']), 'row')}{cut}, {found['ms']:g} ms", dim=True)
    return None


def _show_step(progress: dict[str, str]) -> None:
    if sys.stderr.isatty():
        click.secho(f"{progress['step']}…", dim=True, err=True)
