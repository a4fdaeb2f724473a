"""The six memories. Each is a view of the one graph, now or as it stood at a past time."""

from collections.abc import Callable
from dataclasses import dataclass

from handoff_tui.errors import HandoffError
from handoff_tui.graph import as_of, learned, reads
from handoff_tui.graph.store import Store
from handoff_tui.prose.headlines import headline
from handoff_tui.protocol.calls import pack_any
from handoff_tui.protocol.knowing_calls import Remembered
from handoff_tui.records import Decision, Record, Request
from handoff_tui.shortening import unmarked
from handoff_tui.text import count, one_line


@dataclass(frozen=True)
class Item:
    text: str
    role: str
    at: int
    record: Record | None = None

    @property
    def packed(self) -> Remembered:
        return {
            "text": self.text,
            "role": self.role,
            "at": self.at,
            "record": pack_any(self.record),
        }


@dataclass(frozen=True)
class Scope:
    at: int
    role: str
    """A role's id, or empty for all."""
    limit: int
    is_now: bool


def working(store: Store, scope: Scope) -> list[Item]:
    """What each session is on, and what waits for it."""
    items = []
    for role, request_id in as_of.sessions_running(store, scope.at, scope.role):
        name, request = store.name_of(role), reads.one(store, Request, request_id)
        if request:
            files = one_line(", ".join(reads.paths_edited_for(store, [request.id])), 200)
            verb = "last worked on" if request.outcome and scope.is_now else "is on"
            text = f"{name} {verb} {request.ref}: {one_line(headline(request), 300)}"
            items.append(
                Item(text + (f" (changed {files})" if files else ""), name, request.at, request)
            )
        else:
            items.append(Item(f"{name} has had no request yet", name, scope.at))
    mail = learned.queued_mail(store) if scope.is_now else []
    mail = [r for r in mail if r.kind == "message" and scope.role in ("", r.recipient)]
    for record in as_of.needs_open(store, scope.at, scope.role, scope.limit) + mail:
        text = f"{record.kind} {record.ref} from {record.role} waits for {record.to}"
        items.append(_item(record, f"{text}: {one_line(record.text, 300)}"))
    return items


def episodic(store: Store, scope: Scope) -> list[Item]:
    """Requests, edits and outcomes in order."""
    items = []
    for record in reads.log(store, scope.limit, before=scope.at + 1, author=scope.role):
        if record.kind == "edit":
            items.append(_item(record, f"{record.ref} {record.role} {record.op}d {record.path}"))
        elif record.kind == "request":
            asked = one_line(headline(record), 200)
            outcome = (
                f" Outcome: {one_line(unmarked(record.outcome), 200)}" if record.outcome else ""
            )
            text = f"{record.ref} {record.role} was asked: {asked}{outcome}"
            items.append(_item(record, text))
    return items


def semantic(store: Store, scope: Scope) -> list[Item]:
    """Standing decisions and facts."""
    decisions = as_of.standing(store, "decision", scope.at, scope.role, scope.limit)
    items = [_item(record, _decision(record)) for record in decisions]
    facts = as_of.facts(store, scope.at, scope.limit)
    sources = {record.id: record for record in reads.by_ids(store, [fact[4] for fact in facts])}
    for subject, relation, target, since, source_id in facts:
        if (source := sources.get(source_id)) and scope.role in ("", source.author):
            text = f"{subject} {relation} {target} (from {source.ref})"
            items.append(Item(one_line(text, 300), source.role, since, source))
    return items


def procedural(store: Store, scope: Scope) -> list[Item]:
    """Conventions."""
    rules = as_of.standing(store, "convention", scope.at, scope.role, scope.limit)
    return [_item(rule, f"for {rule.to or 'everyone'}: {_decision(rule)}") for rule in rules]


def temporal(store: Store, scope: Scope) -> list[Item]:
    """What replaced what."""
    items = []
    for old, new in as_of.closed_decisions(store, scope.at, scope.role, scope.limit):
        end = (
            f"replaced by {_decision(new)}"
            if new
            else f"{old.closed_how} by {old.closed_by}: {one_line(old.closed_why, 300)}"
        )
        text = f'{old.ref} ("{one_line(old.text, 200)}") was {end}'
        items.append(Item(text, old.role, old.valid_to or old.at, old))
    return items


def social(store: Store, scope: Scope) -> list[Item]:
    """Who told, owes and learned from whom."""
    items = [
        _item(need, f"{need.to} owes {need.role} {need.ref}: {one_line(need.text, 200)}")
        for need in as_of.needs_open(store, scope.at, scope.role, scope.limit)
    ]
    for how, source, target, number, last in as_of.ties(store, scope.at):
        if scope.role in ("", source, target):
            giver, taker = store.name_of(source), store.name_of(target)
            text = (
                f"{giver} sent {taker} {count(number, 'message')}"
                if how == "told"
                else f"{taker} learned {count(number, 'decision')} from {giver}"
            )
            items.append(Item(text, giver, last))
    return items[: scope.limit]


VIEWS: dict[str, Callable[[Store, Scope], list[Item]]] = {
    view.__name__: view for view in (working, episodic, semantic, procedural, temporal, social)
}


def view_named(name: str) -> Callable[[Store, Scope], list[Item]]:
    if name not in VIEWS:
        raise HandoffError(
            f"There is no memory {one_line(name, 30)!r}. Pick from {', '.join(VIEWS)}."
        )
    return VIEWS[name]


def recall(store: Store, view: str, scope: Scope) -> dict[str, list[Remembered]]:
    names = [view] if view else VIEWS
    return {name: [item.packed for item in view_named(name)(store, scope)] for name in names}


def _item(record: Record, text: str) -> Item:
    return Item(text, record.role, record.at, record)


def _decision(record: Decision) -> str:
    if record.drawn:
        return f"{record.ref} ({record.noun}) {one_line(record.text, 400)}"
    reason = f" Reason: {one_line(record.reason, 300)}" if record.reason else ""
    return f"{record.ref} ({record.role}) {one_line(record.text, 300)}{reason}"
