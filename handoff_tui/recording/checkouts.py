"""Keeping up with the worktree and the branch that each live session is on."""

from collections.abc import Callable

from handoff_tui import events
from handoff_tui.git.head import branch_of
from handoff_tui.mail import coordinator
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.project import Project
from handoff_tui.recording.shell_commands import Command
from handoff_tui.sessions.roster import Member


class Checkouts:
    def __init__(self, project: Project, mailbox: Mailbox, changed: Callable[[], None]) -> None:
        self._project, self._mailbox, self._changed = project, mailbox, changed

    def follow(self, member: Member, event: events.Event, folder: str) -> None:
        session, project = member.session, self._project
        # A subagent may have a worktree of its own, which is not its role's.
        candidates = (
            "" if event.agent else event.cwd,
            session.worktree,
            folder,
            str(project.worktree),
        )
        checkout = next(filter(None, map(project.checkout_at, candidates)), None)
        moved = checkout is not None and checkout.root != session.worktree
        if checkout:
            session.worktree = checkout.root
        command = event.command if isinstance(event, events.ToolFinished) else ""
        switched = Command(session.id, command, event.at).may_change_branch
        arrived = isinstance(event, events.Started) and event.source != "compact"
        self.follow_branch(member, event.at, own_doing=moved or switched or arrived)

    def follow_branch(self, member: Member, at: int, *, own_doing: bool = False) -> None:
        session = member.session
        checkout = self._project.checkout_at(session.worktree)
        branch = branch_of(checkout) if checkout else session.branch
        if branch != session.branch:
            if not own_doing and session.state != "ended":
                coordinator.note_branch_change(self._mailbox, member, branch, at)
            session.branch = branch
            member.save()
            self._changed()
