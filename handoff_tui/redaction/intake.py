"""The gate that text passes before it is stored: bounded, and cleared of secrets."""

from handoff_tui.errors import HandoffError
from handoff_tui.events import STORED_TEXT_LIMIT, WRITTEN_TEXT_LIMIT
from handoff_tui.redaction.redact import redact

CUT_MARK = "\n[cut by handoff]"
_LOOKAHEAD = 8_000  # so that the redactor sees whole a secret that lies across the cut


def captured(text: str, limit: int = STORED_TEXT_LIMIT) -> str:
    """A prompt, outcome or patch: past the limit it is cut, and marked as cut."""
    clean = redact(text[: limit + _LOOKAHEAD])
    if len(clean) <= limit and len(text) <= limit + _LOOKAHEAD:
        return clean
    return clean[: limit - len(CUT_MARK)] + CUT_MARK


def written(text: str, what: str, limit: int = WRITTEN_TEXT_LIMIT) -> str:
    """A message, decision or need: it is stored whole or refused."""
    if len(text) > limit:
        raise HandoffError(
            f"The {what} has {len(text):,} characters and the limit is {limit:,}. "
            "Nothing was stored. Shorten it, or put the detail in a file and name that."
        )
    if not text.replace("\0", "").strip():
        raise HandoffError(f"The {what} is empty. Say it in a sentence or two.")
    return redact(text.replace("\0", "").strip())
