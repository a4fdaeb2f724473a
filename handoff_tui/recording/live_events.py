"""What is recorded of each event from a live session. All on the lane."""

from dataclasses import dataclass, replace

from handoff_tui import events
from handoff_tui.recording import overwriting
from handoff_tui.recording.callers import Callers
from handoff_tui.recording.live import LiveRecorder
from handoff_tui.recording.queued_prompts import QueuedPrompts
from handoff_tui.recording.shell_edits import ShellEdits
from handoff_tui.sessions.roster import Intent, Member
from handoff_tui.settings import Settings


@dataclass
class LiveEvents:
    live: LiveRecorder
    queued: QueuedPrompts
    shell: ShellEdits
    callers: Callers

    def take(self, member: Member, event: events.Event, chosen: Settings, since: int) -> list[str]:
        """Returns the files that it read. `since` is the time of the session's last event."""
        session = member.session
        if not chosen.passages and member.variables.get("HANDOFF_PASSAGES"):
            session.unquoted = True
            member.save()  # first, so that nothing is ever cut from its words
        if chosen.notes == "off" and member.variables.get("HANDOFF_NOTES"):
            session.unnoted = True
        self.queued.follow(session, event)
        match event:
            case events.Started() if chosen.shell_edits:
                self.shell.watch(session.worktree, event.at)
            case events.Prompted():
                return _paths_read(self.live.record(member, event).reads)
            case events.ToolStarting():
                self.callers.note(event)
                if event.command or event.will_edit:
                    self.shell.starting(member, event, event.will_edit)
            case events.ToolFinished():
                return self._finished(member, event, since)
            case events.Stopped() if not event.agent:
                reminded = event.continued and session.context.reminded_turn == (
                    event.turn or session.work.turn
                )
                self.live.record(member, replace(event, reminded=reminded))
                self.shell.turn_over(event)
            case events.Paused() | events.Ended():
                self.shell.turn_over(event)
            case _ if event.agent:
                self.live.recorder.request_for(session, event)
        return []

    def intents(self, member: Member, event: events.ToolStarting) -> list[Intent]:
        recorder, session, found = self.live.recorder, member.session, []
        for change in event.intended:
            checkout = recorder.checkout_of(session, change.path, event.cwd)
            path = recorder.path_of(session, event, change.path)
            patch = overwriting.patch_of(change, event.intended, event.cwd) if checkout else ""
            found.append(Intent(path, checkout.root if checkout else "", patch))
        return found

    def _finished(self, member: Member, event: events.ToolFinished, since: int) -> list[str]:
        if event.command:
            self.shell.finished(member, event, since)
            started = self.callers.tool_calls.get(event.call, event)  # before any `cd`
            event = replace(event, changes=(), cwd=started.cwd)
        batch = self.live.record(member, event)
        for edit in (record for record in batch.drafts if record.kind == "edit"):
            self.shell.edited(event, edit.worktree, edit.path)
        return _paths_read(batch.reads)


def _paths_read(reads: set[tuple[str, str]]) -> list[str]:
    return sorted(path for _, path in reads)
