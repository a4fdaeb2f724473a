"""Ids for prompts and tool calls to which a client's hooks give none.

An id is made of what was asked and of how often that has been done in the session. A transcript is
counted through, and a hook takes the first number that is not stored, so both arrive at one id.
"""

import itertools
from collections import Counter
from collections.abc import Callable

from handoff_tui.clients.interface import Stored
from handoff_tui.events import STORED_TEXT_LIMIT, derive_id

_TRIED_AT_ONCE = 32


class Count:
    """For a transcript."""

    def __init__(self) -> None:
        self._times: Counter[tuple[str, str]] = Counter()

    def next_id(self, session: str, key: str) -> str:
        self._times[session, key] += 1
        return numbered(session, key, self._times[session, key] - 1)


def prompt_key(text: str) -> str:
    return derive_id(" ".join(text[: 2 * STORED_TEXT_LIMIT].split()))


def numbered(session: str, key: str, number: int) -> str:
    return derive_id(session, key, str(number))


def first_free(
    session: str, key: str, stored: Stored, record_id: Callable[[str], str] = str
) -> str:
    """For a hook."""
    for start in itertools.count(0, _TRIED_AT_ONCE):
        ids = [numbered(session, key, number) for number in range(start, start + _TRIED_AT_ONCE)]
        taken = stored([record_id(id) for id in ids])
        if free := next((id for id in ids if record_id(id) not in taken), ""):
            break
    return free
