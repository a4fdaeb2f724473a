"""What the screen's methods return. Both ends import this, so it knows nothing of the graph."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

TOLD = "told"


@dataclass(frozen=True, slots=True)
class Shape:
    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        known = cls.__dataclass_fields__
        return cls(
            **{k: tuple(v) if isinstance(v, list) else v for k, v in data.items() if k in known}
        )


@dataclass(frozen=True, slots=True)
class Entry(Shape):
    """One cell of the log: a record, or a briefing that passed on other roles' records."""

    key: str
    """A record's ref or a briefing's id."""
    at: int
    seq: int
    kind: str
    """A kind of record, or `told`."""
    role: str
    text: str
    to: str = ""
    detail: str = ""
    """A request's origin, a decision's or message's kind, or how a briefing came."""
    closed: bool = False
    folded: str = ""
    """On Home, marks for what its role was told next."""


@dataclass(frozen=True, slots=True)
class Tie(Shape):
    """An edge between two roles: one need, or all recent messages or things learned."""

    kind: str
    source: str
    target: str
    refs: tuple[str, ...]
    at: int
    pending: int = 0
    """How many of them are still open or queued."""


@dataclass(frozen=True, slots=True)
class Briefing(Shape):
    id: str
    at: int
    role: str
    via: str
    size: int
    text: str
    withdrawn: bool


@dataclass(frozen=True, slots=True)
class Node(Shape):
    label: str
    key: str
    """With the label, it finds the node again: a ref, a path or an id."""
    name: str
    role: str = ""
    closed: bool = False


@dataclass(frozen=True)
class Insight:
    kind: str
    """entangled, revisited, leaned_on, theme, waited_on or connection."""
    text: str
    evidence: list[str]
    roles: list[str] = field(default_factory=list)
    refs: list[str] = field(default_factory=list)
    things: list[str] = field(default_factory=list)
    """Paths and entities' names."""
