"""The one account of a role's task, for a session that starts without it.

It is read from the graph, because the model that had the task may be out of quota.
"""

import re
from typing import NamedTuple

from handoff_tui.graph import passages, reads, task_reads
from handoff_tui.graph.store import Store
from handoff_tui.mail.wakes import SWITCH_MARK
from handoff_tui.prose.cutting import cut
from handoff_tui.prose.pastes import gist
from handoff_tui.records import Decision, Request
from handoff_tui.sessions import task_requests
from handoff_tui.sessions.attention import closing_question
from handoff_tui.text import abridged, count

_REQUESTS_READ = 200
_REQUESTS_SEARCHED = 20
_REAL_ANSWER = 40  # characters; "Done." says nothing of where the work stands
_LATER_IN_A_PROMPT = 24_000
_DROPPED = re.compile(
    r"\b(tried|attempt(ed)?|abandon\w*|dropp(ed|ing)|revert(ed|ing)|undid|g[ai]ve up|giving up"
    r"|roll(ed|ing) back|backed out|ruled out|dead end|(did|does|wo|will) ?(not|n['’]t) work)\b",
    re.IGNORECASE,
)


class Account(NamedTuple):
    first: Request
    later: list[Request]
    """The person's other requests."""
    last: Request
    answered: Request | None
    """The request with the last real answer."""
    unanswered_mail: list[Request]
    """Wakes whose turn never ended."""
    dropped: list[str]
    """What it said of attempts, apart from that answer."""
    decisions: list[Decision]
    """Closed ones too."""
    paths: list[str]
    settled: list[tuple[str, Request]]
    """Its questions, each with the person's reply, which may mean nothing alone."""


def of(store: Store, role: str) -> Account | None:
    if not (first := task_requests.first(store, role)):
        return None
    requests = task_reads.requests(store, role, first.at, _REQUESTS_READ) or [first]
    answers = [each for each in requests if each.outcome]
    real = [each for each in answers if len(each.outcome) >= _REAL_ANSWER] or answers
    since = answers[-1].at if answers else 0
    recent = [each.id for each in requests[-_REQUESTS_SEARCHED:]]
    remarks = [p for p in passages.said_for(store, recent) if p.source == "remark" and not p.closed]
    closings = (part for each in real[:-1][-_REQUESTS_SEARCHED:] for part in cut(each.outcome))
    said = dict.fromkeys([*closings, *(remark.text for remark in remarks)])
    is_woken = (each for each in requests if each.origin in ("system", "peer") and not each.request)
    return Account(
        first,
        [r for r in requests if r.origin in ("person", "command") and r.text and r.id != first.id],
        reads.one(store, Request, requests[-1].request) or requests[-1],
        real[-1] if real else None,
        [each for each in is_woken if each.text and each.at > since],
        [part for part in said if _DROPPED.search(part)],
        task_reads.decisions(store, role, first.at),
        task_reads.edited_paths(store, role, first.at),
        _settled(requests),
    )


def _settled(requests: list[Request]) -> list[tuple[str, Request]]:
    found, question = [], ""
    for request in requests:
        if request.origin == "person":
            found += [(question, request)] * bool(question and request.text)
            question = ""
        question = closing_question(request.outcome) or question  # mail may come in between
    return found


def first_prompt(account: Account | None) -> str:
    """For `switch`. It has only the person's words, whole; the briefing has all the rest."""
    if not account:
        return f"{SWITCH_MARK} There is no task yet. Say that you are ready, and wait."
    parts = [
        f"{SWITCH_MARK} Another session began it in this folder, and handoff's briefing says how "
        "far it came. Look at the files that it changed, then do what is left.",
        f"The task was:\n{account.first.text}",
    ]
    if account.later:
        texts = fitted([each.text for each in account.later], _LATER_IN_A_PROMPT)
        parts.append(f"Then came {count(len(texts), 'more instruction')}, which still hold:")
        parts += [f"{number}. {text}" for number, text in enumerate(texts, 1)]
    return "\n\n".join(parts)


def fitted(texts: list[str], room: int) -> list[str]:
    """The short ones whole. The long ones share what is left, and lose their pastes first."""
    share = room
    for shorter, length in enumerate(sorted(map(len, texts))):
        share = room // (len(texts) - shorter)
        if length > share:
            break
        room -= length
    return [text if len(text) <= share else abridged(gist(text), max(share, 20)) for text in texts]
