"""The `knowledge` and `insights` commands."""

import click

from handoff_tui import model
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import json_option, say, say_json
from handoff_tui.memory import insights_wording, knowledge_wording


@click.command()
@click.argument("name", nargs=-1)
@click.option("--type", "kind", default="", help="Only entities of this type.")
@click.option("--limit", type=click.IntRange(1, 1000), default=40, show_default=True)
@click.option("--merge", nargs=2, metavar="NAME OTHER", help="Make OTHER a name of NAME.")
@click.option("--split", metavar="NAME", help="Undo a merge: give NAME an entity of its own.")
@click.option("--extract", is_flag=True, help="Have the model find facts now. It spends quota.")
@json_option
def knowledge(
    name: tuple[str, ...],
    kind: str,
    limit: int,
    merge: tuple[str, str] | None,
    split: str | None,
    extract: bool,
    as_json: bool,
) -> None:
    """List the entities and facts, or show one entity with its history and records."""
    if sum(map(bool, (name or kind, merge, split is not None, extract))) > 1:
        raise click.UsageError("Give one of NAME or --type, --merge, --split and --extract.")
    if merge:
        found = hub().call("merge_entities", name=merge[0], other=merge[1])
    elif split is not None:
        found = hub().call("split_entity", name=split)
    elif extract:
        found = hub().call("extract_knowledge", environment=model.environment())
    else:
        found = hub().call("knowledge", name=" ".join(name), type=kind, limit=limit)
    if as_json:
        return say_json(found)
    say(found.get("note") or "\n".join(knowledge_wording.lines(found)))
    if "budget" in found and not name:
        say(knowledge_wording.budget(found["budget"]), dim=True)
    return None


@click.command()
@click.argument("things", nargs=-1, metavar="[ONE OTHER]")
@json_option
def insights(things: tuple[str, ...], as_json: bool) -> None:
    """Show what the graph's shape says, or how two roles, files, refs or entities connect."""
    if len(things) not in (0, 2):
        raise click.UsageError("Name two things or none. Put a name with spaces in quotes.")
    found = hub().call("insights", between=things)
    if as_json:
        return say_json(found)
    for line in insights_wording.lines(found):
        say(line, dim=line.startswith(" "))
    return None
