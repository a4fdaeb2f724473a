"""Markdown, as markdown-it-py reads it, less the rules that would disfigure names and paths."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from handoff_tui.text import printable

_DEEPEST = 20
_OPTIONS = {"html": False, "maxNesting": _DEEPEST}
# A link's definition would be dropped, and an escape is only seen while it is not joined.
_PARSER = MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"])
_PARSER.disable(["text_join", "reference"])
_UNNESTED = MarkdownIt("zero")
_ESCAPED = frozenset("*_`|[]#<>~")
_INSIDE_A_NAME = re.compile(r"/\*+(/|\.\w)|[A-Za-z0-9]\*[A-Za-z0-9]")


class Piece(NamedTuple):
    text: str
    marks: frozenset[str] = frozenset()
    """Of `strong`, `em`, `s`, `code` and `target`, which is a link's address."""


def parse(text: str) -> list[Token]:
    """Plain paragraphs if it nests so deeply that the parser would drop the rest."""
    tokens = _PARSER.parse(text)
    return _UNNESTED.parse(text) if any(t.level >= _DEEPEST - 1 for t in tokens) else tokens


def pieces(inline: Token) -> Iterator[Piece]:
    """The runs of a paragraph, heading or cell. No recursion: emphasis can nest without end."""
    opened: list[tuple[frozenset[str], str]] = []  # the marks outside, and what closes it
    marks, before = frozenset[str](), ""
    tokens = inline.children or []
    unpaired = _closed_inside_a_name(tokens)
    for number, token in enumerate(tokens):
        text = ""
        if token.nesting > 0:
            is_name = number in unpaired or _is_part_of_a_name(token, before)
            is_text = token.type != "link_open" and is_name
            opened.append((marks, token.markup if is_text else _target(token)))
            text, marks = (token.markup, marks) if is_text else ("", marks | {token.tag})
        elif token.nesting < 0:
            marks, text = opened.pop()
        elif token.type in ("softbreak", "hardbreak"):
            text = "\n"
        elif token.info == "escape" and token.content not in _ESCAPED:
            text = token.markup
        else:
            text = token.content
        if text:
            own = {"code_inline": {"code"}, "link_close": {"target"}}.get(token.type, set())
            yield Piece(printable(text), marks | own)  # an entity such as &#8238; is decoded by now
            before = text[-1]
        if token.type == "image":
            yield Piece(_target(token), marks | {"target"})


def is_formatted(text: str) -> bool:
    """Whether it has marks that a log or a traceback would not have by chance."""
    return any(
        token.type == "fence"
        or token.markup in ("##", "###", "####")
        or any("strong" in piece.marks for piece in pieces(token))
        for token in parse(text)
    )


def _is_part_of_a_name(opening: Token, before: str) -> bool:
    """As in `pkg/__init__.py`, `src/*/*.py` and `2*3*4`."""
    is_product = opening.markup == "*" and before.isascii() and before.isalnum()
    return opening.markup.startswith("_") or before in ("/", "*") or is_product


def _closed_inside_a_name(tokens: list[Token]) -> set[int]:
    """The openings that only seem to be, as the first star of `f(*args) in src/*.py`."""
    found, opened, before = set[int](), list[int](), ""
    closed: list[tuple[int, str]] = []  # since the last text: each one's opening, and its mark
    for number, token in enumerate(tokens):
        if token.nesting > 0:
            opened.append(number)
        elif token.nesting < 0:
            closed.append((opened.pop(), token.markup))
        elif token.type != "text" or token.content:
            text = token.content if token.type == "text" else " "
            found |= {at for at, mark in closed if _INSIDE_A_NAME.match(before + mark + text[:2])}
            before, closed = text[-1], []
    return found


def _target(token: Token) -> str:
    address = token.attrs.get("href") or token.attrs.get("src")
    return printable(f" ({address})") if address and token.markup != "autolink" else ""
