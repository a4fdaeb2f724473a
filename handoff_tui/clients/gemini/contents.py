"""What a Gemini CLI prompt asks and what a tool call did, in a hook or in a transcript."""

import re
from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations, edits
from handoff_tui.clients.fields import dict_of, dicts_of, path_in, text_of, whole_path
from handoff_tui.clients.gemini import ids
from handoff_tui.clients.numbering import prompt_key
from handoff_tui.patches import PATCH_LIMIT, diff

EDIT_TOOLS = ("write_file", "replace")
SHELL_TOOL = "run_shell_command"

_ADDED_BLOCKS = ("hook_context", "session_context")
_ATTACHED = "\n--- Content from referenced files ---"
_BY_THE_CLIENT = (
    "System: Potential loop detected",
    "System: Please continue",
    "User steering update:",
    "<state_snapshot>",
    "I ran the following shell command:",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def words_in(content: object) -> str:
    """A message is a string or a list of parts."""
    parts = (text_of(part.get("text")) for part in dicts_of(content) if not part.get("thought"))
    return text_of(content) or "".join(parts)


def prompted(raw: str, common: dict[str, Any]) -> events.Prompted | None:
    """With its key for an id. Nothing for text that the client wrote in the person's place."""
    text = conversations.without_blocks(raw, _ADDED_BLOCKS).partition(_ATTACHED)[0].strip()
    if not text or text.startswith(_BY_THE_CLIENT):
        return None
    return conversations.prompted(prompt_key(text), text, common)


def about_call(tool: str, arguments: dict[str, Any], common: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `ToolEvent`, with its key for an id."""
    fields = common | {"tool": tool, "call": ids.call_key(tool, arguments)}
    if tool == SHELL_TOOL:
        fields["command"] = text_of(arguments.get("command"))
        fields["cwd"] = whole_path(arguments.get("dir_path"), common["cwd"]) or common["cwd"]
    return fields


def file_of(arguments: dict[str, Any], cwd: str) -> str:
    return whole_path(arguments.get("file_path") or arguments.get("absolute_path"), cwd)


def intended(tool: str, arguments: dict[str, Any], cwd: str) -> tuple[events.Change, ...]:
    path = file_of(arguments, cwd) if tool in EDIT_TOOLS else ""
    if tool == "write_file":
        return edits.writing(path, arguments.get("content"))
    return edits.replacing(path, (arguments.get("old_string"), arguments.get("new_string")))


def succeeded(
    tool: str, arguments: dict[str, Any], display: object, common: dict[str, Any]
) -> events.ToolFinished:
    path = file_of(arguments, common["cwd"])
    changes = _changes(tool, arguments, dict_of(display), path) if tool in EDIT_TOOLS else ()
    read = path if tool == "read_file" else ""
    return events.ToolFinished(read=read, changes=changes, **about_call(tool, arguments, common))


def command_failed(tool: str, output: object) -> bool:
    return tool == SHELL_TOOL and bool(_FAILED_COMMAND.search(words_in(output)[-500:]))


def _changes(
    tool: str, arguments: dict[str, Any], display: dict[str, Any], path: str
) -> tuple[events.Change, ...]:
    patch = _hunks_in(display.get("fileDiff")) or diff("", text_of(arguments.get("content")))
    is_new = display.get("isNewFile", tool == "write_file" and not display.get("originalContent"))
    path = path_in(display.get("filePath")) or path
    change = events.Change(path=path, op="create" if is_new else "update", patch=patch)
    return (change,) if path else ()


def _hunks_in(shown: object) -> str:
    first = re.search("^@@ ", text_of(shown), re.MULTILINE)
    return first.string[first.start() :].rstrip("\n")[:PATCH_LIMIT] if first else ""
