"""Telling a source file's comments from its code, with Pygments."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from pygments.lexer import Lexer

MARK = re.compile(r"""#|//|/\*|\*/|"{3}|'{3}|--|\{-|\(\*|^\W{0,40}[;%!*]""", re.MULTILINE)
"""Lexing is slow, and text without one of these opens or closes no comment."""

# For the endings that Pygments does not know, or that several of its languages claim.
_LANGUAGES = {
    "bash": "conf env gitignore dockerignore gitattributes editorconfig justfile",
    "typescript": "mts cts jsonc prisma",
    "vue": "svelte astro",
    "docker": "containerfile",
    "groovy": "jenkinsfile",
    "perl": "pl",
    "r": "r",
    "sql": "sql",
    "text": "md markdown mdx rst diff patch json jsonl",
}
_LANGUAGE_OF = {end: name for name, endings in _LANGUAGES.items() for end in endings.split()}


class Piece(NamedTuple):
    start: int
    kind: Literal["comment", "docstring", "string", "code"]
    text: str


def lexer_for(path: str) -> "Lexer | None":
    name = PurePosixPath(path).name
    if name.startswith(("Dockerfile", "Makefile", "CMakeLists")):
        return _lexer(name if name.endswith(".txt") else name.partition(".")[0])
    return _lexer(f"a.{name.rpartition('.')[2]}" if "." in name else name)


@lru_cache(maxsize=256)
def _lexer(name: str) -> "Lexer | None":
    from pygments.lexers import find_lexer_class_for_filename

    language = _LANGUAGE_OF.get(name.lower().rpartition(".")[2])
    if not language and (found := find_lexer_class_for_filename(name)):
        language = found.aliases[0] if found.aliases else None
    return named(language) if language and language != "text" else None


@cache
def named(language: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False)


def pieces(lexer: "Lexer", text: str) -> Iterator[Piece]:
    """Lazily, so a caller pays only for as much as it reads."""
    from pygments.token import Comment, Punctuation, String
    from pygments.token import is_token_subtype as is_a

    depth, start, is_continued = 0, 0, False
    for token, value in lexer.get_tokens(text):
        if is_a(token, Comment) and token not in (Comment.Preproc, Comment.PreprocFile):
            is_order = token is Comment.Hashbang or value.startswith("//go:")
            yield Piece(start, "code" if is_order else "comment", value)
        elif is_a(token, String):
            # Pygments takes any triple-quoted string that starts a line for a docstring.
            is_statement = depth <= 0 and not is_continued
            is_doc = token is String.Doc and (is_statement or value.startswith("/"))
            yield Piece(start, "docstring" if is_doc else "string", value)
        else:
            if token is Punctuation:
                depth += sum(map(value.count, "([{")) - sum(map(value.count, ")]}"))
            yield Piece(start, "code", value)
        is_continued = value.strip() == "\\" or (is_continued and value.isspace())
        start += len(value)
