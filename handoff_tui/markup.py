"""Markdown, as markdown-it-py reads it, less the rules that would disfigure names and paths."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from handoff_tui.text import printable

_DEEPEST = 20
_OPTIONS = {"html": False, "maxNesting": _DEEPEST}
# A link's definition would be dropped, and an escape is only seen while it is not joined.
_PARSER, _UNTABLED = (
    MarkdownIt("commonmark", _OPTIONS).enable(rules).disable(["text_join", "reference"])
    for rules in (["table", "strikethrough"], ["strikethrough"])
)
_UNNESTED = MarkdownIt("zero")
_ESCAPED = frozenset("*_`|[]#<>~")
_INSIDE_A_NAME = re.compile(r"/\*+/|.\*+(\.?[A-Za-z0-9])|[(,]\*+[),]")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_MOST_MISSING_CELLS = 10


class Piece(NamedTuple):
    text: str
    marks: frozenset[str] = frozenset()
    """Of `strong`, `em`, `s`, `code` and `target`, which is a link's address."""


def parse(text: str) -> list[Token]:
    """Plain paragraphs where the parser would drop something: deep nesting, or a table's cell."""
    tokens = _PARSER.parse(text)
    if _has_uneven_table(tokens, text):
        tokens = _UNTABLED.parse(text)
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
            if number in unpaired or _is_part_of_a_name(token, before):
                text, closing = _as_written(token)
                opened.append((marks, closing))
            else:
                opened.append((marks, _target(token)))
                marks |= {token.tag}
        elif token.nesting < 0:
            marks, text = opened.pop()
        elif token.type in ("softbreak", "hardbreak"):
            text = "\n"
        elif token.info == "escape" and token.content not in _ESCAPED:
            text = token.markup
        else:
            text = token.content
        if text:
            is_target = token.type == "link_close" and text[0] == " "
            own = {"code"} if token.type == "code_inline" else {"target"} if is_target else set()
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


def _has_uneven_table(tokens: list[Token], text: str) -> bool:
    """A row with too many cells loses the last. Padding many short rows takes seconds."""
    lines, columns = re.split(r"\r\n?|\n", text), 0
    for before, token in pairwise(tokens):
        if token.type == "tr_open" and token.map:
            cells = len(_CELL_EDGE.split(lines[token.map[0]].lstrip("> \t").rstrip().strip("|")))
            columns = cells if before.type == "thead_open" else columns
            if not 0 <= columns - cells <= _MOST_MISSING_CELLS:
                return True
    return False


def _is_part_of_a_name(opening: Token, before: str) -> bool:
    """As in `pkg/__init__.py`, `src/*/*.py`, `2**10` and `handlers[name](event)`."""
    is_joined = before.isascii() and (before.isalnum() or before == "_")
    if opening.type == "link_open":
        return opening.markup != "autolink" and (is_joined or before in ("]", ")"))
    return is_joined or opening.markup.startswith("_") or before in ("/", "*")


def _as_written(opening: Token) -> tuple[str, str]:
    """The marks that opened and closed it."""
    if opening.type == "link_open":
        return "[", f"]({unquote(str(opening.attrs['href']))})"
    return opening.markup, opening.markup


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
