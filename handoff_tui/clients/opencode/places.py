"""Where OpenCode keeps its settings and its history, and where its plugin takes prompts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from handoff_tui import locate
from handoff_tui.clients.fields import dict_of, object_at, object_in
from handoff_tui.clients.opencode.variables import NAME


def home(variables: Mapping[str, str] = os.environ) -> Path:
    return _own_folder(variables, "XDG_CONFIG_HOME", ".config")


def database(variables: Mapping[str, str] = os.environ) -> Path:
    data = _own_folder(variables, "XDG_DATA_HOME", ".local/share")
    return data / (variables.get("OPENCODE_DB") or "opencode.db")


def socket_of(pid: int) -> str:
    return f"{locate.private_folder(locate.runtime_folder())}/{NAME}-{pid}"


def _own_folder(variables: Mapping[str, str], chosen: str, usual: str) -> Path:
    return Path(variables.get(chosen) or Path(variables.get("HOME") or Path.home(), usual), NAME)


def settings(variables: Mapping[str, str], checkout: Path) -> list[dict[str, Any]]:
    """Each overrides those before it."""
    folders = (home(variables), checkout, checkout / ".opencode")
    files = [folder / f"opencode.{ending}" for folder in folders for ending in ("json", "jsonc")]
    files.insert(2, Path(variables.get("OPENCODE_CONFIG", "")))
    inline = object_in(variables.get("OPENCODE_CONFIG_CONTENT", "").encode())
    return [*map(object_at, files), inline]


def denied_paths(checkout: Path) -> list[str]:
    """The patterns of the files that it may not read."""
    rules = (dict_of(each.get("permission")).get("read") for each in settings(os.environ, checkout))
    merged = {path: rule for each in rules for path, rule in dict_of(each).items()}
    denied = (path for path, rule in merged.items() if rule == "deny" and path != "*")
    return [f"*{path}" if path.startswith("*/") else path for path in denied]  # `*` spans folders
