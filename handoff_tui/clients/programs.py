"""The commands that a client is told to run."""

import importlib.util
import json
import sys
from pathlib import Path

# Twenty times at most, in case it is the start itself that kills it.
_RESTARTING = (
    'n=0; until "$@" $PPID $n; do '
    "s=$?; n=$((n+1)); [ $s -gt 128 ] && [ $n -le 20 ] || exit $s; done"
)


def hook_command() -> list[str]:
    """`handoff-hook` without the cost of `site`."""
    specs = (importlib.util.find_spec(name) for name in ("handoff_tui", "handoff_hooks"))
    paths = list(dict.fromkeys(str(Path(s.origin).parents[1]) for s in specs if s and s.origin))
    code = f"import sys; sys.path += {paths!a}; from handoff_hooks.main import main; main()"
    return [sys.executable, "-I", "-S", "-c", code]


def server_command() -> list[str]:
    return [sys.executable, "-I", "-m", "handoff_mcp"]


def is_named_in(written: str) -> bool:
    """Whether an installed file runs this install of handoff, and not another."""
    return json.dumps(sys.executable) in written


def lasting_server_command() -> list[str]:
    """A client never restarts a server, and shows an error for each hook that needed it."""
    return ["/bin/sh", "-c", _RESTARTING, "sh", *server_command()]


def as_text(prompt: str) -> str:
    """A first prompt that no client takes for a subcommand, a slash command or a shell command."""
    return f" {prompt}" if prompt.startswith(("/", "!", "-")) or " " not in prompt else prompt
