"""Why a session needs the person, as far as the session itself shows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from handoff_tui.graph.session import Session
from handoff_tui.protocol.task_calls import Attention
from handoff_tui.records import Request
from handoff_tui.shortening import unmarked
from handoff_tui.text import one_line

CONTEXT_FULL = re.compile(
    r"(prompt|input) is too long|context[ _](window|length|limit)|too many tokens|token count",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"(usage|rate|session|weekly|daily|hour|token|spend(ing)?)[ _-]?limit|limit reached|quota"
    r"|(hit|reached) your\b.*limit|\b429\b|too many requests|resource.exhausted|credit balance"
    rf"|out of .*(usage|credits)|{CONTEXT_FULL.pattern}",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"(?:^|(?<=[.!:] ))(?:(?![.!] ).)+[?？](?=[\s*_\"'”)]|$)")
_CHOICE = re.compile(r"\s*(?:[-*•]|\w[.)]) ")
_AFTERTHOUGHT = 160  # characters that may follow a closing question, as in "If so, I'll add it."


class Flag(NamedTuple):
    kind: Attention
    detail: str
    cause: str
    """Tells this from a later flag of its kind."""


def of_session(session: Session, latest: Sequence[Request]) -> Flag | None:
    """`latest` has its last requests, oldest first."""
    cause = f"{session.id} {session.state_at}"
    if session.state == "waiting":
        return Flag("asks", session.detail, f"{cause} {session.last_at}")
    if session.state == "paused" and session.detail != "interrupted":
        return Flag("limit" if is_at_limit(session) else "failed", session.detail, cause)
    if session.state == "ended" and session.detail == "killed" and session.process.pid_started:
        return Flag("crashed", "Its client ended without a word", cause)
    # Mail may have woken it since it asked, and that is no answer.
    for request in reversed(latest) if session.state == "idle" else ():
        if question := closing_question(request.outcome):
            return Flag("asks", question, request.id)
        if request.origin != "system":
            break
    return None


def is_at_limit(session: Session) -> bool:
    return session.state == "paused" and bool(_LIMIT.search(session.detail))


def closing_question(answer: str) -> str:
    """One that ends the answer, or that only its choices or a short remark follow."""
    lines, after = answer[-1_500:].rpartition("```")[2].strip().split("\n"), 0
    for line in map(unmarked, reversed(lines)):
        is_choice = _CHOICE.match(line)
        if found := list(_QUESTION.finditer(line)):
            rest = len(line) - found[-1].end()
            return one_line(found[-1][0], 200) if after + rest <= _AFTERTHOUGHT else ""
        if (after := after + (0 if is_choice else len(line))) > _AFTERTHOUGHT:
            break
    return ""
