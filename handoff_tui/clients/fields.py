"""Reading the fields of a client's JSON, any of which may be missing or of another type."""

import json
from typing import Any

ID_LIMIT = 200
_PATH_LIMIT = 4_000  # the index does not find longer strings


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
