"""Telling what a person typed from what they pasted around it, by its shape and in any language."""

import re
from collections import Counter
from itertools import groupby

from handoff_tui.prose.cutting import is_prose

LONGEST_TYPED = 1_000
"""People seldom type more prose than this. Of a longer text only the short ends are theirs."""

WOKEN = "Woken by "
"""How the request of a turn that mail began is stored, so that `forget` finds what it quotes."""

_LONGEST_END = 400
_LOOKED_AT = 40_000  # characters at each end
_ALIKE = 4  # lines that start the same way are a listing or a log
_MARKED = re.compile(
    r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)|<(pasted[\w-]*)[^>]*>.*?(?:</\2>|\Z)"
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_PRINTED = re.compile(r"\t| {4}|\s*(?:[$❯>\[{}]|\W?\d+[-/:.]\d|\w+=\S|[A-Z]{4,}\b[:\s]|\S+:\d+:)")


def request_in(prompt: str) -> str:
    """The person's own words, a paragraph to a line. Empty for a paste alone."""
    return "\n".join(own_paragraphs(prompt) or paragraphs_typed(prompt)[:1])


def own_paragraphs(prompt: str) -> list[str]:
    typed = paragraphs_typed(prompt)
    if sum(map(len, typed)) <= LONGEST_TYPED:
        return typed
    return [end for end in dict.fromkeys((typed[0], typed[-1])) if len(end) <= _LONGEST_END]


def gist(prompt: str) -> str:
    """What to show of a prompt where there is no room for all of it."""
    prompt = prompt.removeprefix(WOKEN)
    return prompt if len(prompt) <= _LONGEST_END // 2 else request_in(prompt) or prompt


def paragraphs_typed(prompt: str) -> list[str]:
    """All that is not marked as a paste, nor looks like a program's output."""
    if len(prompt) > 2 * _LOOKED_AT:
        prompt = f"{prompt[:_LOOKED_AT]}\n{prompt[-_LOOKED_AT:]}"
    lines = _MARKED.sub("\n", prompt.replace("\r\n", "\n")).split("\n")
    starts = Counter(map(_start, lines))
    blocks = [[*block] for is_text, block in groupby(lines, _has_text) if is_text]
    printed = [[_is_printed(line, starts) for line in block] for block in blocks]
    has_paste = sum(map(sum, printed)) > 1
    found = []
    for block, flags in zip(blocks, printed, strict=True):
        if has_paste and any(flags):  # a sentence amid output is output too
            first, after = flags.index(True), len(flags) - flags[::-1].index(True)
            found += [block[:first], block[after:]]
        else:
            found.append(block)
    return [" ".join(" ".join(block).split()) for block in found if block]


def _has_text(line: str) -> bool:
    return bool(line.strip())


def _start(line: str) -> str:
    return "" if _BULLET.match(line) else re.sub(r"\d+", "0", "".join(line.split()[:1]))


def _is_printed(line: str, starts: Counter[str]) -> bool:
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    elif _PRINTED.match(line):
        return True
    elif starts[start := _start(line)] >= _ALIKE:
        return not start.isalpha() or starts[start] >= 2 * _ALIKE
    return not is_prose(line[:1_000], share=0.4, least=2)
