"""What a Claude Code tool call did, from its input and result in a hook or a transcript."""

from typing import Any

from handoff_tui.clients import edits
from handoff_tui.clients.fields import dict_of, dicts_of, path_in, text_of
from handoff_tui.events import Change, ToolFinished
from handoff_tui.patches import PATCH_LIMIT, diff

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")


def path_of(arguments: dict[str, Any]) -> str:
    return text_of(arguments.get("file_path") or arguments.get("notebook_path"))


def about_call(tool: str, call: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The fields that a `ToolEvent` adds."""
    command = text_of(arguments.get("command")) if tool == "Bash" else ""
    return {"tool": tool, "call": call, "command": command}


def finished(
    arguments: dict[str, Any], result: dict[str, Any], fields: dict[str, Any]
) -> ToolFinished:
    tool, sent = fields["tool"], (text_of(arguments.get("to")), text_of(arguments.get("message")))
    was_sent = tool == "SendMessage" and all(sent) and result.get("success") is not False
    return ToolFinished(
        read=path_in(path_of(arguments)) if tool == "Read" else "",
        changes=tuple(c for c in changes_of(tool, arguments, result) if path_in(c.path)),
        sent=sent if was_sent else None,
        **fields,
    )


def intended(tool: str, arguments: dict[str, Any]) -> tuple[Change, ...]:
    path = path_in(path_of(arguments)) if tool in EDIT_TOOLS else ""
    if tool == "Write":
        return edits.writing(path, arguments.get("content"))
    steps = dicts_of(arguments.get("edits")) or [arguments]
    return edits.replacing(path, *((s.get("old_string"), s.get("new_string")) for s in steps))


def changes_of(tool: str, arguments: dict[str, Any], result: dict[str, Any]) -> tuple[Change, ...]:
    """The files that a successful call changed."""
    if tool == "Bash":
        return _shell_changes(dict_of(result.get("bashEditDiff")))
    if tool not in EDIT_TOOLS or not (path := path_of(arguments)):
        return ()
    patch = _hunks(result.get("structuredPatch"))
    if tool == "Write":
        existed = result.get("type") == "update"
        patch = patch or diff("", text_of(arguments.get("content")))
        return (Change(path=path, op="update" if existed else "create", patch=patch),)
    if tool == "NotebookEdit":
        patch = _unplaced(result.get("old_source"), arguments.get("new_source"))
    elif not patch:
        steps = dicts_of(arguments.get("edits")) or [arguments]
        patch = "\n".join(_unplaced(s.get("old_string"), s.get("new_string")) for s in steps)
    return (Change(path=path, op="update", patch=patch[:PATCH_LIMIT]),)


def _unplaced(old: object, new: object) -> str:
    lines = diff(text_of(old)[:PATCH_LIMIT], text_of(new)[:PATCH_LIMIT]).splitlines()
    return "\n".join("@@" if line.startswith("@@") else line for line in lines)


def _hunks(value: object) -> str:
    lines = []
    for hunk in dicts_of(value):
        old = f"{hunk.get('oldStart')},{hunk.get('oldLines')}"
        new = f"{hunk.get('newStart')},{hunk.get('newLines')}"
        lines.append(f"@@ -{old} +{new} @@")
        if isinstance(body := hunk.get("lines"), list):
            lines.extend(map(text_of, body))
    return "\n".join(lines)[:PATCH_LIMIT]


def _shell_changes(report: dict[str, Any]) -> tuple[Change, ...]:
    return tuple(
        Change(
            path=path,
            op="create" if file.get("created") else "delete" if file.get("deleted") else "update",
            patch=_hunks(file.get("hunks")),
        )
        for file in dicts_of(report.get("files"))
        if (path := text_of(file.get("filePath")))
    )
