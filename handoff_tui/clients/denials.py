"""The files that the person has told any of the clients not to read.

What is stored is told to every client, so a rule for one of them holds for all.
"""

import contextlib
import json
import os
import tomllib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.clients.fields import dict_at, dict_of, text_of
from handoff_tui.clients.opencode.places import denied_paths

_OF_OPENCODE = (".opencode", "opencode.json", "opencode.jsonc")
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


class Rules(NamedTuple):
    folder: str
    patterns: str
    """As in a `.gitignore` in that folder."""


def rules(folders: Iterable[str], transcript: str = "") -> Iterator[Rules]:
    """For sessions started in any of the folders, the top first. A transcript shows its home."""
    claude_homes = {os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")}
    claude_homes.update(transcript.rsplit("/projects/", 1)[:-1])
    codex_home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    files = [f"{home}/settings.json" for home in sorted(claude_homes)]
    files += [f"{folder}/managed-settings.json" for folder in _MANAGED]
    everywhere = [path for file in files for path in _of_claude(locate.read(file))]
    everywhere += _of_codex(locate.read(f"{codex_home}/config.toml"))
    for depth, folder in enumerate(folders):
        paths = [*everywhere, *_of_codex(locate.read(f"{folder}/.codex/config.toml"))]
        if not depth or any(os.access(f"{folder}/{name}", os.F_OK) for name in _OF_OPENCODE):
            paths += denied_paths(Path(folder))
        for name in ("settings.json", "settings.local.json"):
            paths += _of_claude(locate.read(f"{folder}/.claude/{name}"))
        yield from (_rule(path, folder) for path in paths)
        if ignored := locate.read(f"{folder}/.geminiignore"):
            yield Rules(folder, ignored)


def _rule(path: str, folder: str) -> Rules:
    """`//` starts at the root of the disk, and `/` or `./` in the project."""
    if path.startswith("~/"):
        return Rules(os.path.realpath(os.path.expanduser("~")), path[1:])
    if path.startswith("//"):
        return Rules("", path[1:])
    return Rules(folder, path.removeprefix(".") if path.startswith("./") else path)


@lru_cache(maxsize=32)
def _of_claude(settings: str) -> list[str]:
    try:
        read = dict_of(json.loads(settings or "{}"))
    except (ValueError, RecursionError):
        return []  # the client does not load it either
    denied = _texts(dict_of(read.get("permissions")).get("deny"))
    paths = [rule[5:-1].strip() for rule in denied if rule.startswith("Read(")]
    # In the sandbox's list a path with one slash is absolute.
    sandboxed = _texts(dict_at(read, "sandbox", "filesystem").get("denyRead"))
    return [*paths, *sandboxed, *(f"/{path}" for path in sandboxed if path.startswith("/"))]


@lru_cache(maxsize=32)
def _of_codex(settings: str) -> list[str]:
    profiles = {}
    with contextlib.suppress(tomllib.TOMLDecodeError):
        profiles = dict_of(tomllib.loads(settings).get("permissions"))
    paths = []
    for profile in profiles.values():
        for place, access in dict_at(profile, "filesystem").items():
            folder = "" if place.startswith(":") else "/" * place.startswith("/") + place
            inner = access if isinstance(access, dict) else {"": access}
            denied = (name for name, each in inner.items() if each in ("none", "deny"))
            paths += [os.path.join(folder, name).rstrip("/") for name in denied]
    return [path for path in paths if path]


def _texts(value: object) -> list[str]:
    return [text_of(each) for each in value] if isinstance(value, list) else []
