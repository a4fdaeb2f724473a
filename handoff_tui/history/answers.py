"""The answers of search, why and timeline in words, the same for a person and for a model."""

import time

from handoff_tui.protocol.calls import Packed
from handoff_tui.protocol.searching_calls import Found, Why
from handoff_tui.records import Record
from handoff_tui.text import one_line

_VERBS = {"create": "created", "delete": "deleted"}


def search(found: Found) -> list[str]:
    lines = [line for hit in found["hits"] for line in _hit(Record.from_json(hit))]
    return lines or ["Nothing matches."]


def why(found: Why) -> list[str]:
    lines, told = [], set()
    for each in found["edits"]:
        edit = Record.from_json(each["edit"])
        verb = f"wrote line {found['line']} of" if found["line"] else _VERBS.get(edit.op, "changed")
        branch = f" on {edit.branch}" if edit.branch else ""
        sure = "probably " if edit.inferred else ""
        lines.append(f"{_head(edit)} {sure}{verb} {one_line(edit.path, 200)}{branch}")
        request = Record.from_json(each["request"]) if each["request"] else None
        if not request or not request.text:
            lines.append("  Its request is not known.")
        elif request.id in told:
            lines.append(f"  Request {request.ref}, as above.")
        else:
            told.add(request.id)
            lines.append(f"  Request {request.ref}: {one_line(request.text, 400)}")
            if request.outcome and not each["decisions"]:
                lines.append(f"  Closing words: {one_line(request.outcome, 400)}")
        for decision in map(Record.from_json, each["decisions"][:3]):
            if decision.id in told:
                lines.append(f"  Decision {decision.ref}, as above.")
            else:
                told.add(decision.id)
                lines.append(
                    f"  Decision {decision.ref}{_mark(decision)}: {one_line(decision.text, 400)}"
                )
                lines += _reasons(decision)
    for decision in map(Record.from_json, found["decisions"]):
        lines += _hit(decision)
    return [*lines, *filter(None, [found["note"]])]


def timeline(found: list[Packed[Record]], at: int) -> list[str]:
    lines = []
    for each in found:
        decision = Record.from_json(each)
        standing = "stood then" if at else decision.closed_how or "stands"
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


def _hit(record: Record) -> list[str]:
    to = f" for {record.to}" if record.to else ""
    kind = record.subkind if record.kind == "decision" else record.kind
    lines = [f"{_head(record)}, {kind}{to}{_mark(record)}: {one_line(record.text, 400)}"]
    for label, text in (("Closing words", record.outcome), ("Resolution", record.resolution)):
        if text:
            lines.append(f"  {label}: {one_line(text, 200)}")
    return lines + _reasons(record)


def _reasons(decision: Record) -> list[str]:
    closing = f"{decision.closed_how.title()} by {decision.closed_by}"
    given = (("Reason", decision.reason), (closing, decision.closed_why))
    return [f"  {label}: {one_line(text, 400)}" for label, text in given if text]


def _mark(record: Record) -> str:
    return f" [{record.closed_how or record.status}]" if record.closed else ""


def _head(record: Record) -> str:
    return f"{record.ref}  {_time(record.at)}  {record.role}"


def _time(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at / 1000))
