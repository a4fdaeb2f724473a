"""handoff as a plugin in OpenCode's home folder."""

import json
import sys
from pathlib import Path

from handoff_tui.clients import programs
from handoff_tui.clients.opencode import opening, places
from handoff_tui.clients.opencode.variables import NAME
from handoff_tui.clients.own_files import OwnFiles


def _plugin() -> Path:
    return places.home() / "plugins" / "handoff.js"


def _files() -> dict[Path, str]:
    """The plugin adds the MCP server as it loads, so the person's settings need no entry."""
    commands = {
        "opening": [sys.executable, "-I", "-m", opening.__name__],
        "hook": programs.hook_command(),
        "server": programs.lasting_server_command(),
    }
    source = Path(__file__).with_name("plugin.js").read_text()
    return {_plugin(): source.replace("COMMANDS = {}", f"COMMANDS = {json.dumps(commands)}")}


SETUP = OwnFiles(client=NAME, home=places.home, files=_files).setup(
    probe=lambda closed_url: (["agent", "list"], {}),  # which loads its plugins
    home_changes=lambda: [f"{_plugin()}: a plugin with handoff's hooks and approved tools"],
)
