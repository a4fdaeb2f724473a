"""Messages, notices and needs in a briefing."""

from collections.abc import Iterable
from dataclasses import replace

from handoff_tui import wording
from handoff_tui.briefing import items
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import reads
from handoff_tui.mail.notices import Notice
from handoff_tui.mail.replies import is_reply
from handoff_tui.records import COORDINATOR, Mail, Need, Record

_WORTH_REPEATING = 100  # characters of a reason; so short a one is cheaper than looking back


def messages(telling: Telling) -> None:
    """Those that do not fit keep their order and come next."""
    waiting = [record for record in _pending(telling) if record.kind == "message"]
    for position, record in enumerate(waiting):
        line, cited = _worded(telling, record)
        if not telling.add_mail(line, record, *cited):
            telling.left_out["message"] += len(waiting) - position
            return


def branch_change(telling: Telling) -> None:
    for record in _pending(telling):
        if record.subkind == Notice.BRANCH_CHANGED.subkind:
            telling.hold_if_allowed()
            telling.add_mail(wording.message(record), record)


def open_needs(telling: Telling) -> None:
    _add_needs(telling, reads.open_needs(telling.store, recipient=telling.member.session.role))


def new_needs(telling: Telling) -> None:
    _add_needs(telling, [record for record in _pending(telling) if record.kind == "need"])


def _pending(telling: Telling) -> list[Mail]:
    if telling.agent:
        return []  # a subagent never takes its parent's mail
    waiting = telling.at_hand.mailbox.waiting_for(telling.member.session.role)
    member = telling.member
    if member.is_handing_over:
        return []
    return [r for r in waiting if r.id not in member.taking and not is_reply(member, r)]


def _worded(telling: Telling, mail: Mail) -> tuple[str, list[Record]]:
    """A notice comes with what it cites, as that stands now and for this reader."""
    parts, told = [wording.message(mail)], list[Record]()
    for cited in reads.by_ids(telling.store, mail.cites if mail.role == COORDINATOR else ()):
        if cited.kind == "edit":
            line, records = items.change(telling, cited)
            parts, told = [*parts, line], told + records
        elif cited.kind == "need":
            parts.append(f"{cited.ref} is: {wording.quoted(cited.text, 300)}")
        elif cited.kind == "decision" and cited not in told and items.may_tell(telling, cited):
            is_stale = len(cited.reason) > _WORTH_REPEATING and telling.knows(cited)
            worded = items.decision(telling, replace(cited, reason="") if is_stale else cited)
            parts, told = [*parts, worded], [*told, cited]
    return " ".join(parts), told


def _add_needs(telling: Telling, needs: Iterable[Need]) -> None:
    member = telling.member
    for need in (need for need in needs if need.id not in member.told):
        # Between two sessions on the main branch, the branch goes without saying.
        is_plain = need.branch == member.session.branch == member.branching.base
        if not telling.add(wording.need(replace(need, branch="") if is_plain else need), need):
            telling.left_out["need"] += 1
        elif need.queued:
            telling.mail.append(need)
