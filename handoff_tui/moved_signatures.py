"""The names of release 0.1 that took the whole hub. `moved.py` serves them from here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from handoff_tui import events, locate
from handoff_tui.archive import restorer
from handoff_tui.coordination.authoring import Author
from handoff_tui.coordination.roster import Member
from handoff_tui.graph.erasing import Doomed, Selection
from handoff_tui.hub.core import Hub
from handoff_tui.hub.methods import writing
from handoff_tui.hub.registry import Call
from handoff_tui.knowledge import learner
from handoff_tui.protocol.reading_calls import RoleState
from handoff_tui.protocol.writing_calls import Decided
from handoff_tui.recording import drafts, importer, shell_edits
from handoff_tui.recording.reactions import Answer
from handoff_tui.records import Record
from handoff_tui.search import meaning


class Importer(importer.Importer):
    def __init__(self, hub: Hub, *, missed: bool = False) -> None:
        super().__init__(hub.recorder, hub.lane_work, missed=missed)
        self.hub = hub


class Learner(learner.Learner):
    def __init__(self, hub: Hub) -> None:
        self.__dict__ = hub.learner.__dict__


class Meaning(meaning.Meaning):
    def __init__(self, hub: Hub) -> None:
        self.__dict__ = hub.meaning.__dict__


class Restorer(restorer.Restorer):
    def __init__(self, hub: Hub, *, revive: bool) -> None:
        super().__init__(hub.store, hub.lane_work, revive=revive)
        self.hub = hub


class ShellEdits(shell_edits.ShellEdits):
    def __init__(self, hub: Hub) -> None:
        self.__dict__ = hub.shell.__dict__
        self.hub = hub


def identify(hub: Hub, call: Call) -> tuple[Author, Member | None]:
    return hub.callers.identify(call.caller)


def erase(hub: Hub, selection: Selection, doomed: Sequence[Doomed], *, for_good: bool) -> None:
    hub.forgetting.erase(selection, doomed, for_good=for_good)


def sweep(hub: Hub) -> None:
    hub.forgetting.sweep()


def purge_files(hub: Hub) -> None:
    hub.forgetting.purge_files()


def handle(hub: Hub, variables: Mapping[str, str], payload: bytes, at: int) -> Answer:
    return hub.reactions.handle(variables, payload, at)


def end_session(hub: Hub, member: Member, at: int, why: str) -> None:
    hub.reactions.end_session(member, at, why)


def missed(hub: Hub, name: str, session: str, at: int) -> None:
    hub.reactions.missed(name, session, at)


def follow_branch(hub: Hub, member: Member, at: int, *, own_doing: bool = False) -> None:
    hub.reactions.checkouts.follow_branch(member, at, own_doing=own_doing)


def decide(hub: Hub, call: Call, **decision: Any) -> Decided:
    return writing.decide(hub, call, **decision)


def freshen(hub: Hub) -> None:
    hub.learner.freshen()


def team_view(hub: Hub) -> list[RoleState]:
    return hub.overview.roles()


def record_request(hub: Hub, member: Member, event: events.Prompted) -> Record:
    added = hub.live.record(member, event).drafts
    return added[0] if added else drafts.request_record(event, member.session.role)


def follow_queue(hub: Hub, member: Member, event: events.Event) -> None:
    hub.reactions.queued.follow(member.session, event)


def request_for(hub: Hub, member: Member, event: events.Event) -> str:
    return hub.recorder.request_for(member.session, event)


def record_read(hub: Hub, member: Member, event: events.ToolFinished) -> str:
    batch = hub.live.record(member, replace(event, changes=(), sent=None))
    return min((path for _, path in batch.reads), default="")


def record_edits(
    hub: Hub, member: Member, event: events.ToolFinished, request: str, *, inferred: bool = False
) -> list[Record]:
    edits = replace(event, read="", sent=None, inferred=inferred)
    return hub.live.record(member, edits, request).drafts


def record_native_message(hub: Hub, member: Member, event: events.ToolFinished) -> None:
    hub.live.record(member, replace(event, read="", changes=()))


def checkout_of(hub: Hub, member: Member, path: str, cwd: str) -> locate.Checkout | None:
    return hub.recorder.checkout_of(member.session, path, cwd)
