"""Commands that review a role's work and land it."""

import os

import click

from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import (
    confirm,
    json_option,
    report,
    say,
    say_json,
    warn,
    yes_option,
)
from handoff_tui.protocol import reviewing_calls
from handoff_tui.tasks import review_wording
from handoff_tui.text import one_line, printable

_COLOURS = {"+": "green", "-": "red"}
base_option = click.option(
    "--base", default="", help="The branch, if not the one that it was made from."
)


@click.command()
@click.argument("role")
@click.argument("paths", nargs=-1)
@base_option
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
@base_option
@click.option(
    "--squash/--no-squash",
    default=None,
    help='One commit whose body has the why. It is the default for a branch with "wip" commits.',
)
@click.option(
    "--message", "-m", help="The squash's message, instead of the one from `pr --commit`."
)
@click.option("--edit", "-e", is_flag=True, help="Edit the squash's message first.")
@click.option("--commit", "commits", is_flag=True, help="First commit what the role has left.")
@click.option("--no-check", is_flag=True, help="Do not run `git config handoff.check`.")
@yes_option
@json_option
def land(
    role: str,
    base: str,
    squash: bool | None,
    message: str | None,
    edit: bool,
    commits: bool,
    no_check: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Check a role's branch, merge it into its base, and tell the others. It never pushes.

    It either lands or leaves the base exactly as it was.
    """
    from handoff_tui.tasks import landing

    client = hub()
    if commits:
        warn(landing.commit_leftovers(client, role))
    prepared = landing.prepare(client, role, base)
    if squash is None:
        squash = edit or message is not None or prepared.plan.wants_squash
    if not squash:
        message = None
    elif prepared.plan.commits:
        message = landing.squash_message(client, prepared) if message is None else message
        message = click.edit(message, require_save=False) if edit else message
    if prepared.plan.commits and not yes:
        shown = f"{message.rstrip()}\n\n" if message else ""
        confirm(shown + landing.question(prepared, squash=squash), "Nothing was merged.")
    report(landing.land(client, prepared, message, check=not no_check), as_json)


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
