"""Every notice that the coordinator sends, and its words.

A notice holds facts, and is worded again on delivery. `{x:name}` is a role's present name,
`{x:who}` is one or more roles as a session is told of them, and `{x:age}` is the time since then.
Any other fact is text that is fit to show.
"""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, unique
from string import Formatter
from typing import NamedTuple

from handoff_tui import wording
from handoff_tui.events import now
from handoff_tui.graph.store import Store
from handoff_tui.records import AnyMail, Message
from handoff_tui.text import age

SENT_BACK = "sent back"
"""The person had it sent, so no cap holds up its wake."""

_TAKEN = "{need} is taken by {owner:who}."
_OVERDUE = (
    "{need} from {asker:who} has been open for {raised:age}. "
    "Call resolve_need when it is done, or to decline."
)
_LANDED = "The work of {author:who} ({branch}) has landed in {base}: {files}."
_CANNOT_LAND = "The person cannot land your branch:"


class _Form(NamedTuple):
    sentence: str
    subkind: str = "notice"
    wakes: bool = False


@unique
class Notice(_Form, Enum):
    """The names are stored with waiting notices."""

    # To a session, about the work of others.
    BOTH_EDITED = "You and {last:who} both edited {path}.", "overlap"
    ALL_EDITED = "You, {others:who} and {last:who} all edited {path}.", "overlap"
    RIVAL_DECISIONS = (
        "You and {other:who} both hold a decision on {topic}: your {mine}, and {theirs}. "
        "If they conflict, agree on one and replace the other.",
        "topic",
    )
    WOULD_CONFLICT = (
        "The work of {one:who} ({branch}) and {other:who} ({other_branch}) would conflict in "
        "{files}. Agree on it before either lands.",
        "conflict",
    )
    LANDED_HERE = f"{_LANDED} Read them anew.", "landed"
    LANDED_IN_BASE = f"{_LANDED} Merge {{base}} before you build on them.", "landed"

    # About needs.
    OVERDUE = _OVERDUE, "notice", True
    STILL_OVERDUE = _OVERDUE, "notice"
    TAKEN = _TAKEN, "notice"
    GIVEN = (
        f"{_TAKEN} That is you. When it is done, call resolve_need with {{need}}.",
        "notice",
        True,
    )
    CLAIM_LOST = (
        f"{_TAKEN} Its claim reached the team before yours, so leave it to them.",
        "notice",
        True,
    )

    # About its own role and branch.
    RENAMED = "Your role is now called {name}.", "notice"
    BRANCH_CHANGED = (
        "The branch of your checkout changed from {old} to {new}. "
        "Files may differ from what you read; look again.",
        "branch",
    )
    OWN_LANDED = "Your branch {branch} has landed in {base}.", "landed"
    CONFLICTS_WITH_BASE = (
        f"{_CANNOT_LAND} it conflicts with {{base}} in {{files}}. Merge {{base}} into it, settle "
        "that so that the work of both sides stays, and commit.",
        SENT_BACK,
        True,
    )
    CHECK_FAILS = (
        f"{_CANNOT_LAND} merged with {{base}}, the check {{command}} {{how}}. "
        "Find the cause, fix it and commit. If it passes for you, merge {base} first. "
        "Its output ended: {output}",
        SENT_BACK,
        True,
    )
    CONFLICTS_WITH_PEER = (
        "The person asks you to settle this with {other:who}: your work would conflict with theirs "
        "in {files}.",
        SENT_BACK,
        True,
    )

    # To the person alone.
    NOT_WOKEN = (
        "{role:name} was not woken for {mail} from {sender:name} ({why}). "
        "Its mail is queued. Prompt it, or send it a message, and it gets all of it.",
        "notice",
    )
    NOTE_DISPUTES = (
        "The note {note} contradicts the decision {decision}, and is not told. If the "
        "note is right: `handoff notes confirm {note} --replaces {decision}`.",
        "notice",
    )
    FORGOTTEN = (
        "{teammate} ran `handoff forget`, which removed {records} of yours from the team and "
        "from this machine: {refs}.",
        "notice",
    )
    DIGEST = "Digest\n{summary}", "digest"  # what `handoff digest` showed at the time


class _Wording(Formatter):
    def __init__(self, store: Store) -> None:
        self._roles = store.roles

    def format_field(self, value: str, format_spec: str) -> str:
        if format_spec == "who":
            return ", ".join(wording.who(self._roles[role].name) for role in value.split())
        if format_spec == "name":
            return self._roles[value].name
        return age(now() - int(value)) if format_spec == "age" else value


def drafted(store: Store, notice: Notice, facts: Mapping[str, str]) -> tuple[str, tuple[str, ...]]:
    """Its text now, and its facts as they are stored if that text may change.

    The facts hold no words that the text lacks, so `forget` need look only at the text.
    """
    fields = {name: spec for _, name, spec, _ in Formatter().parse(notice.sentence) if name}
    stored = (notice.name, *(f"{name}={facts[name]}" for name in fields))
    return _Wording(store).format(notice.sentence, **facts), stored if any(fields.values()) else ()


def worded(store: Store, mail: AnyMail) -> AnyMail:
    """A waiting notice, as it would be put now. All other mail keeps its text."""
    if not (isinstance(mail, Message) and mail.facts and mail.queued):
        return mail
    name, *pairs = mail.facts
    try:
        facts = dict(pair.split("=", 1) for pair in pairs)
        return replace(mail, text=_Wording(store).format(Notice[name].sentence, **facts))
    except (KeyError, ValueError):  # a role that it names is gone, or it is from another version
        return mail
