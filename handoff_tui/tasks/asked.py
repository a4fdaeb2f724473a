"""What came of a branch's requests, and the reasons that were said. Never a prompt itself."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from handoff_tui.graph import passages
from handoff_tui.graph.store import Store
from handoff_tui.prose import cues
from handoff_tui.prose.cutting import cut
from handoff_tui.reasons.explanation import Explanation, explain
from handoff_tui.records import Edit, Request
from handoff_tui.tasks import inert

_REQUESTS_EXPLAINED = 8  # a description has no room for more
_EDITS_EXPLAINED = 4
_REASONS = 2
_LEAST_WORDS = 3
_CUES_NEEDED = {"plan": 1, "closing": 1, "commit": 1, "remark": 2}


class Outcome(NamedTuple):
    paths: list[str]
    result: str
    """How its closing words begin, or else the proposal that it accepted."""
    reasons: list[str]


def behind(store: Store, edits: Iterable[Edit], decided: Container[str]) -> list[Outcome]:
    """Of the requests that changed most, oldest first, with nothing said twice.

    A request in `decided` has its reasons elsewhere.
    """
    by_request: dict[str, dict[str, Edit]] = {}
    for edit in sorted(edits, key=lambda edit: (edit.at, edit.seq)):
        by_request.setdefault(edit.request, {})[edit.path] = edit
    largest = sorted(by_request, key=lambda key: -len(by_request[key]))[:_REQUESTS_EXPLAINED]
    found, said = [], set[str]()

    def fresh(texts: Iterable[str], limit: int) -> list[str]:
        chosen = [text for text in dict.fromkeys(texts) if text and text not in said][:limit]
        said.update(chosen)
        return chosen

    for key, own in by_request.items():
        if key in largest:
            explained = [explain(store, edit) for edit in [*own.values()][:_EDITS_EXPLAINED]]
            closing = _closing(store, explained[0].request)
            stated = [*_reasons(explained), *filter(_explains, closing)]
            reasons = fresh(stated, _REASONS) if key not in decided else []
            result = fresh([*closing[:1], explained[0].proposal], 1)
            found.append(Outcome(list(own), "".join(result), reasons))
    return found


def _reasons(explained: list[Explanation]) -> Iterator[str]:
    """Not comments, which are in the diff. A remark is mostly about the work, not the code."""
    for passage in filter(None, (each.passage for each in explained)):
        if needed := _CUES_NEEDED.get(passage.source):
            parts = cut(passage.text, narrated=True)
            yield from (part for part in parts if _explains(part, needed))


def _closing(store: Store, request: Request | None) -> list[str]:
    """Its statements, without the questions and offers that were meant for the person."""
    if not request or not request.outcome:
        return []
    retracted = {p.text for p in passages.said_for(store, [request.id]) if p.closed}
    blocks = inert.prose(request.outcome)
    parts = (part for block in blocks for part in cut(block, narrated=True) or [block])
    return [
        part
        for part in parts
        if len(part.split()) >= _LEAST_WORDS and not part.endswith(":")
        if part not in retracted and not cues.is_open(part)
    ]


def _explains(text: str, needed: int = 1) -> bool:
    return cues.reasons_in(text) >= needed and not cues.is_open(text)
