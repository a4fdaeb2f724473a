"""Highlighted Cypher and diffs."""

import os
import re
from functools import cache, lru_cache
from typing import Any, ClassVar

from pygments.lexer import Lexer, inherit
from pygments.lexers import LEXERS, get_lexer_by_name
from pygments.lexers.graph import CypherLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String
from rich.text import Text

from handoff_tui.ui.drawing.sheet import MUTED, Sheet

_STYLES = {
    Keyword: "bold magenta",
    Name.Label: "cyan",
    Name.Function: "blue",
    Name.Constant: "yellow",
    String: "green",
    Number: "bright_red",
    Comment: MUTED,
}
_CODE_STYLES = {
    **_STYLES,
    Keyword: "magenta",
    Operator.Word: "magenta",
    **dict.fromkeys((Name.Builtin, Name.Class, Name.Attribute), "cyan"),
    **dict.fromkeys((Name.Tag, Name.Decorator), "blue"),
}
_CLAUSES = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//.*"""
    r"|(?<!OPTIONAL)(?<!STARTS)(?<!ENDS)( +)"
    r"(?=(?:OPTIONAL MATCH|MATCH|WHERE|WITH|RETURN|UNWIND|ORDER BY|UNION|CALL) )"
)


class _Lexer(CypherLexer):
    """Pygments takes `$` and `+` for errors, and `AND` for a name."""

    tokens: ClassVar = {
        "root": [
            (r"\$\w+", Name.Constant),
            (r"(?<=\.)[a-z_]\w*", Name),
            (r"(?:AND|OR|NOT|IN|IS|NULL|AS|CASE|WHEN|THEN|ELSE|END|CONTAINS|YIELD)\b", Keyword),
            (r"(?<=:)[a-z_]\w*", Name.Label),
            (r"[+%^]", Operator),
            inherit,
        ]
    }


_LEXER = _Lexer()


def cypher(query: str) -> Text:
    text = Text(query)
    for start, token, value in _LEXER.get_tokens_unprocessed(query):
        if style := _style_of(token, in_cypher=True):
            text.stylize(style, start, start + len(value))
    return text


def by_clause(query: str) -> str:
    """A query that came on one line, with a line for each clause."""
    if "\n" in query.strip():
        return query.strip()
    return _CLAUSES.sub(lambda found: "\n" if found[1] else found[0], query.strip())


def coloured(lines: list[str], *, path: str = "", language: str = "") -> list[Text]:
    """By the file's name or by the language's. Tabs become spaces."""
    source = "\n".join(line.expandtabs(4) for line in lines)
    text, start = Text(source), 0
    if lexer := _lexer(os.path.basename(path), language):
        for token, value in lexer.get_tokens(source):
            if style := _style_of(token):
                text.stylize(style, start, start + len(value))
            start += len(value)
    return list(text.split("\n", allow_blank=True))


@lru_cache(64)
def _lexer(name: str, language: str) -> Lexer | None:
    # Looking through plugins would read every installed package's metadata.
    for _, _, aliases, patterns, _ in LEXERS.values():
        if language.lower() in aliases or (name and name in patterns):
            return get_lexer_by_name(aliases[0], stripnl=False)
    ending = f"*{os.path.splitext(name)[1]}"
    fitting = [
        aliases for _, _, aliases, patterns, _ in LEXERS.values() if aliases and ending in patterns
    ]
    # Of several for one ending, such as sql, the one that is named after it.
    best = min(
        fitting, key=lambda aliases: (ending[2:] not in aliases, len(aliases[0])), default=None
    )
    return get_lexer_by_name(best[0], stripnl=False) if best else None


@cache
def _style_of(token: Any, *, in_cypher: bool = False) -> str:
    styles = _STYLES if in_cypher else _CODE_STYLES
    return next((style for kind, style in styles.items() if token in kind), "")


def diff(sheet: Sheet, path: str, patch: str) -> None:
    lines = patch.removesuffix("\n").split("\n")
    for line, code in zip(lines, coloured([line[1:] for line in lines], path=path), strict=False):
        if line.startswith("+"):
            sheet.paragraph(code, lead=("+ ", "bold green"))
        elif line.startswith("-"):
            sheet.paragraph((line[1:], "red"), lead=("- ", "bold red"))
        elif line.startswith(" "):
            sheet.paragraph((line[1:], MUTED), lead="  ")
        else:
            sheet.paragraph((line, "cyan"))
