"""The `cypher` command."""

import click

from handoff_tui.ask import tables
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import TEXT_ARGUMENTS, free_text, json_option, say, say_json
from handoff_tui.protocol import asking_calls
from handoff_tui.text import count


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("query", nargs=-1)
@click.option("--plan", is_flag=True, help="Show how it would run, without running it.")
@click.option("--guide", is_flag=True, help="Show the schema, examples and FalkorDB's traps.")
@json_option
def cypher(query: tuple[str, ...], plan: bool, guide: bool, as_json: bool) -> None:
    """Run a read-only Cypher query on the graph. `-` reads it from stdin."""
    if guide:
        return (say_json if as_json else say)(hub().run(asking_calls.graph_guide()))
    if plan:
        steps = hub().run(asking_calls.plan(query=free_text(query)))
        return say_json(steps) if as_json else say("\n".join(steps))
    result = hub().run(asking_calls.cypher(query=free_text(query)))
    columns, rows = result["columns"], result["rows"]
    if as_json:
        say_json([dict(zip(columns, row, strict=True)) for row in rows])
    else:
        show_rows(columns, rows)
        say(f"{count(len(rows), 'row')}, {result['ms']:g} ms", dim=True)
    if result["cut"]:
        limit = count(len(rows), "row")
        click.echo(f"Cut at the limit of {limit}. Narrow the query, or page with SKIP.", err=True)
    return None


def show_rows(columns: list[str], rows: list[list[object]]) -> None:
    if rows:
        heading, *lines = tables.table(columns, rows)
        say(heading, bold=True)
        say("\n".join(lines))
