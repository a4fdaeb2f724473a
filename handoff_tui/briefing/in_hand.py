"""The work that a role has in hand, told after /clear, compaction, a restart or `switch`."""

from handoff_tui import wording
from handoff_tui.briefing import account, items
from handoff_tui.briefing.account import Account
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import reads
from handoff_tui.prose.pastes import gist
from handoff_tui.records import Decision
from handoff_tui.sessions import assignments
from handoff_tui.text import abridged, count

_LATER_SHOWN = 20
_DROPPED_SHOWN = 4
_SETTLED_SHOWN = 4
_LEFT_FOR_THE_REST = 1_500  # characters of the client's limit


def its_work(telling: Telling) -> None:
    """It may take twice the budget. What is told after it still has half of the budget."""
    store, session = telling.store, telling.member.session
    handover = telling.at_hand.roster.handover_of(session.role)
    found = account.of(store, session.role)
    if found and (handover or _is_needed(telling, found)):
        budget, limit = telling.budget, telling.client.hooks.context_limit - _LEFT_FOR_THE_REST
        telling.budget = min(2 * budget, limit)
        _add_account(telling, found, handover.paths if handover else None)
        telling.budget = max(budget, telling.budget - telling.room + budget // 2)
    for record in reads.open_needs(store, author=session.role)[-3:]:
        telling.add(
            f"You are waiting on {wording.who(record.to)} for {record.ref}: "
            f"{wording.quoted(record.text, 150)}"
        )


def _is_needed(telling: Telling, found: Account) -> bool:
    """Not for a session that has it in its context, nor for a fresh one after work that is done."""
    session = telling.member.session
    task = assignments.of(telling.store, session.role)
    is_open = bool(task.folder) and not (task.landed_at or task.finished_at or session.work.intent)
    return is_open or not found.last.outcome or bool(session.context.epoch)


def _add_account(telling: Telling, found: Account, changed: list[str] | None) -> None:
    """With git's list of `changed` files it is a switch, whose prompt has the person's words."""
    whole = telling.room
    files = _files(sorted({*found.paths, *(changed or ())}), whole // 4)
    asked = [found.first, *found.later[-_LATER_SHOWN:]] if changed is None else []
    said = [*(each.text for each in asked), found.answered.outcome if found.answered else ""]
    rest = whole // 4 if found.decisions or found.dropped else 0
    *requests, answer = account.fitted(said, (whole - len(files) - rest) * 9 // 10 - 50 * len(said))
    for request, text in zip(asked, requests, strict=True):
        more = f" (`handoff show {request.ref}` has it whole)" * (text != request.text)
        lead = "Your task" if request is found.first else "Then the person said"
        telling.add(f"{lead} ({request.ref}): {wording.quoted(text, len(text) + 1)}{more}")
    if asked and (left_out := len(found.later) - _LATER_SHOWN) > 0:
        telling.add(f"{count(left_out, 'earlier instruction')}: `handoff sessions` has them.")
    if found.answered:
        telling.add(
            f"You closed {found.answered.ref} with: {wording.quoted(answer, len(answer) + 1)}"
        )
    if not found.last.outcome:
        telling.add(f"Your last request ({found.last.ref}) is unfinished.")
    if files:
        telling.add(files)
    for question, reply in found.settled[-_SETTLED_SHOWN:]:
        asking, replying = wording.quoted(question, 200), wording.quoted(gist(reply.text), 80)
        telling.add(f"You asked {asking}, and {reply.ref} answered {replying}")
    for wake in found.unanswered_mail[-3:]:
        telling.add(f"You have not dealt with {wording.quoted(gist(wake.text), 400)}")
    for text in found.dropped[-_DROPPED_SHOWN:]:
        telling.add(f"Of what you tried, you said: {wording.quoted(abridged(text, 300))}")
    for decision in reversed(found.decisions):
        telling.left_out["decision"] += not _add_decision(telling, decision)


def _add_decision(telling: Telling, decision: Decision) -> bool:
    if not decision.closed:
        return bool(decision.muted) or telling.add(items.decision(telling, decision), decision)
    why = f": {wording.quoted(decision.closed_why, 200)}" if decision.closed_why else "."
    text = wording.quoted(decision.text, 200)
    return telling.add(f"You dropped {decision.ref}, {text}, which no longer stands{why}")


def _files(paths: list[str], room: int) -> str:
    names: list[str] = []
    for name in map(wording.name, paths):
        if (room := room - len(name) - 2) < 0:
            break
        names.append(name)
    more = f" and {len(paths) - len(names):,} more, which git lists" * (len(paths) > len(names))
    return f"Files changed for it: {', '.join(names)}{more}." if paths else ""
