"""Reading the fields of a client's JSON, any of which may be missing or of another type."""

import json
import re
from pathlib import Path
from typing import Any

ID_LIMIT = 200
_PATH_LIMIT = 4_000  # the index does not find longer strings
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def text_of(value: object) -> str:
    return value if isinstance(value, str) else ""


def dict_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def dicts_of(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def id_in(value: object) -> str:
    return text_of(value)[:ID_LIMIT].strip() if text_of(value).isprintable() else ""


def path_in(value: object) -> str:
    path = text_of(value).encode(errors="replace").decode()
    return path if len(path) <= _PATH_LIMIT and "\0" not in path else ""


def pid_in(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def object_in(text: bytes) -> dict[str, Any]:
    """Empty unless the text is a JSON object."""
    try:
        return dict_of(json.loads(text.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return {}


def object_at(path: Path) -> dict[str, Any]:
    """A client's settings file, which may have comments. Empty if it is missing or broken."""
    try:
        return object_in(without_comments(path.read_text(errors="replace")).encode())
    except OSError:
        return {}


def without_comments(text: str) -> str:
    """JSON with its lines where they were, for the sake of an error's message."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
