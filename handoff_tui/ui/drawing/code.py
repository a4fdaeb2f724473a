"""Highlighted Cypher and diffs."""

import re
from typing import ClassVar

from pygments.lexer import inherit
from pygments.lexers.graph import CypherLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, String, is_token_subtype
from rich.syntax import Syntax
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
        if style := next(
            (style for kind, style in _STYLES.items() if is_token_subtype(token, kind)), ""
        ):
            text.stylize(style, start, start + len(value))
    return text


def by_clause(query: str) -> str:
    """A query that came on one line, with a line for each clause."""
    if "\n" in query.strip():
        return query.strip()
    return _CLAUSES.sub(lambda found: "\n" if found[1] else found[0], query.strip())


def diff(sheet: Sheet, path: str, patch: str) -> None:
    lines = patch.removesuffix("\n").split("\n")
    source = "\n".join(line[1:] for line in lines)
    syntax = Syntax(source, Syntax.guess_lexer(path), theme="ansi_dark", tab_size=4)
    coloured = syntax.highlight(source).split("\n", allow_blank=True)
    for line, code in zip(lines, coloured, strict=False):
        if line.startswith("+"):
            sheet.paragraph(code, lead=("+ ", "bold green"))
        elif line.startswith("-"):
            sheet.paragraph((line[1:], "red"), lead=("- ", "bold red"))
        elif line.startswith(" "):
            sheet.paragraph((line[1:], MUTED), lead="  ")
        else:
            sheet.paragraph((line, "cyan"))
