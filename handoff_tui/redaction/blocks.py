"""Secrets that only the name above them announces: a Kubernetes Secret's data, `passwords:`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from handoff_tui.redaction.values import (
    Span,
    is_label,
    is_location,
    is_placeholder,
    is_unwordlike,
)

IS_A_SECRET = re.compile(r"""kind["']?: *["']?Secret\b""")
_DOCUMENT_END = re.compile(r"(?m)^[+\- ]?---\s*$")
_OPENING = re.compile(
    r"(?m)^[+-]?(?P<indent> {0,40})[\"']?"
    r"(?P<name>data|stringData|[\w-]{0,40}(?i:passwords|secrets|tokens|api_?keys))[\"']?:[ \r]*$"
)
_ENTRY = re.compile(
    r"\n(?:@@.*|[+-]?(?P<indent> *)(?:- )?(?:[\"']?(?P<key>[\w.-]+)[\"']?:(?: +|$))?(?P<value>.*))",
    re.MULTILINE,
)
_INLINE = re.compile(
    r"""\b(?P<name>data|stringData|\w{0,40}(?i:passwords|secrets|tokens|api_?keys))["']? ?[:=] ?"""
    r"[\[{](?P<body>[^\[\]{}]{1,8000})"
)
_INLINE_VALUE = re.compile(r"""(["'])([^"'\n]*)\1(\s*:)?""")
_HINTS = ("secret", "passwords", "tokens", "keys")


def find(text: str, lowered: str) -> Iterator[Span]:
    if not any(hint in lowered for hint in _HINTS):
        return
    edges = [0, *(end.end() for end in _DOCUMENT_END.finditer(text)), len(text)]
    for start, end in pairwise(edges):
        is_secret = bool(IS_A_SECRET.search(text, start, end))
        position = start
        while opening := _OPENING.search(text, position, end):
            position = opening.end()
            if is_secret or opening["name"] not in ("data", "stringData"):
                for entry in _entries(text, opening, end):
                    yield from _value(opening["name"], entry["key"], entry, "value")
                    position = entry.end()
        for block in _INLINE.finditer(text, start, end):
            if is_secret or block["name"] not in ("data", "stringData"):
                for quoted in _INLINE_VALUE.finditer(text, *block.span("body")):
                    yield from () if quoted[3] else _value(block["name"], "", quoted, 2)


def _entries(text: str, opening: re.Match[str], end: int) -> Iterator[re.Match[str]]:
    """The lines that are indented further. In a patch, a sign counts as a column."""

    def depth(line: re.Match[str]) -> int:
        return line.end("indent") - line.start() - line[0].startswith("\n")

    position = opening.end()
    while entry := _ENTRY.match(text, position, end):
        if entry["value"] is not None and (entry["value"].strip() or entry["key"]):
            if depth(entry) <= depth(opening):
                return
            yield entry
        position = entry.end()


def _value(name: str, key: str | None, found: re.Match[str], group: int | str) -> Iterator[Span]:
    value = found[group].strip().strip("\"'")
    if is_placeholder(value) or value.startswith("#") or "{{" in value:
        return
    if name not in ("data", "stringData"):
        is_named = key in ("name", "file", "path", "id", "source", "target", "description", "type")
        is_word = name.lower().endswith("passwords") and len(value) > 3 and not is_label(value)
        is_opaque = " " not in value and len(value) >= 10 and is_unwordlike(value)
        if is_named or is_location(value) or not (is_word or is_opaque):
            return
    start = found.start(group) + found[group].index(value)
    yield start, start + len(value)
