"""What the hub does with each event from a session, and what it answers. All on the lane."""

from collections.abc import Mapping
from dataclasses import dataclass

from handoff_tui import events, settings
from handoff_tui.capture import payloads
from handoff_tui.capture.intake import captured
from handoff_tui.capture.payloads import Reply
from handoff_tui.capture.shell import Command
from handoff_tui.coordination import briefing, coordinator, guards
from handoff_tui.coordination.team import Member
from handoff_tui.coordination.telling import Telling, withdraw_unconfirmed
from handoff_tui.errors import HandoffError
from handoff_tui.graph import writes
from handoff_tui.hub import recorder
from handoff_tui.hub.core import Hub
from handoff_tui.hub.meaning import Meaning
from handoff_tui.hub.shell_edits import ShellEdits
from handoff_tui.project import branch_of
from handoff_tui.settings import Settings
from handoff_tui.text import one_line

_TOOL_CALLS_KEPT = 500
_MODEL_SECONDS = 1.5


@dataclass(frozen=True)
class Answer:
    output: str = ""
    telling: Telling | None = None
    """To commit once the hook has passed the output on, or else to release."""


def handle(hub: Hub, variables: Mapping[str, str], payload: bytes, at: int) -> Answer:
    name, event = payloads.parse(payload, at)
    if event is None:
        return Answer()
    client = payloads.client_of(variables)
    hub.project.follow_move(event.cwd or client.folder)
    known = hub.team.members.get(event.session)
    since = known.session.last_at if known else at
    member = hub.team.admit(event, client)
    try:
        _follow_checkout(hub, member, event, client.folder)
        recorder.follow_queue(hub, member, event)
        said = _react(hub, member, event, _settings_for(hub, variables), since)
    finally:
        member.save()
        hub.changed()
    if not isinstance(said, Telling):
        return Answer(payloads.render(name, Reply(said or "")))
    if not said.lines:
        said.commit(hub.mailbox)
        return Answer()
    said.reserve()
    return Answer(payloads.render(name, said.reply()), said)


def end_session(hub: Hub, member: Member, at: int, why: str) -> None:
    if why == "killed":
        withdraw_unconfirmed(member, hub.mailbox)
    hub.team.end(member, at, why)
    hub.dismiss_waiter(member.session.id)
    if member.session.transcript:
        hub.behind.add(member.session.transcript)
    hub.changed()


def missed(hub: Hub, name: str, session: str, at: int) -> None:
    """Bring a session's state up to an event that its hook could only leave a note of."""
    member = hub.team.members.get(session)
    if member and at > member.session.last_at:
        event = payloads.bare_event(name, session, at)
        if isinstance(event, events.Ended | events.Stopped | events.Paused):
            _react(hub, member, event, hub.settings._replace(remind_decisions=False), at)
            member.save()
            hub.changed()


def follow_branch(hub: Hub, member: Member, at: int, *, own_doing: bool = False) -> None:
    session = member.session
    checkout = hub.project.checkout_at(session.worktree)
    branch = branch_of(checkout) if checkout else session.branch
    if branch != session.branch:
        if not own_doing and session.state != "ended":
            coordinator.note_branch_change(hub.mailbox, member, branch, at)
        session.branch = branch
        member.save()
        hub.changed()


def _react(
    hub: Hub, member: Member, event: events.Event, chosen: Settings, since: int
) -> Telling | str | None:
    session, shell = member.session, hub.part(ShellEdits)
    match event:
        case events.Started():
            if event.source == "compact":
                session.epoch += 1
                member.forget_cached()
            if chosen.shell_edits:
                shell.watch(session.worktree, event.at)
            if hub.store.last_number("decision"):  # a start can wait for the model; a prompt cannot
                hub.part(Meaning).embedder(patience=_MODEL_SECONDS)
            return briefing.at_start(hub.team, member, chosen.start_budget)
        case events.Prompted():
            return _prompted(hub, member, event, chosen)
        case events.ToolStarting():
            return _tool_starting(hub, member, event, chosen)
        case events.ToolFinished():
            return _tool_finished(hub, member, event, chosen, since)
        case events.Waiting():
            asked = one_line(captured(event.question, 400), 200)
            earlier = session.detail if session.state == "waiting" else ""
            _set_state(member, "waiting", event, asked or earlier or "It needs your permission")
        case events.Stopped() if not event.agent:
            return _stopped(hub, member, event, chosen)
        case events.Paused():
            if event.interrupted:
                withdraw_unconfirmed(member, hub.mailbox)
            _end_turn(hub, member, event)
            _set_state(member, "paused", event, one_line(captured(event.why, 400), 200))
        case events.Ended():
            shell.turn_over(event)
            end_session(hub, member, event.at, event.reason)
        case _ if event.agent:
            recorder.request_for(hub, member, event)
    return None


