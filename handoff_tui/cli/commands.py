"""The list of commands. A command's module is imported only when it runs."""

import importlib
import re

import click

from handoff_tui import __version__

COMMANDS = {
    "init": "setup",
    "uninstall": "setup",
    "doctor": "setup",
    "new": "tasks",
    "up": "running",
    "down": "running",
    "sessions": "running",
    "replay": "running",
    "resume": "running",
    "review": "reviewing",
    "check": "tasks",
    "send-back": "tasks",
    "land": "reviewing",
    "finish": "tasks",
    "switch": "tasks",
    "digest": "tasks",
    "dismiss": "tasks",
    "demo": "screen",
    "status": "status",
    "stop": "status",
    "send": "mail",
    "need": "mail",
    "claim": "mail",
    "resolve": "mail",
    "inbox": "mail",
    "wakes": "mail",
    "rename": "status",
    "decide": "decisions",
    "retract": "decisions",
    "conventions": "decisions",
    "notes": "notes",
    "mute": "notes",
    "log": "listing",
    "show": "listing",
    "search": "searching",
    "why": "searching",
    "pr": "searching",
    "timeline": "searching",
    "ask": "asking",
    "cypher": "querying",
    "knowledge": "knowing",
    "insights": "knowing",
    "import": "importing",
    "memory": "memory",
    "team": "sharing",
    "export": "data",
    "forget": "data",
    "size": "data",
    "mcp": "setup",
}
"""Each command, in the order of `--help`, and the module under `cli/` that has it."""
_DASHED_TEXT = re.compile(r"(-[^=\s]*)(=\S*)?\s")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"handoff_tui.cli.{COMMANDS[cmd_name]}")
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """No option has a space in its name, so "--force is never used" is text.

        A space in front of it keeps Click from taking it for an option.
        """
        name, command, rest = super().resolve_command(ctx, args)
        inner = [command, *getattr(command, "commands", {}).values()] if command else []
        options = (p for each in inner for p in each.params if isinstance(p, click.Option))
        with_value = {word for option in options if not option.is_flag for word in option.opts}
        for place, word in enumerate(rest[: rest.index("--") if "--" in rest else None]):
            text = _DASHED_TEXT.match(word)
            if text and args[place] not in with_value and not (text[2] and text[1] in with_value):
                rest[place] = f" {word}"
        return name, command, rest


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="handoff")
@click.pass_context
def handoff(context: click.Context) -> None:
    """Shared memory for the coding sessions on one repository.

    With no command, opens the full-screen app.
    """
    if context.invoked_subcommand is None:
        importlib.import_module("handoff_tui.cli.screen").open_screen()
