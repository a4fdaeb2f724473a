"""Write docs/commands.md and docs/settings.md from the code: `python -m scripts.reference`."""

import ast
import inspect
import itertools
import json
from pathlib import Path

import click

from handoff_tui.cli.commands import handoff
from handoff_tui.settings import Settings

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by `python -m scripts.reference`. -->"

COMMANDS = """# Commands

`handoff` and `handoff-tui` are one program. With no command it opens [the screen](screen.md).
Commands start the hub if need be, print errors to stderr, and exit non-zero on failure. Run in a
session's shell, they speak as that session; elsewhere, as you. Text after `--` is never read as an
option.

For shell completion of `handoff`, add one line to your shell's start-up file:

```sh
eval "$(_HANDOFF_COMPLETE=bash_source handoff)"    # bash
eval "$(_HANDOFF_COMPLETE=zsh_source handoff)"     # zsh
_HANDOFF_COMPLETE=fish_source handoff | source     # fish
```
"""

SETTINGS = """# Settings

Settings come from `~/.config/handoff/settings.toml`, or `$HANDOFF_HOME/settings.toml` if that
variable is set. A running hub picks up changes within a second, except to `db_url`.

```toml
hold_edits = false
need_minutes = 10
```

A variable named `HANDOFF_` and the setting in capitals overrides the file. The hub keeps the
variables of the command that started it. A session's own apply to it alone, but for `db_url`,
`embedding_model`, `idle_minutes` and `frozen_seconds` when it starts the hub. So put what concerns
the whole project, such as `retention_days`, in the file.

| Setting | Default | Meaning |
|---|---|---|
{rows}

These are variables only:

| Variable | Meaning |
|---|---|
| `HANDOFF_HOME` | The folder for all data and the settings file |
| `HANDOFF_ROLE` | A session's role |
| `HANDOFF_HOOK_SECONDS` | A longer wait for the hub than the hook's half second |
| `HANDOFF_NESTED` | Set to 1, hooks do nothing for that session |
"""


def commands():
    def sections(group, parent):
        for name in group.list_commands(parent):
            command = group.get_command(parent, name)
            context = click.Context(command, parent, name, terminal_width=96, max_content_width=96)
            yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
            if isinstance(command, click.Group):
                yield from sections(command, context)

    return "\n".join([COMMANDS, *sections(handoff, click.Context(handoff, info_name="handoff"))])


def settings():
    rows = []
    for field, after in itertools.pairwise(ast.parse(inspect.getsource(Settings)).body[0].body):
        if isinstance(field, ast.AnnAssign):
            default = json.dumps(getattr(Settings(), field.target.id)).removesuffix(".0")
            meaning = " ".join(after.value.value.split())
            rows.append(f"| `{field.target.id}` | `{default}` | {meaning} |")
    return SETTINGS.format(rows="\n".join(rows))


def pages():
    return {DOCS / f"{page.__name__}.md": f"{page()}\n{NOTICE}\n" for page in (commands, settings)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
