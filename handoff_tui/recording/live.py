"""Recording a live session's event, with what follows from its records."""

from handoff_tui import events
from handoff_tui.mail import overlaps
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.prose.pastes import gist
from handoff_tui.recording.batch import Batch
from handoff_tui.recording.recorder import Recorder
from handoff_tui.sessions.roster import Member
from handoff_tui.settings import Current
from handoff_tui.text import one_line

_OVERLAPS_LOOKED_FOR = 20


class LiveRecorder:
    def __init__(self, recorder: Recorder, mailbox: Mailbox, settings: Current) -> None:
        self.recorder, self._mailbox, self._settings = recorder, mailbox, settings

    def record(self, member: Member, event: events.Event, request: str = "") -> Batch:
        """On the lane."""
        session = member.session
        batch = self.recorder.record(session, event, request)
        edits = [record for record in batch.drafts if record.kind == "edit"]
        if edits or batch.reads:
            member.files.update([edit.path for edit in edits], [path for _, path in batch.reads])
        for edit in edits[:_OVERLAPS_LOOKED_FOR]:
            overlaps.note_overlap(self._mailbox, edit, self._settings.of(member.variables))
        for record in batch.drafts:
            if record.id == session.work.intent:
                session.work.doing = one_line(gist(record.text), 200)
        return batch
