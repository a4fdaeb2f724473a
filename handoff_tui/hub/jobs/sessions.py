"""Keeping live sessions, their mail and their records true where no hook reports."""

from handoff_tui.events import BUSY, now
from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import job
from handoff_tui.mail import coordinator
from handoff_tui.sessions import permissions
from handoff_tui.tasks import digest


@job(seconds=0.5)
def catch_up_from_transcripts(hub: Hub) -> None:
    hub.backlog.read_due()


@job(seconds=0.5, on_lane=True)
def note_answers(hub: Hub) -> None:
    if permissions.note_answers(hub.roster, now()):
        hub.changed()


@job(seconds=1, on_lane=True)
def watch_sessions(hub: Hub) -> None:
    hub.current.refresh()
    hub.hooks.watch_sessions(now())


@job(seconds=1)
def notice_unreported_ends(hub: Hub) -> None:
    """Some clients run no hook when a turn is interrupted, or when the model fails."""
    for member in list(hub.roster.members.values()):
        session = member.session
        if session.state in BUSY and (
            end := member.client.transcripts.unreported_end(
                session.id, session.process.transcript, session.last_at
            )
        ):
            hub.on_lane(hub.hooks.noticed, end)


@job(seconds=2, on_lane=True)
def remind_of_needs(hub: Hub) -> None:
    own = {m.session.role: hub.current.of(m.variables) for m in hub.roster.members.values()}
    if coordinator.remind_of_needs(hub.mailbox, hub.settings, now(), own):
        hub.waiters.ring()
        hub.changed()


@job(seconds=1)
def write_digests(hub: Hub) -> None:
    if digest.is_due(hub.store, hub.settings, now()):
        hub.on_lane(digest.post, hub.mailbox, hub.overview.roles(afresh=True))
        hub.changed()
    hub.stopping.wait(hub.settings.digest_minutes)  # a sixtieth of the period


@job(seconds=1, on_lane=True)
def read_missed_events(hub: Hub) -> None:
    for missed in hub.backlog.missed_events():
        hub.hooks.missed(missed.event, missed.session, missed.at)
