"""Commands for a task's life, from its first sentence to a clean repository."""

import os
from typing import TYPE_CHECKING

import click

from handoff_tui import moments
from handoff_tui.cli import running
from handoff_tui.cli.caller import hub
from handoff_tui.cli.common import (
    TEXT_ARGUMENTS,
    confirm,
    free_text,
    json_option,
    report,
    say,
    say_json,
    warn,
    yes_option,
)
from handoff_tui.cli.reviewing import base_option
from handoff_tui.errors import HandoffError
from handoff_tui.events import BUSY
from handoff_tui.protocol import reviewing_calls, task_calls
from handoff_tui.text import printable

if TYPE_CHECKING:
    from handoff_tui.panes.choices import Dialog


@click.command(cls=running.PassingOn, context_settings=TEXT_ARGUMENTS)
@click.argument("task", nargs=-1)
@click.option("--as", "role", default="", help="The role's name, instead of one from the task.")
@click.option("--client", default="", help="Such as claude or codex.")
@click.option("--base", default="", help="The branch to start from and land in, if not this one.")
@running.detach_option
@json_option
def new(
    task: tuple[str, ...], role: str, client: str, base: str, detach: bool, as_json: bool
) -> None:
    """Start a task in a session, worktree and branch of its own.

    The worktree gets the ignored files that .worktreeinclude names, and the command in
    `git config handoff.setup` runs there first. A TASK of `-` is read from a pipe.
    """
    from handoff_tui.tasks import crew, starting

    if len(task) > 1 and (unknown := [word for word in task if word.startswith("--")]):
        raise HandoffError(
            f"There is no option {unknown[0][:40]}. Put the task in quotes, "
            "and the client's options after `--`."
        )
    arguments = running.passed_on()
    if not task and len(arguments) == 1:  # the usual way to pass text that starts with a dash
        task, arguments = (arguments[0],), []
    is_dash = task == ("-",)
    text = "-" if is_dash and os.isatty(0) else free_text(task) or "-" * is_dash
    caller = hub()
    running.set_up(caller.project, [crew.client_named(client, caller.project).name])
    begun = starting.new(
        caller,
        text,
        role=role,
        client=client,
        base=base,
        arguments=arguments,
        with_screen=True,
        say=warn,
    )
    if as_json:
        return say_json(begun)
    say(begun["note"])
    return running.go_there(caller.project, detach, begun["role"])


@click.command()
@click.argument("role")
@base_option
@click.option("--output", is_flag=True, help="Only show the output of its last check or set-up.")
@click.option("--cancel", is_flag=True, help="End its running check or set-up.")
@json_option
def check(role: str, base: str, output: bool, cancel: bool, as_json: bool) -> None:
    """Run `git config handoff.check` on what merging a role's work would give.

    Uncommitted work is included. `status` shows the result until the role's next edit.
    """
    from handoff_tui.tasks import checks

    if cancel:
        return report({"note": checks.cancel(hub(), role)}, as_json)
    if output:
        printed = checks.output(hub(), role)
        return say_json({"output": printed}) if as_json else say(printed or "Nothing has run.")
    checked = checks.check(hub(), role, base)
    if as_json:
        say_json(checked)
    else:
        say(checked["output"])
        say(checked["note"], fg="green" if checked["state"] == "passed" else "red")
    raise SystemExit(int(checked["state"] != "passed"))


@click.command("send-back")
@click.argument("role")
@json_option
def send_back(role: str, as_json: bool) -> None:
    """Have a role's session fix its conflict or its failing check."""
    report(hub().run(task_calls.send_back(role=role)), as_json)


@click.command()
@click.argument("role")
@click.option("--discard", is_flag=True, help="Even if work has not landed; a git ref keeps it.")
@yes_option
@json_option
def finish(role: str, discard: bool, yes: bool, as_json: bool) -> None:
    """End a role's session, and remove the role with its worktree and branch. The why stays."""
    from handoff_tui.tasks import finishing

    caller = hub()
    prepared = finishing.prepare(caller, role, discard=discard)
    if not yes and prepared.needs_consent:
        confirm(prepared.question, "Nothing was removed.")
    report(finishing.finish(caller, role, discard=discard), as_json)


@click.command(cls=running.PassingOn)
@click.argument("role")
@click.argument("client")
@running.detach_option
@yes_option
@json_option
def switch(role: str, client: str, detach: bool, yes: bool, as_json: bool) -> None:
    """Move a role and its task to another client, or to a fresh context of the same one.

    The old session ends only once the new one has started.
    """
    from handoff_tui.tasks import crew, dialogs, switching

    def asks(dialog: "Dialog") -> None:
        warn("\n".join(["Before it starts, the new session asks:", *dialog.lines]))
        if not os.isatty(0):
            return warn("Answer that in its tmux window.")
        choices = ", ".join(f"{key} {label}" for key, label in dialog.choices.items())
        keys = click.Choice(list(dialog.choices))
        key = click.prompt(printable(choices), type=keys, show_choices=False, err=True)
        try:
            dialogs.answer(caller, work["role"], dialog, key)
        except HandoffError as error:  # as when it was answered in its window
            warn(str(error))
        return None

    caller = hub()
    work = caller.run(reviewing_calls.work_of(role=role, needs_git=False))
    running.set_up(caller.project, [crew.client_named(client, caller.project).name])
    if work["state"] in BUSY and not yes:
        confirm(f"{work['role']} is still working. Switch all the same?", "Nothing was changed.")
    switched = switching.switch(caller, role, client, running.passed_on(), asks=asks)
    report(switched, as_json)
    if not as_json:
        running.go_there(caller.project, detach, switched["role"])


@click.command()
@click.option("--since", default="", help="Such as 15:30, yesterday or 3d.")
@json_option
def digest(since: str, as_json: bool) -> None:
    """Show who is stuck, what is ready, and what landed or was decided since you last looked."""
    found = hub().run(task_calls.digest(since=moments.parse(since), looks=not since))
    if as_json:
        return say_json(found)
    for line in (found["text"] or "Nothing new.").split("\n"):
        say(line, bold=not line.startswith(" "))
    return None


@click.command()
@click.argument("role")
@json_option
def dismiss(role: str, as_json: bool) -> None:
    """Clear a role's attention flag, until it has a new cause."""
    report(hub().run(task_calls.dismiss(role=role)), as_json)