def _prompted(hub: Hub, member: Member, event: events.Prompted, chosen: Settings) -> Telling:
    session = member.session
    if event.turn != session.turn:
        session.unconfirmed = []
    request = recorder.record_request(hub, member, event)
    session.in_turn, member.ringing_until = True, 0.0
    _set_state(member, "working", event)
    if event.origin in ("person", "command"):
        session.wakes = 0
    asks = event.origin != "system" or event.wake
    # Embedding takes as long as all the rest, so it runs beside it.
    subject = request.text if asks else ""
    relevant = hub.beside_lane.submit(hub.relevance.bearing_on, subject, frozenset(member.files))
    member.save()
    return briefing.at_prompt(member, hub.mailbox, relevant.result, chosen.prompt_budget)


def _tool_starting(
    hub: Hub, member: Member, event: events.ToolStarting, chosen: Settings
) -> Telling | None:
    _note_activity(member, event)
    hub.tool_calls[event.call] = event
    if len(hub.tool_calls) > _TOOL_CALLS_KEPT:
        hub.tool_calls.popitem(last=False)
    if event.command or event.will_edit:
        hub.part(ShellEdits).starting(member, event, event.will_edit)
    if not event.will_edit:
        return None
    path = hub.project.relative(event.will_edit, event.cwd)
    checkout = recorder.checkout_of(hub, member, event.will_edit, event.cwd)
    return guards.before_edit(
        member, hub.mailbox, event, path, checkout.root if checkout else "", chosen
    )


def _tool_finished(
    hub: Hub, member: Member, event: events.ToolFinished, chosen: Settings, since: int
) -> Telling | None:
    _note_activity(member, event)
    shell = hub.part(ShellEdits)
    if event.command:
        shell.finished(member, event, since)
    elif event.changes:
        request = recorder.request_for(hub, member, event)
        for edit in recorder.record_edits(hub, member, event, request):
            shell.edited(event, edit.worktree, edit.path)
    if event.sent:
        recorder.record_native_message(hub, member, event)
    read = recorder.record_read(hub, member, event) if event.read else ""
    if member.session.state == "ended":
        return None
    return briefing.after_tool(member, hub.mailbox, event.agent, read, chosen.prompt_budget)


def _stopped(hub: Hub, member: Member, event: events.Stopped, chosen: Settings) -> str:
    session = member.session
    turn = event.turn or session.turn
    # What a session says to our reminder is not the outcome of the request.
    if event.outcome and not (event.continued and session.reminded_turn == turn):
        writes.set_outcome(hub.store, session.id, turn, captured(event.outcome))
    _end_turn(hub, member, event)
    _set_state(member, "idle", event)
    return guards.reminder(member, event, chosen)


def _end_turn(hub: Hub, member: Member, event: events.Event) -> None:
    member.session.in_turn, member.session.unconfirmed, member.ringing_until = False, [], 0.0
    hub.part(ShellEdits).turn_over(event)


def _note_activity(member: Member, event: events.ToolEvent) -> None:
    """A background subagent may work on, or ask for permission, while its parent is idle."""
    session = member.session
    if not event.agent:
        session.in_turn, session.unconfirmed = True, []
    answered = session.state == "waiting" and isinstance(event, events.ToolFinished)
    if answered or not event.agent:
        _set_state(member, "working" if session.in_turn else "idle", event)


def _set_state(member: Member, state: events.State, event: events.Event, detail: str = "") -> None:
    if member.session.state != "ended":
        member.set_state(state, event.at, detail)


def _follow_checkout(hub: Hub, member: Member, event: events.Event, folder: str) -> None:
    session, project = member.session, hub.project
    candidates = (event.cwd, session.worktree, folder, str(project.worktree))
    checkout = next(filter(None, map(project.checkout_at, candidates)), None)
    moved = checkout is not None and checkout.root != session.worktree
    if checkout:
        session.worktree = checkout.root
    command = event.command if isinstance(event, events.ToolFinished) else ""
    switched = Command(session.id, command, event.at).moves_tree or "git branch" in command
    arrived = isinstance(event, events.Started) and event.source != "compact"
    follow_branch(hub, member, event.at, own_doing=moved or switched or arrived)


def _settings_for(hub: Hub, variables: Mapping[str, str]) -> Settings:
    try:
        return settings.with_variables(hub.settings, variables)
    except HandoffError:
        return hub.settings
