"""Commands for decisions and conventions."""

import os

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.closing import close_each
from handoff_tui.cli.common import TEXT_ARGUMENTS, free_text, json_option, report, say, say_json
from handoff_tui.protocol import reading_calls, writing_calls

replaces_option = click.option(
    "--replaces", default="", metavar="REF", help="The one it overturns."
)


@click.command()
@click.argument("text", nargs=-1)
@click.option("--reason", default="", help="Why. Needed unless --from is given.")
@click.option("--topic", default="", help="One to three words.")
@click.option("--file", "files", multiple=True, help="A file that it affects; repeatable.")
@click.option("--when", multiple=True, help="A request at which it will be needed; repeatable.")
@replaces_option
@json_option
@click.option(
    "--from",
    "passage",
    default="",
    metavar="REF",
    help="A passage, such as p12: the decision, or with TEXT its reason.",
)
def decide(
    text: tuple[str, ...],
    reason: str,
    topic: str,
    files: tuple[str, ...],
    when: tuple[str, ...],
    replaces: str,
    as_json: bool,
    passage: str,
) -> None:
    """Record a decision with its reason."""
    if not passage and not (text and reason):
        missing = "option '--reason'" if text else "argument 'TEXT...'"
        raise click.UsageError(f"Missing {missing}. Give it, or name a passage with --from.")
    request = writing_calls.decide(
        text=free_text(text),
        reason=reason,
        topic=topic,
        files=[os.path.abspath(file) for file in files],
        replaces=replaces,
        passage=passage,
        when=when,
    )
    report(hub().run(request), as_json)


@click.command(context_settings=TEXT_ARGUMENTS)
@click.argument("ref")
@click.argument("why", nargs=-1, required=True)
@json_option
def retract(ref: str, why: tuple[str, ...], as_json: bool) -> None:
    """Withdraw a decision, convention or passage. Several refs may come before WHY."""
    close_each(
        (ref, *why),
        ("decision", "passage"),
        lambda ref, why: writing_calls.retract(ref=ref, why=why),
        as_json,
    )


@click.group(invoke_without_command=True)
@click.option("--role", default="", help="Only those that bind this role.")
@json_option
@click.pass_context
def conventions(context: click.Context, role: str, as_json: bool) -> None:
    """List the standing rules, or add one."""
    if context.invoked_subcommand:
        return
    standing = hub().run(reading_calls.conventions(role=role))
    if as_json:
        say_json(standing)
    elif not standing:
        say('No conventions yet. Add one: handoff conventions add "Run the tests before a commit"')
    for record in [] if as_json else standing:
        reason = f" ({record['reason']})" if record["reason"] else ""
        say(f"{record['ref']:<5} {record['to'] or 'everyone'}: {record['text']}{reason}")


@conventions.command()
@click.argument("rule", nargs=-1, required=True)
@click.option("--role", default="", help="For this role alone.")
@click.option("--reason", default="", help="Why.")
@replaces_option
@json_option
def add(rule: tuple[str, ...], role: str, reason: str, replaces: str, as_json: bool) -> None:
    """Set a rule that sessions are given at their start."""
    request = writing_calls.decide(
        text=free_text(rule), reason=reason, convention=True, role=role, replaces=replaces
    )
    report(hub().run(request), as_json)


conventions.add_command(retract)
