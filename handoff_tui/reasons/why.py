"""Who changed a file, wrote some lines or made a commit, and why."""

from handoff_tui.git.commits import Commit
from handoff_tui.history import findings
from handoff_tui.history.branching import Branching
from handoff_tui.project import Project
from handoff_tui.protocol.calls import pack, pack_all, pack_any
from handoff_tui.protocol.searching_calls import Committed, Explained, Why
from handoff_tui.reasons import explanation
from handoff_tui.redaction.intake import captured
from handoff_tui.text import check_query

_MESSAGE_LIMIT = 4_000


def explain(branching: Branching, project: Project, path: str, folder: str, limit: int) -> Why:
    check_query(path)
    found = findings.find(branching, project, path, folder, limit)
    placed = branching.for_reader_in(project.checkout_at(folder))
    explained: list[Explained] = []
    shown = set()
    for edit in found.edits:
        decisions, passage, proposal, asked, request = explanation.explain(branching.store, edit)
        shown |= {decision.id for decision in decisions}
        explained.append(
            {
                "edit": pack(placed(edit)),
                "request": pack_any(request),
                "decisions": pack_all(map(placed, decisions)),
                "lines": findings.spans(found.lines[edit.id]),
                "sure": edit.id not in found.guessed,
                "proposal": proposal,
                "asked": pack_any(asked),
                "passage": pack_any(passage),
            }
        )
    return {
        "of": found.kind,
        "path": found.path,
        "line": min(found.numbers, default=None),
        "last_line": max(found.numbers, default=None),
        "edits": explained,
        "decisions": pack_all(placed(d) for d in found.decisions if d.id not in shown),
        "commits": [_committed(commit, found.lines[commit.sha]) for commit in found.commits],
        "note": " ".join(found.notes),
    }


def _committed(commit: Commit, lines: list[int]) -> Committed:
    return {
        "sha": commit.sha,
        "subject": captured(commit.subject, _MESSAGE_LIMIT),
        "body": captured(commit.body, _MESSAGE_LIMIT),
        "author": commit.author,
        "at": commit.at,
        "lines": findings.spans(lines),
    }
