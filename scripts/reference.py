"""Write docs/commands.md and docs/settings.md from the code: `python -m scripts.reference`."""

import ast
import inspect
import itertools
import json
from pathlib import Path

import click

from handoff_tui.cli.commands import handoff
from handoff_tui.settings import Settings
from handoff_tui.ui import command_line, keys

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by `python -m scripts.reference`. -->"

COMMANDS = """# Commands

`handoff` and `handoff-tui` are one program. Commands print errors to stderr and exit non-zero on
failure. In a session's shell they act as that session; elsewhere, as you. A REF is a record's short
name, such as `d12`. `--json` prints JSON,
`--yes` skips the question, and `--detach` leaves you where you are in tmux. For completion, add
`eval "$(_HANDOFF_COMPLETE=bash_source handoff)"` to your shell's start-up
file, or `zsh_source` or `fish_source`.

{shell}

## On the screen

Type `:` and a command. Tab completes it, and the arrows bring back earlier ones. These work like
the shell commands of the same name: {repeated}. The others are:

{screen}

## Keys

`?` lists every key. [A day's work](day.md#the-screen) has the main ones that work everywhere, and
these are the main ones of each page:

{keys}
"""

SETTINGS = """# Settings

Write `hold_edits = false` and the like in `~/.config/handoff/settings.toml`, or
`$HANDOFF_HOME/settings.toml`. A running hub picks up changes within a second, except to `db_url`.
A mistaken line is left out and the rest applies, and handoff tells you of it.

A variable such as `HANDOFF_HOLD_EDITS` overrides the file. The hub keeps the variables of the
command that started it. A session's variables affect only that session, except that the first four
settings below also apply to a hub that the session starts.

{rows}

These are variables only: `HANDOFF_HOME`, the folder for all data; `HANDOFF_ROLE`;
`HANDOFF_HOOK_SECONDS`, a longer wait for the hub; and `HANDOFF_NESTED=1`, which silences a
session's hooks. A change of variables may not reach a session until it is restarted.
"""


def _main_keys():
    """Those in each page's footer."""
    for page, title in keys.PAGES.items():
        if named := [f"`{key.shown[0]}` {key.help}." for key in keys.KEYS[page] if key.label]:
            yield f"- **{title}.** {' '.join(named)}"


def _flags(option):
    flags = "/".join(option.opts + option.secondary_opts)
    if isinstance(option.type, click.Choice):
        return f"{flags} {'|'.join(option.type.choices)}"
    value = option.metavar or ("TEXT" if option.type is click.STRING else "N")
    return flags if option.is_flag else f"{flags} {value}"


def _is_own(option):
    """Those that mean the same everywhere are explained once."""
    return option.help and not {"--json", "--yes", "--detach"} & set(option.opts)


def commands():
    def lines(group, parent):
        for name in group.list_commands(parent):
            command = group.get_command(parent, name)
            context = click.Context(command, parent, name)
            words = [context.command_path.removeprefix("handoff ")]
            words += [piece for each in command.params for piece in each.get_usage_pieces(context)]
            options = [each for each in command.params if isinstance(each, click.Option)]
            options = [option for option in options if not option.hidden]
            explained = [(_flags(each), each.help) for each in options if _is_own(each)]
            words += [f"[{_flags(each)}]" for each in options if not _is_own(each)]
            yield f"- `{' '.join(words)}`: {command.get_short_help_str(limit=200)}"
            yield from (
                f"  - `{flags}` {' '.join(text.split())}".rstrip() for flags, text in explained
            )
            if isinstance(command, click.Group):
                yield from lines(command, context)

    typed = {name: f"`{command_line.usage(name)}`" for name in command_line.COMMANDS}
    repeated = handoff.list_commands(click.Context(handoff))
    own = {name: each.help for name, each in command_line.COMMANDS.items() if name not in repeated}
    return COMMANDS.format(
        shell="\n".join(lines(handoff, click.Context(handoff, info_name="handoff"))),
        repeated=", ".join(usage for name, usage in typed.items() if name not in own),
        screen="\n".join(f"- {typed[name]}: {meaning}" for name, meaning in own.items()),
        keys="\n".join(_main_keys()),
    )


def settings():
    rows = []
    for field, after in itertools.pairwise(ast.parse(inspect.getsource(Settings)).body[0].body):
        if isinstance(field, ast.AnnAssign):
            default = json.dumps(getattr(Settings(), field.target.id)).removesuffix(".0")
            meaning = " ".join(after.value.value.split())
            rows.append(f"- `{field.target.id}={default}`: {meaning}")
    return SETTINGS.format(rows="\n".join(rows))


def pages():
    return {DOCS / f"{page.__name__}.md": f"{page()}\n{NOTICE}\n" for page in (commands, settings)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
