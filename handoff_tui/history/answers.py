"""The answers of search, why and timeline in words, the same for a person and for a model."""

import time
from collections.abc import Sequence
from dataclasses import replace

from handoff_tui.prose.pastes import gist
from handoff_tui.prose.sources import origin_of
from handoff_tui.protocol.calls import Packed
from handoff_tui.protocol.searching_calls import Committed, Explained, Found, Why
from handoff_tui.records import Decision, Edit, Passage, Record, Request, Statement, record_from
from handoff_tui.text import one_line, without_trailers

_SPANS = 8
_WHOLE = 8_000  # a reason's conclusion comes last
_VERBS = {"create": "created", "delete": "deleted"}


def search(found: Found) -> list[str]:
    lines = []
    for hit in found["hits"]:
        said = [Passage.from_json(passage) for passage in hit.get("passages", ())]
        record = record_from(hit)
        lines += _hit(replace(record, outcome="") if said and record.kind == "request" else record)
        lines += [f"  {quotation(passage)}" for passage in said]
    return lines or ["Nothing matches."]


def why(found: Why) -> list[str]:
    lines, told = [], set()
    for each in found["edits"]:
        edit = Edit.from_json(each["edit"])
        lines.append(f"{_head(edit)} {deed(found, each)}")
        request = Request.from_json(each["request"]) if each["request"] else None
        if not request or not request.text:
            lines.append(f"  Its request is not {'shared' if edit.person else 'known'}.")
        elif request.id in told:
            lines.append(f"  Request {request.ref}, as above.")
        else:
            told.add(request.id)
            lines.append(f"  Request {request.ref}: {one_line(gist(request.text), 400)}")
            lines += _accepted(each)
            if request.outcome and not (each["decisions"] or each["passage"]):
                lines.append(f"  Closing words: {one_line(request.outcome, 400)}")
        if each["passage"]:
            passage = Passage.from_json(each["passage"])
            lines.append(
                f"  {passage.ref}, as above." if passage.id in told else f"  {quotation(passage)}"
            )
            told.add(passage.id)
        decisions = [*map(Decision.from_json, each["decisions"])]
        if again := [decision.ref for decision in decisions if decision.id in told]:
            lines.append(f"  Decision{'s' * bool(again[1:])} {', '.join(again)}, as above.")
        for decision in (decision for decision in decisions if decision.id not in told):
            told.add(decision.id)
            said = one_line(decision.text, 400)
            lines += [f"  Decision {decision.ref}{_mark(decision)}: {said}", *_reasons(decision)]
    for decision in map(Decision.from_json, found["decisions"]):
        lines += _hit(decision)
    commits = [line for commit in found["commits"] for line in _commit(commit)]
    lines = commits + lines if found["of"] == "commits" else lines + commits
    return [*lines, *filter(None, [found["note"]])]


def deed(found: Why, each: Explained) -> str:
    """What an edit did, such as `wrote lines 3-7 of cart.py`."""
    edit = Edit.from_json(each["edit"])
    sure = "probably " if edit.inferred or not each["sure"] else ""
    if not each["lines"]:
        return f"{sure}{_VERBS.get(edit.op, 'changed')} {one_line(edit.path, 200)}{_place(edit)}"
    then = f" (in {edit.path} at the time)" if edit.path != found["path"] and each["sure"] else ""
    where = one_line(found["path"] + then, 300)
    return f"{sure}wrote {lines_named(each['lines'])} of {where}{_place(edit)}"


def lines_named(spans: Sequence[tuple[int, int]]) -> str:
    named = [str(first) if first == last else f"{first}-{last}" for first, last in spans]
    noun = "line" if len(named) == 1 and named[0].isdecimal() else "lines"
    return f"{noun} {', '.join(named[:_SPANS])}{', …' * (len(named) > _SPANS)}"


def timeline(found: list[Packed[Decision]], at: int) -> list[str]:
    lines = []
    for each in found:
        decision = Decision.from_json(each)
        standing = "stood then" if at else decision.closed_how or decision.whereabouts or "stands"
        lines.append(f"{_head(decision)} [{standing}]: {one_line(decision.text, 600)}")
        if decision.reason:
            lines.append(f"  Reason: {one_line(decision.reason, 600)}")
        if decision.valid_to and not at:
            how = f"Replaced by {each['replaced_by']}" if each["replaced_by"] else "Retracted"
            when = f"{decision.closed_by}, {_time(decision.valid_to)}"
            lines.append(f"  {how} ({when}): {one_line(decision.closed_why, 600)}")
    nothing = (
        f"No decision on that stood at {_time(at)}." if at else "No decision on that is recorded."
    )
    return lines or [nothing]


def _accepted(each: Explained) -> list[str]:
    lines = [f"  It accepted: {one_line(each['proposal'], _WHOLE)}"] if each["proposal"] else []
    if asked := each["asked"]:
        lines.append(f"  After request {asked['ref']}: {one_line(gist(asked['text']), 400)}")
    return lines


def quotation(passage: Passage) -> str:
    return f"{passage.ref} ({origin_of(passage)}){_mark(passage)}: {one_line(passage.text, _WHOLE)}"


def _hit(record: Record) -> list[str]:
    if record.kind == "passage":
        return [quotation(record), *_reasons(record)]
    to = f" for {record.to}" if record.to else ""
    kind = record.subkind if record.kind == "decision" else record.kind
    text = gist(record.text) if record.kind == "request" else record.text
    lines = [f"{_head(record)}, {kind}{to}{_mark(record)}: {one_line(text, 400)}"]
    if record.kind == "decision":
        return lines + _reasons(record)
    label = "Closing words" if record.kind == "request" else "Resolution"
    return lines + [f"  {label}: {one_line(record.detail, 200)}"] * bool(record.detail)


def _reasons(decision: Statement) -> list[str]:
    closing = f"{decision.closed_how.title()} by {decision.closed_by}"
    given = (("Reason", decision.detail), (closing, decision.closed_why))
    return [f"  {label}: {one_line(text, _WHOLE)}" for label, text in given if text]


def _mark(record: Record) -> str:
    return f" [{record.ending.how}]" if record.ending else _place(record)


def _place(record: Record) -> str:
    return f" [{one_line(record.whereabouts, 120)}]" if record.whereabouts else ""


def _commit(commit: Committed) -> list[str]:
    lines = f" ({lines_named(commit['lines'])})" if commit["lines"] else ""
    head = f"{commit['sha'][:7]}  {_time(commit['at'])}  {one_line(commit['author'], 60)}"
    said = one_line(without_trailers(commit["body"]), 2_000)
    body = [f"  {said}"] if said else []
    return [f"{head} committed{lines}: {one_line(commit['subject'], 200)}", *body]


def _head(record: Record) -> str:
    return f"{record.ref}  {_time(record.at)}  {record.role}"


def _time(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at / 1000))
