"""Stored text for a code host, where it must close no issue and notify nobody."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_SPANS = MarkdownIt("zero").enable("backticks")
_ISSUE_URL = re.compile(
    r"(?:https?://[\w.-]+|[\w-]+(?:\.[\w-]+)+)(?::\d+)?/(\S{1,200}?)/(?:-/)?"
    r"(?:issues|pulls?|pull-requests|merge_requests|discussions|work_items)/(\d+)[\w/#?=&-]*",
    re.IGNORECASE,
)
_OTHER_URL = re.compile(r"(https?://[\w./%~?=&+#@:-]+)")
_ISSUE = re.compile(r"(\w?)(?:#|(?<![^\W_])GH-|(?<!\w)!)(?=\d+(?![^\W_]))", re.IGNORECASE)
_MERGE_REQUEST = re.compile(r"(/[\w.-]+)!(?=\d)")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_ONE_WORD = re.compile(r"[@#][\w./-]+")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]")


def plain(text: str) -> str:
    """For a title or a commit message, where even backticks protect nothing."""
    parts = _OTHER_URL.split(_ISSUE_URL.sub(r"\1 no. \2", text))
    return "".join(part if number % 2 else _reworded(part) for number, part in enumerate(parts))


def _reworded(text: str) -> str:
    text = _MERGE_REQUEST.sub(r"\1 no. ", text)
    text = _ISSUE.sub(lambda found: f"{found[1]} no. ".lstrip(), text)
    return _MENTION.sub("(at)", text)


def markdown(line: str) -> str:
    """One line that shows as it was written."""
    return "".join(map(_piece, _inline(line))).replace(r"\[redacted\]", "[redacted]")


def _piece(token: Token) -> str:
    """A host may make a commit message of code too, but one word such as `@types/node` is safe."""
    if token.type != "code_inline":
        return _MARKUP.sub(r"\\\g<0>", plain(token.content))
    return code(token.content if _ONE_WORD.fullmatch(token.content) else plain(token.content))


def code(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text) if "`" in text else f"`{text}`"


def prose(text: str) -> list[str]:
    """The paragraphs and list items of some Markdown, without its headings, tables and code."""
    tokens = _BLOCKS.parse(text)
    pairs = pairwise(tokens)
    return [inner.content for outer, inner in pairs if outer.type == "paragraph_open"]


def _inline(line: str) -> list[Token]:
    return _SPANS.parseInline(line)[0].children or []
