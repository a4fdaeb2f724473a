"""A branch's story as the description of a pull request."""

import os
import re

from handoff_tui.git.commits import without_trailers
from handoff_tui.records import Record
from handoff_tui.redaction.redact import redact
from handoff_tui.tasks.asked import Asked
from handoff_tui.tasks.pull_request import Story
from handoff_tui.text import count, one_line

_BODY_LIMIT = 60_000  # GitHub refuses a description of more than 65,536 characters
_ITEMS = 40
_FILES = 6
_CODE_SPAN = re.compile(r"((?<![`\\])`[^`]+`(?!`))")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]")
# On a code host these notify a person, or close an issue.
_MENTION = re.compile(r"(?<![\w`])(@[\w/-]+|#\d+)")
_FENCED = re.compile(r"```.*?(```|\Z)", re.DOTALL)


def describe(story: Story) -> str:
    sections = {
        "What was asked": [_asked(each, _changed(each.paths)) for each in story.asked],
        "What was decided, and why": [_decided(decision) for decision in story.decisions],
        "Tried and dropped": [
            *(_dropped(old, new) for old, new in story.dropped),
            *(_asked(each, "Its changes were undone.") for each in story.undone),
        ],
        "Still open": [
            f"Needed from {_said(n.to or 'anyone')}: {_said(n.text)}" for n in story.needs
        ],
        "Commits": [
            _commit(c.sha, c.subject, "" if c.sha in story.tied else c.body) for c in story.commits
        ],
    }
    parts = []
    for title, items in sections.items():
        if items:
            more = [f"… and {len(items) - _ITEMS} more"] * (len(items) > _ITEMS)
            parts.append("\n".join([f"## {title}", "", *(f"- {i}" for i in items[:_ITEMS] + more)]))
    if story.uncommitted:
        parts.append(
            f"_The changes for {count(story.uncommitted, 'request')} are not committed yet._"
        )
    text = _without_folders("\n\n".join(parts), story.folders)
    return (text if len(text) <= _BODY_LIMIT else text[:_BODY_LIMIT].rpartition("\n")[0]) + "\n"


def _asked(asked: Asked, ending: str) -> str:
    typed = _said(asked.request.text, 400)
    if asked.proposal:
        lines = [_said(asked.subject, 400)] if asked.subject else []
        lines += [f"Proposed, and answered “{typed}”: {_said(asked.proposal)}"]
    else:
        lines = [_said(asked.subject, 400), f"Then: {typed}"] if asked.subject else [typed]
    lines += [f"Why: {_said(reason)}" for reason in asked.reasons]
    lines += [f"Result: {_said(asked.result)}"] if asked.result else []
    return "\n  - ".join([*lines, ending])


def _changed(paths: list[str]) -> str:
    more = f" and {len(paths) - _FILES} more" * (len(paths) > _FILES)
    return f"Changed {', '.join(map(_code, paths[:_FILES]))}{more}"


def _without_folders(text: str, folders: list[str]) -> str:
    """Paths as the repository has them, and no name of a home folder."""
    places = [*((folder, "") for folder in folders), (os.path.expanduser("~"), "$HOME/")]
    for folder, short in places:
        for written in (folder, _said(folder)):
            text = re.sub(rf"(?<![\w./]){re.escape(written)}/", short, text)
    return text


def _decided(decision: Record) -> str:
    reason = f"\n  - Why: {_said(decision.reason)}" if decision.reason else ""
    return f"**{_said(decision.text)}**{reason}"


def _dropped(old: Record, new: Record | None) -> str:
    lines = [_said(old.text)]
    lines += [f"Replaced by: {_said(new.text)}"] if new else []
    lines += [f"Why: {_said(old.closed_why)}"] if old.closed_why else []
    return "\n  - ".join(lines)


def _commit(sha: str, subject: str, body: str) -> str:
    body = _said(without_trailers(body), 400)
    return f"{sha[:7]} {_said(subject, 200)}" + (f"\n  - {body}" if body else "")


def _said(text: str, limit: int = 800) -> str:
    """One line that shows as it was written. Short code spans stay code."""
    pieces = _CODE_SPAN.split(one_line(_FENCED.sub("(code)", redact(text)), limit))
    plain = (_MENTION.sub(r"`\1`", _MARKUP.sub(r"\\\g<0>", piece)) for piece in pieces[::2])
    pieces[::2] = [piece.replace(r"\[redacted\]", "[redacted]") for piece in plain]
    return "".join(pieces)


def _code(path: str) -> str:
    text = one_line(redact(path), 200)
    return _said(text) if "`" in text else f"`{text}`"
