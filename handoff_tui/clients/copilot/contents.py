"""What a Copilot CLI prompt asks and what a tool call did, in a hook or in a transcript."""

import json
import re
from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations, edits, patch_text
from handoff_tui.clients.fields import dict_of, text_of, whole_path
from handoff_tui.clients.interface import GREETING
from handoff_tui.clients.numbering import prompt_key

OWN_TOOL = "handoff-"

# Hooks give tools the names that Claude Code has for them.
_TRANSCRIPTS_NAMES = {"Bash": "bash", "Read": "view", "Edit": "edit", "Write": "create"}
_EDIT_TOOLS = ("edit", "create", "apply_patch", "str_replace_editor")
_BY_THE_CLIENT = ("<system_notification>", "<system_reminder>", "<skill-context", GREETING)
_EXIT_CODE = re.compile(r"with exit code (-?\d+)>")


def prompted(raw: str, common: dict[str, Any]) -> events.Prompted | None:
    """With its key for an id. Nothing for text that the client wrote in the person's place."""
    if not (text := raw.strip()) or text.startswith(_BY_THE_CLIENT):
        return None
    return conversations.prompted(prompt_key(text), text, common)


def about_call(tool: str, given: object, common: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `ToolEvent`, with its key for an id."""
    tool = _TRANSCRIPTS_NAMES.get(tool, tool)
    command = text_of(dict_of(given).get("command")) if tool == "bash" else ""
    key = events.derive_id(_patch_in(given) or json.dumps(given, sort_keys=True))
    return common | {"tool": tool, "call": key, "command": command}


def intended(given: object, fields: dict[str, Any]) -> tuple[events.Change, ...]:
    """The client lets no call write over a file, so a call that succeeds does just this."""
    if fields["tool"] not in _EDIT_TOOLS:
        return ()
    arguments = dict_of(given)
    path = whole_path(arguments.get("path"), fields["cwd"])
    if "file_text" in arguments:
        return edits.writing(path, arguments["file_text"])
    if arguments.keys() & {"old_str", "new_str"}:
        return edits.replacing(path, (arguments.get("old_str"), arguments.get("new_str")))
    return patch_text.changes_in(_patch_in(given), fields["cwd"])


def finished(given: object, output: object, fields: dict[str, Any]) -> events.ToolFinished:
    """A command that fails counts as a success, with its exit code only in the text."""
    is_read = fields["tool"] == "view" or dict_of(given).get("command") == "view"
    codes = _EXIT_CODE.findall(text_of(output)) if fields["command"] else []
    return events.ToolFinished(
        read=whole_path(dict_of(given).get("path"), fields["cwd"]) if is_read else "",
        changes=intended(given, fields),
        failed=codes[-1:] not in ([], ["0"]),
        **fields,
    )


def _patch_in(given: object) -> str:
    """A patch is the whole argument, or with some providers its `input`."""
    return text_of(given) or text_of(dict_of(given).get("input"))
