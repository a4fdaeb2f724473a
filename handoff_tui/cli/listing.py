"""Commands that list and show records."""

from collections.abc import Iterator

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import clock, json_option, limit_option, say, say_json
from handoff_tui.cli.titles import titled
from handoff_tui.prose.pastes import gist
from handoff_tui.protocol import reading_calls
from handoff_tui.records import LOGGED, Branched, Kind, Mail, Record, Statement, record_from
from handoff_tui.text import one_line

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@limit_option("-n", default=50, most=100_000, help="How many.")
@click.option("--role", default="", help="Only records by or for this role.")
@click.option("--kind", type=click.Choice(LOGGED), help="Only this kind.")
@json_option
def log(limit: int, role: str, kind: Kind | None, as_json: bool) -> None:
    """List the latest records, oldest first."""
    client = hub()
    found = client.run(reading_calls.log(limit=limit, role=role, kind=kind))
    if as_json:
        return say_json(found)
    records = [record_from(each) for each in found]
    names = titled(client, [record.role for record in records])
    width = max(map(len, names), default=0)
    for record, name in zip(records, names, strict=True):
        say(f"{clock(record.at)}  {record.ref:<5} {name:<{width}}  {summary(record)}")
    return None if records else say("Nothing matches." if role or kind else _nothing_yet())


def _nothing_yet() -> str:
    from handoff_tui.clients import known

    return f"Nothing is recorded yet. Start a session: {known.naming_example(hub().project)}"


@click.command()
@click.argument("ref")
@json_option
def show(ref: str, as_json: bool) -> None:
    """Show a record or a commit's message whole, with the request and reason behind it."""
    found = hub().run(reading_calls.show(ref=ref))
    if as_json:
        return say_json(found)
    record = record_from(found["record"])
    say(
        f"{record.ref}  {record.noun} by {record.role}, {clock(record.at)}",
        bold=True,
    )
    say(record.text)
    for label, value in _details(record):
        if value:
            say(f"{label}: {value}")
    reasons = [*found["decisions"], found["passage"]]
    for behind in map(record_from, filter(None, [found["request"], *reasons])):
        say(f"Behind it: {behind.ref} {summary(behind)}")
        if behind.kind == "request" and found["proposal"]:
            say(f"  It accepted: {found['proposal']}")
        if (
            behind.kind == "request"
            and record.kind == "edit"
            and behind.outcome
            and not any(reasons)
        ):
            say(f"  Closing words: {one_line(behind.outcome, 400)}")
    for line in record.patch.splitlines() if record.kind == "edit" else ():
        say(line, fg=_DIFF_COLOURS.get(line[:1]))
    return None


def _details(record: Record) -> Iterator[tuple[str, str]]:
    yield "For", record.to
    if record.kind == "request":
        yield "Outcome", record.outcome
    if record.kind == "decision":
        yield "Quote" if record.quote else "Reason", record.reason
        yield "When", "; ".join(record.when)
    if isinstance(record, Statement):
        yield "Not told", record.muted
        yield "Files", ", ".join(record.files)
    if isinstance(record, Branched):
        yield "Branch", record.whereabouts if record.dropped_at else record.branch
    if isinstance(record, Mail):
        yield "Status", record.status
        yield "Resolution", record.detail
    elif ending := record.ending:
        yield f"{ending.how.title()} by {ending.by}", ending.why


def summary(record: Record) -> str:
    text = one_line(gist(record.text) if record.kind == "request" else record.text, 200)
    place = f" [{record.whereabouts}]" if record.whereabouts else ""
    match record.kind:
        case "request":
            return f"request: {text or '(prompt not seen)'}"
        case "edit":
            return f"{record.op}{place}: {text}{' (inferred)' if record.inferred else ''}"
        case "decision":
            closed = f" [{record.closed_how}]" if record.closed else place
            reason = f" Reason: {one_line(record.reason, 200)}" if record.reason else ""
            return f"{record.noun}{closed}: {text}{reason}"
        case "passage":
            return f"passage: {one_line(record.text, 1_000)}"
    return f"{record.kind} for {record.to or 'a subagent'} [{record.status}]: {text}"
