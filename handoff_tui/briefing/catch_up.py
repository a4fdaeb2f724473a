"""All that briefings left out, or one role's recent work. Calling again goes on."""

from dataclasses import replace

from handoff_tui import wording
from handoff_tui.briefing import items, peers
from handoff_tui.briefing.telling import Telling
from handoff_tui.events import REPLY_LIMIT
from handoff_tui.graph import reads, sessions
from handoff_tui.graph.store import Role
from handoff_tui.records import Decision, Request, only
from handoff_tui.text import one_line

_SHORT_NEED = 900


def needs(telling: Telling) -> None:
    """A long one is given whole once, in parts if need be, and so crowds out nothing for good."""
    about, member = telling.cue.about, telling.member
    owed = reads.open_needs(telling.store, recipient=member.session.role)
    owed = [need for need in owed if not about or need.author == about.id]
    long = [need for need in owed if len(need.text) > _SHORT_NEED and not telling.agent]
    unread = [need for need in long if need.id not in member.caught_up]
    for need in unread:
        telling.left_out["need"] += not telling.add_mail(wording.in_full(need), need)
    for need in (need for need in owed if need not in unread):
        shown = replace(need, text=one_line(need.text, _SHORT_NEED)) if need in long else need
        if not telling.add(wording.need(shown, REPLY_LIMIT - 1_000), need):
            telling.left_out["need"] += 1
        elif need.queued and not telling.agent:
            telling.mail.append(need)


def decisions(telling: Telling) -> None:
    standing = [d for d in reads.latest(telling.store, Decision, 500) if not d.closed]
    if about := telling.cue.about:
        _add_work_of(telling, about)
        standing = [decision for decision in standing if decision.author == about.id]
        for decision in standing[:3]:  # asked for by name, so worth repeating
            telling.add(items.decision(telling, decision), decision)
    recorded = [decision for decision in standing if about or not decision.drawn]
    telling.left_out["decision"] += items.add_decisions(telling, recorded)


def changes(telling: Telling) -> None:
    peers.add_changes(telling, 0, by=telling.cue.about)


def _add_work_of(telling: Telling, role: Role) -> None:
    if last := sessions.latest_of(telling.store, role.id):
        place = f"{last.worktree} on {last.branch or 'no branch'}"
        telling.add(f"{role.name} is {last.state}, in {place}.")
    before = telling.cue.at + 1
    latest = reads.log(telling.store, 3, before=before, author=role.id, kind="request")
    for request in only(Request, latest):
        if line := wording.request(request, with_outcome=True):
            telling.add(line)
