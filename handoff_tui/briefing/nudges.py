"""The two times that handoff asks something of a session: before an edit, and after a turn."""

from collections.abc import Sequence

from handoff_tui import events, wording
from handoff_tui.briefing import news
from handoff_tui.briefing.telling import Telling
from handoff_tui.graph import reads
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.records import Record
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings

BRANCH_NOTICE = "branch"
_FILES_CHECKED = 100
_HELD = (
    "This is not an error: handoff held this edit once, so that you know the following first. "
    f"Adjust the edit if you need to, or repeat it and it will go through. {wording.FRAME}"
)


def before_edit(
    member: Member,
    mailbox: Mailbox,
    event: events.ToolEvent,
    path: str,
    worktree: str,
    settings: Settings,
    others: Sequence[str] = (),
) -> Telling:
    """Hold the edit for a recent, certain change in the same worktree that it has not heard of.

    Context added here would reach the model only with the edit's result, which is too late.
    `others` are the further files of a patch.
    """
    session = member.session
    telling = Telling(member, "hold", settings.prompt_budget, event.agent)
    if may_hold := settings.hold_edits and not session.headless:
        telling.heading = _HELD
    for record in news.pending_mail(telling, mailbox):
        if record.subkind == BRANCH_NOTICE:
            telling.add_mail(wording.message(record), record)
    since = event.at - int(settings.hold_minutes * 60_000)
    for each in [path, *others][:_FILES_CHECKED] if may_hold else ():
        recent = reads.edits_by_others(member.store, each, session.role, since)
        for edit in _unheard(telling, recent, worktree):
            news.add_change(telling, edit)
            telling.lessons.setdefault(edit.id, "hold")  # even if it did not fit: hold only once
    telling.hold = may_hold and bool(telling.lines)
    return telling


def _unheard(telling: Telling, recent: list[Record], worktree: str) -> list[Record]:
    """Each role's last certain edit here, unless a later one or its request has been told."""
    heard = {edit.request for edit in recent if telling.knows(edit)}
    latest: dict[str, Record] = {}
    for edit in recent:
        if edit.request in heard or (not edit.inferred and edit.worktree == worktree):
            latest.setdefault(edit.author, edit)
    return [edit for edit in latest.values() if edit.request not in heard]


def reminder(member: Member, event: events.Stopped, settings: Settings) -> str:
    """Ask for the why after a turn that changed several files and recorded no decision."""
    session = member.session
    # The reminder prolongs the turn, and a headless run would print our turn's words as its answer.
    if not settings.remind_decisions or event.continued or session.headless:
        return ""
    recently = 0 <= event.at - session.reminded_at < settings.remind_minutes * 60_000
    if recently or session.reminded_turn == session.turn:
        return ""
    requests = [r.id for r in reads.requests_in_turn(member.store, session.id, session.turn)]
    changed = len(reads.paths_edited_for(member.store, requests))
    if changed < max(settings.remind_files, 1) or reads.led_to_decision(member.store, requests):
        return ""
    session.reminded_at, session.reminded_turn = event.at, session.turn
    return (
        f"[handoff] This turn changed {changed} files and recorded no decision. If you made a "
        "choice that other sessions should follow, call record_decision with its reason. "
        "If not, just stop."
    )
