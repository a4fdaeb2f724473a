"""The stretch of a session that the model reads: prompts, closing words, commits and paths.

It holds only stored, redacted text and no ref or time, so the same history gives the same prompt.
"""

import os
from dataclasses import dataclass
from typing import NamedTuple

from handoff_tui.graph import notes, passages
from handoff_tui.graph.store import Store
from handoff_tui.prose import pastes
from handoff_tui.records import Decision, Request
from handoff_tui.text import abridged, one_line

_LONGEST = 36_000  # characters for one call
_MOST_REQUESTS = 150
_PROMPT = 1_500
_PASTE = 1_200
_ANSWER = 2_500
_COMMITS = 1_500
_PATHS = 12
_KNOWN_SHOWN = 30


class Turn(NamedTuple):
    request: Request
    typed: str
    """The person's own words."""
    pasted: str
    """Prose that they only passed on. Logs and code are left out."""
    answer: str
    commits: str
    paths: list[str]

    def __str__(self) -> str:
        parts = {
            "PERSON": self.typed,
            "PASTED": self.pasted,
            "ASSISTANT": self.answer,
            "COMMITTED": self.commits,
            "FILES CHANGED": ", ".join(self.paths),
        }
        return "\n".join(f"{label}: {text}" for label, text in parts.items() if text)


@dataclass(frozen=True)
class Excerpt:
    turns: list[Turn]
    known: list[Decision]
    """The session's decisions, and its notes from earlier readings."""

    @property
    def through(self) -> int:
        return self.turns[-1].request.at

    def __str__(self) -> str:
        known = [f"- {one_line(record.text, 300)}" for record in self.known[-_KNOWN_SHOWN:]]
        already = "\n".join(["ALREADY NOTED:", *known, "", ""]) if known else ""
        turns = "\n\n".join(filter(None, map(str, self.turns)))
        return f"{already}<session>\n{turns.replace('</session', '< /session')}\n</session>"


def next_excerpt(store: Store, session: str, since: int) -> Excerpt | None:
    """From where the last reading stopped, up to an answered request."""
    requests = notes.requests_after(store, session, since, _MOST_REQUESTS)
    while requests and not requests[-1].outcome and len(requests) < _MOST_REQUESTS:
        requests.pop()
    ids = [request.id for request in requests]
    edits, commits = passages.edits_for(store, ids), notes.commit_messages(store, ids)
    turns: list[Turn] = []
    size = 0
    for request, following in zip(requests, [*requests[1:], None], strict=False):
        # The prompts of one turn share its closing words.
        is_last = not following or following.outcome != request.outcome
        paths = (path for _, path in edits.get(request.id, ()) if not os.path.isabs(path))
        turn = Turn(
            request,
            *_typed_and_pasted(request),
            abridged(request.outcome, _ANSWER) if is_last else "",
            abridged(commits.get(request.id, ""), _COMMITS),
            sorted(set(paths))[:_PATHS],
        )
        if turns and (size + len(str(turn)) > _LONGEST) and turns[-1].request.at < request.at:
            break
        turns, size = [*turns, turn], size + len(str(turn))
    return Excerpt(turns, notes.of_session(store, session)) if turns else None


def _typed_and_pasted(request: Request) -> tuple[str, str]:
    if request.origin not in ("person", "command"):
        return "", ""
    paragraphs, typed = pastes.paragraphs_typed(request.text), pastes.own_paragraphs(request.text)
    pasted = " ".join(paragraph for paragraph in paragraphs if paragraph not in typed)
    return abridged(" ".join(typed), _PROMPT), abridged(pasted, _PASTE)
