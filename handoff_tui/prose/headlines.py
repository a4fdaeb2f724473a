"""A record's text where there is only a line or two for it."""

from functools import lru_cache

from handoff_tui.prose.pastes import gist
from handoff_tui.records import Record
from handoff_tui.shortening import unmarked


def headline(record: Record) -> str:
    if record.kind == "edit":
        return record.text
    return asked(record.text) if record.kind == "request" else unmarked(record.text)


@lru_cache(256)
def asked(prompt: str) -> str:
    """What the person typed, without what they pasted around it."""
    return unmarked(gist(prompt))
