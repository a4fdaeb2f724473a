"""What a request such as "yes" accepted, since that is no reason by itself."""

import re
from typing import NamedTuple

from handoff_tui.graph import passages, reads
from handoff_tui.graph.store import Store
from handoff_tui.prose import cues
from handoff_tui.prose.cutting import LONGEST, cut
from handoff_tui.prose.languages import foreign_terms, is_foreign
from handoff_tui.prose.terms import STOP_WORDS, terms, words
from handoff_tui.recall.queries import Query
from handoff_tui.records import Request

_LOOKED_BACK = 6
_LONGEST_ASSENT = 60
_BARE_COMMAND = re.compile(r"/[\w:.-]+\s*")
_ASSENT = re.compile(r"\W*(?:yes|yeah|yep|ok|okay|sure|go ahead|do (?:it|that|both|all))\b", re.I)
_CHOICE = re.compile(r"(?<![\w'’./-])(\d{1,2}|[B-H]|(?<=[Oo]ption )[Aa-h]|^[Aa-h]\W*$)(?![\w'’/-])")
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4"}
_ITEM = re.compile(r"(?im)^[ \t#*>|-]*(?:option +|\()?(\d{1,2}|[a-h])(?:[.):]|\*\*| +[—–|(-])")
_CLOSING_QUESTION = re.compile(r"\n\n[^\n]{1,200}\?\s*\Z")
_FEW_WORDS = 4


class Accepted(NamedTuple):
    """What a request such as "yes", "2" or "/simplify" went on from."""

    proposal: str
    """The model's words that it answers; empty for a slash command."""
    asked: Request | None
    """The last request before it that had a subject."""


def accepted_by(store: Store, request: Request) -> Accepted | None:
    """None for a request that speaks for itself."""
    is_bare = says_nothing(request)
    if not (is_bare or _names_nothing_done(store, request)):
        return None
    earlier = passages.requests_around(store, request, later=False, limit=_LOOKED_BACK)
    earlier = [each for each in earlier if each.turn != request.turn or not request.turn]
    asked = next((r for r in earlier if r.origin != "system" and not says_nothing(r)), None)
    answered = next((each.outcome for each in earlier[:2] if each.outcome), "")
    if not is_bare and not answered.rstrip().endswith(("?", "？", "؟")):
        return None
    proposal = "" if request.text.startswith("/") else proposal_in(answered, request.text)
    return Accepted(proposal, asked) if proposal or asked else None


def says_nothing(request: Request) -> bool:
    text = request.text.strip()
    if request.origin == "system" or not text:
        return False
    if _BARE_COMMAND.fullmatch(text):
        return True
    is_short = len(text) <= _LONGEST_ASSENT
    is_assent = _ASSENT.match(text) and len(terms(text)) <= 3
    return is_short and bool(is_assent or not Query.of_prompt(text).subjects)


def _names_nothing_done(store: Store, request: Request) -> bool:
    """In any language: a few words, of which none is in the work that followed."""
    text = request.text.strip()
    if request.origin != "person" or len(text) > _LONGEST_ASSENT // 2:
        return False
    if len(text.split()) > _FEW_WORDS or (STOP_WORDS & {*words(text)} and not is_foreign(text)):
        return False
    done = " ".join([request.outcome, *reads.paths_edited_for(store, [request.id])])
    return set(foreign_terms(text)).isdisjoint(terms(done))


def proposal_in(closing: str, answer: str) -> str:
    """The items of a list that the answer picks, or else the closing offer with its lead-in."""
    picked = [choice.strip(" .!)").lower() for choice in _CHOICE.findall(answer)]
    picked += [number for word, number in _ORDINALS.items() if word in answer.lower().split()]
    marks = list(_ITEM.finditer(closing))
    ends = [mark.start() for mark in marks[1:]] + [len(closing)]
    # A later list is the one that was put to the person.
    items = {m[1].lower(): closing[m.start() : end] for m, end in zip(marks, ends, strict=False)}
    items = {key: _CLOSING_QUESTION.sub("", text) for key, text in items.items()}
    chosen = [text for key in dict.fromkeys(picked) for text in cut(items.get(key, ""))[:1]]
    if chosen:
        return " ".join(chosen[:3])
    if not (said := cut(closing)):
        short = " ".join(closing.split())[:LONGEST]
        return "" if cues.is_chatter(short) and not cues.is_open(short) else short
    offers = [place for place, text in enumerate(said) if cues.is_open(text)]
    last = offers[-1] if offers else len(said) - 1
    with_lead = " ".join(said[max(last - 1, 0) : last + 1])
    return with_lead if len(with_lead) <= LONGEST else said[last]
