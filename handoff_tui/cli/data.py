"""Commands for the person's data: `export`, `forget` and `size`."""

import select
import sys

import click

from handoff_tui import moments
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import (
    free_text,
    input_lines,
    json_option,
    say,
    say_json,
    warn,
    yes_option,
)
from handoff_tui.cli.listing import summary
from handoff_tui.errors import HandoffError
from handoff_tui.events import STORED_TEXT_LIMIT
from handoff_tui.protocol import archiving_calls
from handoff_tui.records import record_from
from handoff_tui.text import count, one_line


@click.command()
def export() -> None:
    """Write the whole graph to stdout as JSON Lines. `handoff import FILE` restores it."""
    client, written = hub(), 0
    say_json(client.run(archiving_calls.export_header()))
    for part in ("nodes", "records", "edges"):
        start: int | None = 0
        while start is not None:
            page = client.run(archiving_calls.export_page(part=part, start=start))
            for line in page["lines"]:
                say_json(line)
            written, start = written + len(page["lines"]), page["next"]
    say_json({"end": written})


@click.command()
@click.option("--text", help="Records that contain this, in any letter case; `-` reads stdin.")
@click.option("--role", help="Records by this role.")
@click.option("--before", metavar="TIME", help="Records older than this: 2026-03-14, 90d.")
@click.option("--all", "everything", is_flag=True, help="Every record of this project.")
@yes_option
@json_option
def forget(
    text: str | None,
    role: str | None,
    before: str | None,
    everything: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Remove records for good, with all that was made from them. Conditions add up."""
    text = _text_on_stdin() if text == "-" else text
    given = [value for value in (text, role, before) if value is not None]
    # An unset shell variable must not select everything.
    if bool(given) == everything or not all(value.strip() for value in given):
        raise HandoffError(
            "Say what to forget: --text, --role or --before with a value, or --all alone."
        )
    text, role, until = text or "", role or "", moments.parse(before or "")
    if len(text) > STORED_TEXT_LIMIT:
        raise HandoffError(
            f"No record holds over {STORED_TEXT_LIMIT:,} characters. Give a telling part of that."
        )
    client = hub()
    plan = client.run(archiving_calls.plan_forgetting(text=text, role=role, before=until))
    if not as_json:
        _show(plan, hide=bool(text))
    losers = [f"{count(n, 'record')} of {name}'s" for name, n in plan["teammates"].items()]
    if losers:
        warn(
            f"That includes {', '.join(losers)}. They lose them too, and are told that you did it."
        )
    if any(plan["counts"].values()) and not yes:
        if not sys.stdin.isatty():
            raise HandoffError("Nothing was removed. Add --yes to go ahead.")
        whose = f", also for {', '.join(plan['teammates'])}" if losers else ""
        click.confirm(f"Remove them for good{whose}?", abort=True, err=True)
    elif not yes:
        return say_json({"removed": 0, "counts": plan["counts"], "caveat": ""}) if as_json else None
    result = client.run(
        archiving_calls.forget(through=plan["through"], text=text, role=role, before=until)
    )
    if as_json:
        return say_json({**result, "counts": plan["counts"], "teammates": plan["teammates"]})
    say(
        f"Removed {count(result['removed'], 'record')}. The clients' own transcripts are untouched."
    )
    return say(result["caveat"], fg="yellow") if result["caveat"] else None


def _text_on_stdin() -> str:
    """All of a pipe or file; from a terminal, one line and those that were pasted with it."""
    if not sys.stdin.isatty():
        return free_text(["-"]).strip("\r\n")
    click.echo("Type or paste the text, then press Enter.", err=True)
    text = ""
    for line in input_lines():
        text += line
        if not select.select([sys.stdin], [], [], 0.1)[0]:
            break
    return text.strip("\r\n")


def _show(plan: archiving_calls.Plan, *, hide: bool) -> None:
    counted = [count(number, kind) for kind, number in plan["counts"].items() if number]
    if not counted:
        say("No record matches.")
        return
    say(f"This removes {', '.join(counted)}, and what quotes them. The latest:")
    for record in map(record_from, plan["sample"]):
        # The text to forget is often a secret, and this output may be kept.
        about = record.kind if hide else one_line(summary(record), 100)
        say(f"  {record.ref:<6} {record.role}: {about}")


@click.command()
@json_option
def size(as_json: bool) -> None:
    """Report how much is stored."""
    report = hub().run(archiving_calls.size())
    if as_json:
        return say_json(report)
    elsewhere = "; the graph is on an external server" if report["external"] else ""
    say(f"{report['bytes'] / 1e6:,.1f} MB in {report['folder']}{elsewhere}")
    for label, number in report["counts"].items():
        say(f"{number:>12,}  {label}")
    if days := report["retention_days"]:
        return say(f"Records older than {days:g} days are removed, unless they stand or wait.")
    return say("Everything is kept. To bound it, set `retention_days` or run `handoff forget`.")
