"""What an installation declares. Run inside it with `commands` or `hub`, it prints JSON."""

import importlib
import inspect
import json
import pkgutil
import sys
from typing import Any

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


def hub() -> dict[str, Any]:
    """Each method's parameters, and the kinds of edge that the graph is meant to have."""
    from handoff_tui.graph.shape import EDGES

    from handoff_tui.hub import methods, registry

    for module in pkgutil.iter_modules(methods.__path__):
        importlib.import_module(f"{methods.__name__}.{module.name}")
    parameters = {
        name: {
            p.name: "required" if p.default is p.empty else "optional"
            for p in inspect.signature(method.function).parameters.values()
            if p.kind == p.KEYWORD_ONLY
        }
        for name, method in sorted(registry.METHODS.items())
    }
    return {"methods": parameters, "edges": sorted({edge[1].split()[0] for edge in EDGES})}


if __name__ == "__main__":
    from handoff_tui.cli.commands import handoff

    print(json.dumps(commands(handoff, "handoff") if sys.argv[1] == "commands" else hub()))
