"""What an `apply_patch` call changes: from its text, or from a transcript's report of it."""

import re
from dataclasses import dataclass, field

from handoff_tui.clients.fields import dict_of, text_of, whole_path
from handoff_tui.events import Change
from handoff_tui.patches import PATCH_LIMIT, diff

BEGIN = "*** Begin Patch"
_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): *(.+)")
_APPLIED = "Success. Updated the following files"


@dataclass
class _File:
    action: str
    path: str
    moved_to: str = ""
    lines: list[str] = field(default_factory=list)


def was_applied(output: str) -> bool:
    return _APPLIED in output


def changes_in(patch: str, cwd: str) -> tuple[Change, ...]:
    changes: list[Change] = []
    for file in _files(patch):
        path = whole_path(file.path, cwd)
        if file.action == "Add File":
            content = "\n".join(line[1:] for line in file.lines)
            changes.append(Change(path=path, op="create", patch=diff("", content)))
        elif file.action == "Delete File":
            changes.append(Change(path=path, op="delete", patch=""))
        else:
            changes += _updated(path, whole_path(file.moved_to, cwd), _hunks(file.lines))
    return tuple(change for change in changes if change.path)


def changes_reported(report: object, cwd: str) -> tuple[Change, ...]:
    changes: list[Change] = []
    for name, value in dict_of(report).items():
        path, change = whole_path(name, cwd), dict_of(value)
        content = text_of(change.get("content"))[:PATCH_LIMIT]
        if change.get("type") == "add":
            changes.append(Change(path=path, op="create", patch=diff("", content)))
        elif change.get("type") == "delete":
            changes.append(Change(path=path, op="delete", patch=diff(content, "")))
        else:
            hunks = text_of(change.get("unified_diff")).partition("\n\nMoved to: ")[0]
            moved_to = whole_path(text_of(change.get("move_path")), cwd)
            changes += _updated(path, moved_to, hunks.rstrip("\n")[:PATCH_LIMIT])
    return tuple(change for change in changes if change.path)


def _files(patch: str) -> list[_File]:
    files: list[_File] = []
    for line in patch.partition(BEGIN)[2].replace("\r\n", "\n").split("\n"):
        # In an update, a line that starts with a space is the file's own text.
        updating = bool(files) and files[-1].action == "Update File"
        marker = line.rstrip() if updating else line.strip()
        if marker == "*** End Patch":
            break
        if header := _HEADER.fullmatch(marker):
            if header[1] != "Move to":
                files.append(_File(header[1], header[2]))
            elif files:
                files[-1].moved_to = header[2]
        elif files and marker != "*** End of File":
            files[-1].lines.append(line)
    return files


def _hunks(lines: list[str]) -> str:
    """It gives no line numbers, and may leave out the first `@@` and an empty line's space."""
    body = ["@@" if line.startswith("@@") else line or " " for line in lines]
    return "\n".join(body if body[:1] in ([], ["@@"]) else ["@@", *body])[:PATCH_LIMIT]


def _updated(path: str, moved_to: str, hunks: str) -> list[Change]:
    if moved_to in ("", path):
        return [Change(path=path, op="update", patch=hunks)]
    return [
        Change(path=path, op="delete", patch=""),
        Change(path=moved_to, op="create", patch=hunks),
    ]
