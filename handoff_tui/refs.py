"""The one parser for refs, such as d12: a kind's letter and a number."""

import re
from typing import NamedTuple

from handoff_tui.records import KINDS, Kind

_KINDS = {info.letter: kind for kind, info in KINDS.items()}


def pattern(*kinds: Kind) -> str:
    """A regular expression for a ref of those kinds, or of any."""
    return rf"\b[{''.join(KINDS[kind].letter for kind in kinds or KINDS)}]\d+\b"


ANY = re.compile(pattern())
DECISION_REF = re.compile(pattern("decision"))


class Ref(NamedTuple):
    kind: Kind
    number: int

    def __str__(self) -> str:
        return f"{KINDS[self.kind].letter}{self.number}"


def as_stored(typed: str) -> str:
    """People and models also write `#D12` and `[d12]`."""
    return typed.strip().strip("#[]()").lower()[:40]


def parse(typed: str) -> Ref | None:
    text = as_stored(typed)
    return Ref(_KINDS[text[0]], int(text[1:])) if ANY.fullmatch(text) else None


def kind_of(stored: str) -> Kind | None:
    return _KINDS[stored[0]] if ANY.fullmatch(stored) else None


def named_in(text: str, *kinds: Kind) -> list[str]:
    """In order, each once."""
    found = dict.fromkeys(ANY.findall(text))
    return [ref for ref in found if not kinds or kind_of(ref) in kinds]
