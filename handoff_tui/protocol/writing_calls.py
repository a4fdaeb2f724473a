"""Methods that write: decisions, conventions, needs, messages and names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

from handoff_tui.protocol.calls import Declared, Packed
from handoff_tui.records import Decision, Mail, Message

if TYPE_CHECKING:
    from handoff_tui.records import Record

Delivery = Literal[
    "screen", "unknown", "ended", "working", "waiting", "woken", "prompt", "reply", "team", "away"
]
"""Why mail waits, or how it is about to arrive."""


class Noted(TypedDict):
    note: str


class Written(Noted):
    record: Packed[Record]


class Decided(Written):
    similar: list[Packed[Decision]]


class Raised(Written):
    delivery: Delivery


class Sent(Noted):
    records: list[Packed[Message]]
    deliveries: list[Delivery]


class Renamed(Noted):
    name: str


class Paused(Noted):
    paused: bool


@Declared
def decide(
    *,
    text: str,
    reason: str,
    topic: str = "",
    files: Sequence[str] = (),
    replaces: str = "",
    convention: bool = False,
    role: str = "",
    passage: str = "",
    when: Sequence[str] = (),
) -> Decided:
    """`passage` is the ref of one that stands for an empty text or reason, and for the files."""


@Declared
def retract(*, ref: str, why: str) -> Written: ...


@Declared
def send(*, role: str, text: str, reply_to: str = "", urgent: bool = False) -> Sent:
    """The person's waits until it can be their prompt, or if `urgent` then goes as mail."""


@Declared
def need(*, role: str, text: str) -> Raised: ...


@Declared
def resolve(*, ref: str, how: str, status: str = "resolved") -> Written: ...


@Declared
def rename(*, role: str, name: str) -> Renamed: ...


@Declared
def pause_wakes(*, paused: bool) -> Paused: ...


@Declared
def take_own_mail() -> list[Packed[Mail]]:
    """The person's unread messages, which then count as delivered."""


@Declared
def mark_read(*, refs: Sequence[str]) -> None:
    """The person has opened those of their messages."""


@Declared
def claim(*, ref: str, role: str = "") -> Written:
    """Take a need that is open to anyone. With `role`, give it to that one."""
