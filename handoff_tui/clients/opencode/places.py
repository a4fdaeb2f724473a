"""Where OpenCode keeps its settings and its history, and where its plugin takes prompts."""

import os
from collections.abc import Mapping
from pathlib import Path

from handoff_tui import locate

NAME = "opencode"
TITLE = "OpenCode"


def home(variables: Mapping[str, str] = os.environ) -> Path:
    return _own_folder(variables, "XDG_CONFIG_HOME", ".config")


def database(variables: Mapping[str, str] = os.environ) -> Path:
    data = _own_folder(variables, "XDG_DATA_HOME", ".local/share")
    return data / (variables.get("OPENCODE_DB") or "opencode.db")


def socket_of(pid: int) -> str:
    return f"{locate.private_folder(locate.runtime_folder())}/{NAME}-{pid}"


def _own_folder(variables: Mapping[str, str], chosen: str, usual: str) -> Path:
    return Path(variables.get(chosen) or Path(variables.get("HOME") or Path.home(), usual), NAME)
