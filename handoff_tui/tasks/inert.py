"""Stored text for a code host, where it must close no issue and notify nobody."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_SPANS = MarkdownIt("zero").enable("backticks")
_ISSUE_URL = re.compile(
    r"(?:https?://)?[\w-]+(?:\.[\w-]+)+(?::\d+)?/(\S{1,200}?)/(?:-/)?"
    r"(?:issues|pulls?|pull-requests|merge_requests|discussions|work_items)/(\d+)[\w/#?=&-]*",
    re.IGNORECASE,
)
_ISSUE = re.compile(r"(\w?)(?:#|\bGH-|(?<!\S)!)(?=\d)", re.IGNORECASE)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]")


def plain(text: str) -> str:
    """For a title or a commit message, where even backticks protect nothing."""
    text = _ISSUE_URL.sub(r"\1 no. \2", text)
    text = _ISSUE.sub(lambda found: f"{found[1]} no. ".lstrip(), text)
    return _MENTION.sub("(at)", text)


def markdown(line: str) -> str:
    """One line that shows as it was written. A host may make a commit message of it."""
    pieces = (
        code(token.content)
        if token.type == "code_inline"
        else _MARKUP.sub(r"\\\g<0>", token.content)
        for token in _inline(plain(line))
    )
    return "".join(pieces).replace(r"\[redacted\]", "[redacted]")


def code(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text) if "`" in text else f"`{text}`"


def prose(text: str) -> list[str]:
    """The paragraphs and list items of some Markdown, without its headings, tables and code."""
    tokens = _BLOCKS.parse(text)
    pairs = pairwise(tokens)
    return [inner.content for outer, inner in pairs if outer.type == "paragraph_open"]


def _inline(line: str) -> list[Token]:
    return _SPANS.parseInline(line)[0].children or []
