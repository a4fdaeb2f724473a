"""Take secrets out of text before it reaches any file of ours."""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from handoff_tui.redaction import assignments, blocks, formats, prose, seeds, tables
from handoff_tui.redaction.values import REDACTED, Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_RULES = (formats.find, assignments.find, prose.find, tables.find, blocks.find, seeds.find)
_MOST_PASSES = 4
# Kingfisher also reports the public halves of credentials, such as hosts and client ids.
_PUBLIC_PART = re.compile(r"-(id|url|host|domain|name|username|address|repository)(\.\d+)?$")
_KEY_LIKE = re.compile(r"[A-Za-z]{20}|(?=[A-Za-z]{0,11}\d)[A-Za-z0-9]{12}")
_LINE_LEAD = re.compile(r"[+\- ]?[ \t]*")

_loading = threading.Lock()
_scanner: "Scanner | None" = None


def warm() -> None:
    """Compile the provider rules now, so that the first text does not wait for them."""
    _loaded_scanner()


def redact(text: str) -> str:
    """The text with `[redacted]` for each secret, and with as many lines as before."""
    # Removing one secret can bring another within reach of the word that gives it away.
    for _ in range(_MOST_PASSES):
        cleaned = _replace(text, _find(text))
        if cleaned == text:
            break
        text = cleaned
    return text


def secrets_in(text: str) -> set[str]:
    """What a first pass of `redact` takes out."""
    return {text[start:end] for start, end in _find(text)}


def _find(text: str) -> Iterator[Span]:
    if len(text) < 6:
        return
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    yield from (ours := [span for rule in _RULES for span in rule(text, lowered)])
    # The first compile takes ten seconds. Only text that could hold a key waits for it.
    if _scanner or not _loading.locked() or _KEY_LIKE.search(_replace(text, ours)):
        yield from _provider_keys(text)


def _provider_keys(text: str) -> Iterator[Span]:
    # One byte a character keeps the offsets right; NULs would pass for UTF-16.
    data = text.encode("ascii", "replace").replace(b"\0", b" ")
    for finding in _loaded_scanner().scan(data):
        if finding.rule_id.endswith("generic-credential-uri"):
            continue  # our own rule for URLs also knows a placeholder from a password
        if finding.visible or not _PUBLIC_PART.search(finding.rule_id):
            location = finding.location
            yield location["start_offset"], location["end_offset"]


def _loaded_scanner() -> "Scanner":
    global _scanner
    with _loading:
        if _scanner is None:
            from kingfisher_sdk import Rules, Scanner

            # Beside our bytecode, so that every HOME which runs this install finds it.
            cache = Path(__file__).with_name("__pycache__") / "rules"
            _scanner = Scanner(Rules(cache_dir=cache if os.access(__file__, os.W_OK) else None))
        return _scanner


def _replace(text: str, spans: Iterable[Span]) -> str:
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        elif start < end:
            merged.append([start, end])
    pieces, position = [], 0
    for start, end in merged:
        pieces += [text[position:start], _blank(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _blank(secret: str) -> str:
    """Later lines keep their diff sign and indentation, so a patch stays aligned."""
    first, *later = secret.split("\n")
    lines = [REDACTED if first.strip() else first]
    for line in later:
        lead = match.group() if (match := _LINE_LEAD.match(line)) else ""
        lines.append(lead + REDACTED if line[len(lead) :].strip() else line)
    return "\n".join(lines)
