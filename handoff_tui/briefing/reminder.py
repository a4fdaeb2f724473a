"""The one thing that handoff asks of a session: to say why, after a busy turn."""

from handoff_tui import events
from handoff_tui.graph import reads
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Settings


def reminder(member: Member, event: events.Stopped, settings: Settings) -> str:
    """Ask for the why after a turn that changed several files and recorded no decision."""
    session = member.session
    # The reminder prolongs the turn, and a headless run would print our turn's words as its answer.
    if not settings.remind_decisions or event.continued or session.process.headless:
        return ""
    recently = 0 <= event.at - session.context.reminded_at < settings.remind_minutes * 60_000
    if recently or session.context.reminded_turn == session.work.turn:
        return ""
    requests = [r.id for r in reads.requests_in_turn(member.store, session.id, session.work.turn)]
    changed = len(reads.paths_edited_for(member.store, requests))
    if changed < max(settings.remind_files, 1) or reads.led_to_decision(member.store, requests):
        return ""
    session.context.reminded_at, session.context.reminded_turn = event.at, session.work.turn
    return (
        f"[handoff] This turn changed {changed} files and recorded no decision. If you made a "
        "choice that other sessions should follow, call record_decision with its reason. "
        "If not, just stop."
    )
