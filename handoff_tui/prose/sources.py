"""Where a passage comes from, and how that is put. Tools import this, so it is light."""

import time
from collections.abc import Callable

from handoff_tui.records import Passage

_PHRASES = {
    "prompt": "said by {person} to {role}",
    "plan": "said in a plan by {role}",
    "remark": "said by {role}",
    "closing": "said by {role}",
    "commit": "said in a commit by {role}",
    "comment": "said in a comment by {role}",
}
SOURCES = tuple(_PHRASES)


def origin_of(passage: Passage, who: Callable[[str], str] = str) -> str:
    """Such as `said in a commit by backend, 2026-03-14`."""
    phrase = _PHRASES.get(passage.source, _PHRASES["remark"])
    person = f"{passage.person}, a teammate," if passage.person else "the person"
    return f"{phrase.format(role=who(passage.role), person=person)}, {day_of(passage.at)}"


def day_of(at: int) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at / 1000))
