"""Reading the fields of a client's JSON, any of which may be missing or of another type."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ID_LIMIT = 200
_PATH_LIMIT = 4_000  # the index does not find longer strings
STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{STRING}|,(?=\s*[]}}])")


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def dict_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def dict_at(value: object, *keys: str) -> dict[str, Any]:
    """The object that is nested under these keys."""
    for key in keys:
        value = dict_of(value).get(key)
    return dict_of(value)


def dicts_of(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def total(counts: Mapping[str, Any], *names: str) -> int:
    return sum(count for name in names if isinstance(count := counts.get(name), int))


def id_in(value: object) -> str:
    return text_of(value)[:ID_LIMIT].strip() if text_of(value).isprintable() else ""


def path_in(value: object) -> str:
    path = text_of(value).encode(errors="replace").decode()
    return path if len(path) <= _PATH_LIMIT and "\0" not in path else ""


def whole_path(path: object, cwd: str) -> str:
    """Hooks and transcripts must agree on it, since it is part of an edit's id."""
    return path_in(path) and path_in(os.path.normpath(os.path.join(cwd, text_of(path))))


def pid_in(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def object_in(text: bytes) -> dict[str, Any]:
    """Empty unless the text is a JSON object."""
    try:
        return dict_of(json.loads(text.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return {}


def object_at(path: Path) -> dict[str, Any]:
    """A client's settings file. Empty if it is missing or broken."""
    try:
        return settings_in(path.read_text("utf-8-sig", "replace"))
    except (OSError, ValueError):
        return {}


def settings_in(text: str) -> dict[str, Any]:
    """A JSON object that may have comments and trailing commas."""
    bare = _TRAILING_COMMA.sub(lambda found: found[1] or " ", without_comments(text))
    if not isinstance(settings := json.loads(bare if bare.strip() else "{}"), dict):
        raise ValueError("it must hold an object")
    return settings


def without_comments(text: str) -> str:
    """Spaces take their place, so that all else stays where it was."""
    return _COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
