"""Given a program's path, print the commands that it declares, as JSON."""

import json
import runpy
import sys

import click


def commands(command: click.Command, path: str) -> dict[str, str]:
    """One entry for each command, flag, argument and choice."""
    found, context = {path: "command"}, click.Context(command)
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Option):
            names = [*parameter.opts, *parameter.secondary_opts]
            takes = "flag" if parameter.is_flag else "values" if parameter.multiple else "value"
        else:
            names = [f"<argument {arguments.index(parameter) + 1}>"]
            takes = "values" if parameter.nargs < 0 else "value"
        for name in names:
            found[f"{path} {name}"] = f"required {takes}" if parameter.required else takes
        for choice in getattr(parameter.type, "choices", ()):
            found[f"{path} {names[0]} = {choice}"] = "choice"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                found |= commands(inner, f"{path} {name}")
    return found


def describe(command: click.Command, *_: object, **__: object) -> None:
    print(json.dumps(commands(command, "handoff")))


if __name__ == "__main__":
    click.Command.main = describe  # type: ignore[assignment]
    sys.argv = [sys.argv[1], "--help"]
    runpy.run_path(sys.argv[0], run_name="__main__")
