"""A branch's requests as a reviewer needs them: what each meant, and the reasons that were said."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from handoff_tui.graph import branches, passages
from handoff_tui.graph.store import Store
from handoff_tui.prose import cues
from handoff_tui.prose.cutting import cut
from handoff_tui.reasons import proposals
from handoff_tui.reasons.explanation import explain
from handoff_tui.records import Record

_EDITS_EXPLAINED = 6
_REASONS = 2
_TABLE_ROW = re.compile(r"^[ \t]*\|.*$", re.MULTILINE)
_CUES_NEEDED = {"plan": 1, "closing": 1, "commit": 1, "remark": 2}


class Asked(NamedTuple):
    request: Record
    paths: list[str]
    proposal: str
    """What a request such as "yes" accepted."""
    subject: str
    """The request that it went on from, unless that is listed too."""
    reasons: list[str]
    result: str
    """Only where there is no reason."""


def behind(store: Store, edits: Iterable[Record], decided: Container[str]) -> list[Asked]:
    """Oldest first, with nothing said twice. A request in `decided` has its reasons elsewhere."""
    found, said = [], set[str]()

    def fresh(texts: Iterable[str], limit: int = 1) -> list[str]:
        chosen = [text for text in dict.fromkeys(texts) if text and text not in said][:limit]
        said.update(chosen)
        return chosen

    for request, own in _by_request(store, edits):
        said.add(request.text)
        proposal, earlier = proposals.accepted_by(store, request) or ("", None)
        is_open = request.id not in decided
        reasons = fresh(_reasons(store, own), _REASONS) if is_open else []
        result = fresh(_result(store, request)) if is_open and not reasons else []
        paths = list(dict.fromkeys(edit.path for edit in own))
        # One that changed files is listed already, or else is another branch's.
        is_talk = earlier and not branches.requests_with_edits(store, [earlier.id])
        subject = fresh([earlier.text] if earlier and is_talk else [])
        found.append(Asked(request, paths, proposal, "".join(subject), reasons, "".join(result)))
    return found


def _by_request(store: Store, edits: Iterable[Record]) -> Iterable[tuple[Record, list[Record]]]:
    ordered = sorted({e.id: e for e in edits}.values(), key=lambda edit: (edit.at, edit.seq))
    samples = {edit.request: edit for edit in ordered}
    requests = {key: explain(store, edit).request for key, edit in samples.items()}
    found: dict[str, tuple[Record, list[Record]]] = {}
    for edit in ordered:
        if (request := requests[edit.request]) and request.text:
            found.setdefault(request.id, (request, []))[1].append(edit)
    return found.values()


def _reasons(store: Store, edits: list[Record]) -> Iterator[str]:
    """Not comments, which are in the diff. A remark is mostly about the work, not the code."""
    for edit in [*{edit.path: edit for edit in edits}.values()][:_EDITS_EXPLAINED]:
        passage = explain(store, edit).passage
        needed = _CUES_NEEDED.get(passage.source) if passage else None
        if passage and needed:
            yield from (
                part for part in cut(passage.text, narrated=True) if _explains(part, needed)
            )


def _result(store: Store, request: Record) -> list[str]:
    """The part of the closing words that explains most, or else their start."""
    retracted = {p.text for p in passages.said_for(store, [request.id]) if p.closed}
    parts = [part for part in cut(request.outcome, narrated=True) if part not in retracted]
    prose = cut(_TABLE_ROW.sub("", request.outcome), narrated=True)
    parts = [part for part in parts if part in prose] or parts
    return sorted(parts, key=lambda part: (cues.is_open(part), not _explains(part)))[:1]


def _explains(text: str, needed: int = 1) -> bool:
    return cues.reasons_in(text) >= needed and not cues.is_open(text)
