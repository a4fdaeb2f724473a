"""The one parser for refs, such as d12: a letter, a number, and in a team a machine's letter."""

import re
from typing import NamedTuple

from handoff_tui.records import KINDS, Kind

MACHINE_LETTERS = "ghjkqtuvwxyz"
"""None that would make a ref of a commit's id, or of a word such as e2e."""

_KINDS = {info.letter: kind for kind, info in KINDS.items()}


def pattern(*kinds: Kind) -> str:
    """A regular expression for a ref of those kinds, or of any."""
    letters = "".join(KINDS[kind].letter for kind in kinds or KINDS)
    return rf"\b[{letters}]\d+[{MACHINE_LETTERS}]{{0,3}}\b"


ANY = re.compile(pattern())


class Ref(NamedTuple):
    kind: Kind
    number: int
    machine: str = ""

    def __str__(self) -> str:
        return f"{KINDS[self.kind].letter}{self.number}{self.machine}"


def as_stored(typed: str) -> str:
    """People and models also write `#D12` and `[d12]`."""
    return typed.strip().strip("#[]()").lower()[:40]


def parse(typed: str) -> Ref | None:
    text = as_stored(typed)
    bare = text.rstrip(MACHINE_LETTERS)
    return Ref(_KINDS[text[0]], int(bare[1:]), text[len(bare) :]) if ANY.fullmatch(text) else None


def spellings(ref: str, letter: str) -> list[str]:
    """On the machine with that letter, its own refs work with or without it."""
    found = parse(ref)
    if not found or not letter or found.machine not in ("", letter):
        return [ref]
    return [ref, str(found._replace(machine="" if found.machine else letter))]


def kind_of(stored: str) -> Kind | None:
    return _KINDS[stored[0]] if ANY.fullmatch(stored) else None


def named_in(text: str, *kinds: Kind) -> list[str]:
    """In order, each once."""
    found = dict.fromkeys(ANY.findall(text))
    return [ref for ref in found if not kinds or kind_of(ref) in kinds]
