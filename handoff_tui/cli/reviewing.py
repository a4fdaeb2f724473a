"""Commands that review a role's work and land it."""

import os

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import confirm, json_option, say, say_json
from handoff_tui.protocol import reviewing_calls
from handoff_tui.tasks import review_wording
from handoff_tui.text import one_line, printable

_COLOURS = {"+": "green", "-": "red"}
_base = click.option("--base", default="", help="The branch, if not the one that it was made from.")


@click.command()
@click.argument("role")
@click.argument("paths", nargs=-1)
@_base
@click.option("--stat", is_flag=True, help="Only the files and their reasons.")
@json_option
def review(role: str, paths: tuple[str, ...], base: str, stat: bool, as_json: bool) -> None:
    """Show a role's changes against its base, each beside its request and reason.

    Uncommitted changes are included. A large file is summarised, unless PATHS names it.
    """
    client = hub()
    named = [client.project.relative(os.path.abspath(path)) for path in paths]
    found = client.run(reviewing_calls.review(role=role, base=base, paths=named))
    if as_json:
        return say_json(found)
    say(review_wording.headline(found), bold=True)
    for warning in review_wording.warnings(found):
        say(warning, fg="yellow")
    told: set[int] = set()
    for file in found["files"]:
        say(f"\n{one_line(file['path'], 400)}  {review_wording.about(file)}", bold=True)
        for place in file["reasons"]:
            _reason(found["reasons"][place], again=place in told)
            told.add(place)
        if file["summarised"]:
            say(f"  {review_wording.summary(found, file)}", dim=True)
        for hunk in () if stat else file["hunks"]:
            requests = (found["reasons"][place]["request"] for place in hunk["reasons"])
            refs = " ".join(request["ref"] for request in requests if request)
            heading = f"@@ -{hunk['old_start']} +{hunk['new_start']} @@ {hunk['heading']}".strip()
            say(f"{heading}  for {refs}" if refs else heading, fg="cyan")
            lines = (click.style(printable(x), fg=_COLOURS.get(x[0])) for x in hunk["lines"])
            click.echo("\n".join(lines))
    return None


@click.command()
@click.argument("role")
@_base
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
def land(role: str, base: str, yes: bool, as_json: bool) -> None:
    """Merge a role's branch into its base, and tell the others. It never pushes.

    On uncommitted work or a conflict it names the files and changes nothing.
    """
    from handoff_tui.tasks import landing

    client = hub()
    work, plan = landing.prepare(client, role, base)
    if plan.commits and not yes:
        confirm(landing.question(work, plan), "Nothing was merged.")
    landed = landing.land(client, work, plan)
    say_json(landed) if as_json else say(landed["note"])


def _reason(reason: reviewing_calls.Reason, *, again: bool) -> None:
    if request := reason["request"]:
        asked = one_line(review_wording.asked(reason), 100 if again else 400)
        say(f"  Request {request['ref']}: {asked}")
    for decision in reason["decisions"]:
        closed = f" [{decision['closed_how']}]" if decision["closed_how"] else ""
        because = f" Reason: {one_line(decision['reason'], 400)}" * bool(decision["reason"])
        say(f"  Decision {decision['ref']}{closed}: {one_line(decision['text'], 400)}{because}")
    if not reason["decisions"] and not again and (said := review_wording.said(reason)):
        say(f"  It said: {one_line(said, 400)}")
