"""Whether two decisions plainly say the same, so that nobody is asked to choose between them."""

import re

from handoff_tui.prose.terms import terms
from handoff_tui.records import Decision

_AGAINST = re.compile(
    r"n['’]t\b"
    r"|\b(?:not|never|no|instead of|rather than|over|without|avoid|drop|stop|remove|from)\b",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(r"\b(?:except|unless|but|until|only)\b", re.IGNORECASE)
_FILLER = frozenset(terms("use keep store always every everywhere must go stay make prefer"))


def agree(one: Decision, other: Decision) -> bool:
    """One only adds to the other. In doubt they do not: another word may be another choice."""
    (chosen, refused), (also_chosen, also_refused) = _sides(one.text), _sides(other.text)
    if bool(_EXCEPTION.search(one.text)) != bool(_EXCEPTION.search(other.text)):
        return False
    if chosen & (also_refused - also_chosen) or also_chosen & (refused - chosen):
        return False
    if not chosen or not also_chosen:
        return chosen == also_chosen and (refused <= also_refused or also_refused <= refused)
    return chosen <= also_chosen or also_chosen <= chosen


def _sides(text: str) -> tuple[set[str], set[str]]:
    chosen, *refused = _AGAINST.split(text, maxsplit=1)
    return set(terms(chosen)) - _FILLER, set(terms("".join(refused))) - _FILLER
