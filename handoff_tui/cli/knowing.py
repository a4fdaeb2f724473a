"""The `knowledge` and `insights` commands."""

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import json_option, limit_option, report, say, say_json
from handoff_tui.clients import known
from handoff_tui.knowledge import entity_wording, insights_wording
from handoff_tui.protocol import knowing_calls
from handoff_tui.protocol.calls import Call
from handoff_tui.protocol.writing_calls import Noted


@click.command()
@click.argument("name", nargs=-1)
@click.option("--type", "kind", default="", help="Only entities of this type.")
@limit_option(default=40, most=1000)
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
    request: Call[Noted] | None = None
    if merge:
        request = knowing_calls.merge_entities(name=merge[0], other=merge[1])
    elif split is not None:
        request = knowing_calls.split_entity(name=split)
    if request:
        return report(hub().run(request), as_json)
    if extract:
        extracted = hub().run(knowing_calls.extract_knowledge(environment=known.environment()))
        report(extracted, as_json)
        budget = extracted["budget"]
    else:
        found = hub().run(knowing_calls.knowledge(name=" ".join(name), type=kind, limit=limit))
        say_json(found) if as_json else say("\n".join(entity_wording.lines(found)))
        budget = found["budget"]
    return None if as_json or name else say(entity_wording.budget(budget), dim=True)


@click.command()
@click.argument("things", nargs=-1, metavar="[ONE OTHER]")
@json_option
def insights(things: tuple[str, ...], as_json: bool) -> None:
    """Show patterns in the records, or how two roles, files, refs or entities connect."""
    if len(things) not in (0, 2):
        raise click.UsageError("Name two things or none. Put a name with spaces in quotes.")
    found = hub().run(knowing_calls.insights(between=things))
    if as_json:
        return say_json(found)
    for line in insights_wording.lines(found):
        say(line, dim=line.startswith(" "))
    return None
