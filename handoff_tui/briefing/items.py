"""The two items that many sources add: a decision, and a change with its explanation."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from handoff_tui import wording
from handoff_tui.briefing.telling import Telling
from handoff_tui.events import now
from handoff_tui.graph import passages, reads, renames
from handoff_tui.prose.pastes import gist
from handoff_tui.reasons.explanation import Explanation, explain, is_complete
from handoff_tui.records import Decision, Edit, Passage, Record, Request
from handoff_tui.text import abridged

_STILL_AT_IT = 15 * 60_000
_BESIDE_A_DECISION = 400  # characters of heading, author and closing line


def may_tell(telling: Telling, decision: Decision) -> bool:
    """Whether it is for this session, and still worth saying."""
    session = telling.member.session
    if decision.closed or decision.muted or decision.recipient not in ("", session.role):
        return False
    # A client loads its own memory itself.
    return not decision.drawn or not (
        decision.origin == session.client or _has_aged(telling, decision)
    )


def _has_aged(telling: Telling, note: Decision) -> bool:
    """None of its files or identifiers exists any more, in any checkout."""
    roots = {telling.member.session.worktree, *telling.member.branching.views}
    has_file = any(
        os.path.exists(os.path.join(root, renames.name_in(telling.store, root, path)))
        for root in roots
        for path in note.files
    )
    has_name = not telling.at_hand.memory.gone_names.issuperset(note.names)
    return bool(note.files or note.names) and not (has_file or has_name)


def add_decisions(telling: Telling, decisions: Iterable[Decision]) -> int:
    """Returns how many did not fit."""
    new = (d for d in decisions if not telling.knows(d) and may_tell(telling, d))
    return sum(not telling.add(decision(telling, record), record) for record in new)


def decision(telling: Telling, record: Decision) -> str:
    """Whole, unless no briefing would ever have room for that."""
    record, room = telling.member.placed(record), telling.budget - _BESIDE_A_DECISION
    if len(record.text) + len(record.reason) > (room := min(room, wording.WHOLE)):
        text = abridged(record.text, max(room // 4, 40))
        record = replace(record, text=text, reason=abridged(record.reason, max(room // 2, 40)))
    return wording.whole(record)


def add_change(telling: Telling, edit: Edit) -> bool:
    line, records = change(telling, edit)
    return telling.add(line, *records)


def change(telling: Telling, edit: Edit) -> tuple[str, list[Record]]:
    """Who changed a file and why, and the records that this tells."""
    member, store, found = telling.member, telling.store, explain(telling.store, edit)
    parts = [wording.change(member.placed(edit), member.session.branch, member.session.worktree)]
    mate = store.teammates.get(edit.author)
    if mate and mate.branch == edit.branch and now() - edit.at < _STILL_AT_IT:
        parts.append("That teammate is changing this file now.")
    if (path := renames.name_in(store, member.session.worktree, edit.path)) != edit.path:
        parts.append(f"That file is now {wording.name(path)}.")
    parts += [wording.request(found.request, with_outcome=False)] if found.request else []
    if found.proposal:
        parts.append(f"That accepted: {wording.quoted(found.proposal)}.")
    elif found.asked:
        parts.append(
            f"That followed {found.asked.ref}: {wording.quoted(gist(found.asked.text), 200)}."
        )
    why, told = reason(telling, found)
    # Its last edit may have been a trifle, which leaves the reason for the earlier ones standing.
    shaping = reads.decisions_shaping(store, edit.path, 2, edit.author)
    earlier = [
        d for d in shaping if d not in told and not telling.knows(d) and may_tell(telling, d)
    ]
    parts += [why, *(f"Earlier, for this file: {decision(telling, d)}" for d in earlier)]
    if not is_complete(store, found):
        telling.unexplained.append(edit)
    line = " ".join(filter(None, parts))
    return line, [edit, *told, *earlier, *_passages_in(telling, line, found.request)]


def reason(telling: Telling, found: Explanation) -> tuple[str, Sequence[Record]]:
    """The decisions that stand, or else the passage, or else the closing words."""
    if standing := [d for d in found.decisions if may_tell(telling, d)][:2]:
        worded = (
            f"Why: {d.ref}, {'above' if d.id in telling.lessons else 'which you know'}."
            if telling.knows(d)
            else f"Why: {decision(telling, d)}"
            for d in standing
        )
        return " ".join(worded), standing
    if found.decisions:  # the words of its turn would repeat what was closed or muted
        return "", []
    if (passage := found.passage) and telling.settings.passages:
        is_known = passage.session == telling.member.session.id or telling.knows(passage)
        return ("", []) if is_known else (f"Why: {wording.passage(passage)}", [passage])
    if found.request and found.request.outcome:
        return wording.outcome(found.request), [found.request]
    return "", []


def _passages_in(telling: Telling, line: str, request: Request | None) -> list[Passage]:
    """A short prompt or closing that is quoted whole need not come again as a passage."""
    if not request or not telling.store.last_number("passage"):
        return []
    said = passages.said_for(telling.store, [request.id])
    return [p for p in said if wording.quoted(p.text)[1:-1] in line and not telling.knows(p)]
