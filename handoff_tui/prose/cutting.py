"""Prose to passages: a few whole sentences each, without Markdown, code or pasted output."""

import re
from collections.abc import Iterator

from handoff_tui.prose.cues import is_chatter
from handoff_tui.text import printable

USUAL = 300
"""Sentences are gathered up to this many characters."""
LONGEST = 600
"""A longer sentence is split at its clauses, and a longer clause is no prose."""

_SHORT = 90  # a heading, a lead-in or an afterthought, which says little alone
_LEAST_LETTERS = 20
_FENCE = re.compile(r"\s*(?:```|~~~)")
_OPENER = re.compile(r"\s*(?:>\s*)*(?:(#{1,6})|[-*+•]|\d{1,3}[.)]|(\|))?(?(2)|(?:\s+|^))")
_RULE = re.compile(r"[\s|:=_*─━-]*")
_LINK = re.compile(r"!?\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]{1,600}?)(?<=\S)\1(?![\w*])")
_SENTENCE_END = re.compile(
    r"(?<!^\d\.)(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\.\.\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"')”]))\s+|(?<=[。！？])"
)
_CLAUSE_END = re.compile(r"(?<=[;；])\s*|\s+(?=[—–] )")
_COMMA = re.compile(r"(?<=[,，])\s*")
_WORD = re.compile(r"(?<!\S)[(\"'“]?[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"'”.,;:!?]*(?!\S)")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_ENDS = tuple(".!?:;,。！？：")


def cut(text: str, *, narrated: bool = False) -> list[str]:
    """In order. `narrated` text is a model's running commentary, whose chatter is left out."""
    passages: list[str] = []
    run: list[str] = []
    for paragraph, is_heading in _paragraphs(text):
        # A passage spans paragraphs only to give a short one its context.
        if is_heading or sum(map(len, run)) >= _SHORT:
            passages += _gathered(run)
            run = []
        elif run and not run[-1].endswith(_ENDS):
            run[-1] += "."
        for sentence in _sentences(paragraph):
            if narrated and is_chatter(sentence):
                passages += _gathered(run)
                run = []
            else:
                run.append(sentence)
    return [passage for passage in dict.fromkeys(passages + _gathered(run)) if is_prose(passage)]


def _paragraphs(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a heading. A list's item and a table's row count as paragraphs."""
    lines: list[str] = []
    fenced = False
    for line in [*printable(text).split("\n"), ""]:
        is_fence = bool(_FENCE.match(line)) and line.count("```") < 2
        fenced ^= is_fence
        is_blank = fenced or is_fence or _RULE.fullmatch(line)
        opener = _OPENER.match(line)
        opening = opener.group().strip(" \t>") if opener else ""
        if lines and (is_blank or opening):
            yield _plain(" ".join(lines)), False
            lines = []
        if is_blank:
            continue
        line = line[opener.end() if opener else 0 :]
        if opening.startswith("#"):
            yield _plain(line), True
        elif opening == "|":
            yield _plain("; ".join(filter(None, map(str.strip, line.split("|"))))), False
        else:
            lines.append(line)


def _plain(paragraph: str) -> str:
    return " ".join(_EMPHASIS.sub(r"\2", _LINK.sub(r"\1", paragraph)).replace("`", "").split())


def _sentences(paragraph: str) -> list[str]:
    pieces = _SENTENCE_END.split(paragraph)
    for finer in (_CLAUSE_END, _COMMA):
        pieces = [
            p for piece in pieces for p in (finer.split(piece) if piece[LONGEST:] else [piece])
        ]
    return [piece for piece in pieces if 0 < len(piece) <= LONGEST]


def _gathered(sentences: list[str]) -> list[str]:
    passages: list[str] = []
    for number, sentence in enumerate(sentences, start=1):
        last = passages[-1] if passages else ""
        would_dangle = len(last) < _SHORT or (number == len(sentences) and len(sentence) < _SHORT)
        if last and len(last) + len(sentence) < (USUAL + _SHORT if would_dangle else USUAL):
            passages[-1] = f"{last} {sentence}"
        else:
            passages.append(sentence)
    return passages


def is_prose(passage: str, share: float = 0.3, least: int = _LEAST_LETTERS) -> bool:
    """Logs, stack traces and code are mostly not plain words."""
    letters = sum(map(len, _WORD.findall(passage))) + 2 * len(_UNSPACED.findall(passage))
    return letters >= max(least, share * len(passage))
