"""The gate that text passes before it is stored: bounded, and cleared of secrets."""

import contextlib
import os

from handoff_tui.errors import HandoffError
from handoff_tui.events import STORED_TEXT_LIMIT, WRITTEN_TEXT_LIMIT
from handoff_tui.redaction.blocks import IS_A_SECRET
from handoff_tui.redaction.redact import redact
from handoff_tui.text import check_length

CUT_MARK = "\n[cut by handoff]"
_PROMPT_END = 8_000
_LOOKAHEAD = 8_000  # so that the redactor sees whole a secret that lies across the cut


def captured(text: str, limit: int = STORED_TEXT_LIMIT) -> str:
    """A prompt, outcome or patch: past the limit it is cut, and marked as cut."""
    clean = redact(text[: limit + _LOOKAHEAD])
    if len(clean) <= limit and len(text) <= limit + _LOOKAHEAD:
        return clean
    return clean[: limit - len(CUT_MARK)] + CUT_MARK


def captured_prompt(text: str) -> str:
    """A request often follows a long paste, so a prompt loses its middle."""
    if len(text) <= STORED_TEXT_LIMIT:
        return captured(text)
    tail = redact(text[-_PROMPT_END - _LOOKAHEAD :])
    head = captured(text, STORED_TEXT_LIMIT - _PROMPT_END - 1)
    # The first half is there only for the redactor, which may have shortened the whole.
    return f"{head}\n{tail[len(tail) // 2 :][-_PROMPT_END:]}"


def captured_patch(patch: str, file: str) -> str:
    """`file` is its name here, whose start may say what the changed lines are."""
    lead = ""
    if patch and file.lower().endswith((".csv", ".tsv", ".yaml", ".yml")) and os.path.isfile(file):
        with contextlib.suppress(OSError), open(file, errors="replace") as opened:
            start = opened.read(_LOOKAHEAD)
            if file.lower().endswith("sv"):
                lead = start.partition("\n")[0] + "\n"
            elif IS_A_SECRET.search(start):
                lead = "kind: Secret\n data:\n"
    return captured(lead + patch).split("\n", lead.count("\n"))[-1]


def written(text: str, what: str, limit: int = WRITTEN_TEXT_LIMIT) -> str:
    """A message, decision or need: it is stored whole or refused."""
    remedy = "Nothing was stored. Shorten it, or put the detail in a file and name that."
    check_length(text, limit, f"The {what}", remedy)
    if not text.replace("\0", "").strip():
        raise HandoffError(f"The {what} is empty. Say it in a sentence or two.")
    return redact(text.replace("\0", "").strip())
