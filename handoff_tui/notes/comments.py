"""The comments that a patch adds or removes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from handoff_tui import patches
from handoff_tui.notes import lexing

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_MARKS = re.compile(
    r"""^(?:/[/*]+!?|\#+|--+|<!--|<\#|\{-|\(\*|"{3}|'{3}|;+|%+|!|\*(?!/))"""
    r"""|(?:\*+/|"{3}|'{3}|-->|-\}|\*\)|\#>)$"""
)
_FOR_TOOLS = re.compile(
    r"^(?:!/|-\*-|SPDX|Copyright\b|(?:go|type|pylint|pyright|fmt|ruff|mypy|rubocop):|\+build"
    r"|eslint-|@ts-|prettier-|shellcheck |noqa\b|nolint\b|NOLINT|pragma\b)\S*"
)
_IN_A_BLOCK = re.compile(r"\s*\*(?:/|\s|$)")
_ENDS_A_STRING = re.compile(r'(?:(?!""").)*?[^\s:(,=\\]\s*"""[ \t)]*(?:\n|$)', re.DOTALL)
_BLOCK = re.compile(r"""/\*|\*/|"{3}|'{3}|<!--""")
_LONGEST_LINE = 1_000  # longer ones are generated


def added(path: str, patch: str) -> list[str]:
    """Each comment that gained a line, with those of its other lines that the patch shows."""
    return list(_changed(path, patch, "+"))


def removed(path: str, patch: str) -> list[str]:
    return list(_changed(path, patch, "-"))


def _changed(path: str, patch: str, sign: str) -> Iterator[str]:
    is_script = "\n+#!/" in patch[:200]
    if not (lexer := lexing.lexer_for(path) or (lexing.named("bash") if is_script else None)):
        return
    for hunk in patches.parse(patch):
        lines = hunk.side(sign)
        texts = [line[1:_LONGEST_LINE].replace("\r", "") for line in lines]
        changed = {number for number, line in enumerate(lines) if line[0] == sign}
        if any(lexing.MARK.search(texts[n]) for n in changed) or (
            changed and any(map(_BLOCK.search, texts))
        ):
            for comment in _comments(lexer, texts):
                if not changed.isdisjoint(comment):
                    words = (_FOR_TOOLS.sub("", line).lstrip("/# ") for line in comment.values())
                    yield "\n".join(words).strip()


def _comments(lexer: "Lexer", lines: list[str]) -> Iterator[dict[int, str]]:
    """Each as its words by line number. Comments that fill neighbouring lines are one."""
    lead, text = _completed(lexer, "\n".join(lines) + "\n")
    starts = [*accumulate((len(line) + 1 for line in lines[:-1]), initial=len(lead))]
    comment: dict[int, str] = {}
    code_at, is_beside_code = -1, False
    for start, kind, value in lexing.pieces(lexer, lead + text):
        if not value.strip():
            continue
        number = max(bisect_right(starts, start + len(value) - len(value.lstrip())) - 1, 0)
        is_comment = kind in ("comment", "docstring")
        gap = number - max(comment, default=number)
        if comment and (not is_comment or gap > 1 or (gap and is_beside_code)):
            yield {n: _MARKS.sub("", line.strip()).strip() for n, line in comment.items()}
            comment = {}
        if is_comment:
            is_beside_code = is_beside_code if comment else code_at == number
            shown = value[max(len(lead) - start, 0) :]
            for n, line in enumerate(shown.strip("\n").split("\n"), start=number):
                comment[n] = comment.get(n, "") + line
        else:
            code_at = number
    if comment:
        yield {n: _MARKS.sub("", line.strip()).strip() for n, line in comment.items()}


def _completed(lexer: "Lexer", text: str) -> tuple[str, str]:
    """A hunk may begin or end inside a comment or a string: what opens it, and the closed text."""
    if "python" in lexer.aliases:
        lead = '_ = """' * bool(_ENDS_A_STRING.match(text))
        return lead, text + '"""' * ((lead + text).count('"""') % 2)
    lead = "/*" * bool(_IN_A_BLOCK.match(text) and "*/" in text)
    return lead, text + "*/" * bool(re.search(r"(?m)^\s*/\*", text[text.rfind("*/") + 1 :]))
