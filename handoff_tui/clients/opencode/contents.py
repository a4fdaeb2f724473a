"""What an OpenCode prompt asks and what a tool call did, from its plugin or from its history."""

from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations, edits, patch_text
from handoff_tui.clients.fields import dicts_of, text_of, whole_path
from handoff_tui.patches import diff

OWN_TOOL = "handoff_"


def words_in(parts: object) -> str:
    """Less what the client or a plugin has added."""
    own = (p for p in dicts_of(parts) if p.get("type") == "text" and not p.get("synthetic"))
    return "\n".join(text_of(part.get("text")) for part in own).strip()


def prompted(parts: object, common: dict[str, Any]) -> events.Prompted | None:
    """Its turn is the id of its message."""
    if not (text := _unquoted(words_in(parts))):
        return None
    id = events.derive_id("request", common["session"], common["turn"])
    return conversations.prompted(id, text, common)


def about_call(
    tool: str, call: str, arguments: dict[str, Any], common: dict[str, Any]
) -> dict[str, Any]:
    """The fields of a `ToolEvent`. Some providers number calls anew in each session."""
    fields = common | {
        "tool": tool,
        "call": events.derive_id(common["agent"] or common["session"], call),
    }
    if tool == "bash":
        fields["command"] = text_of(arguments.get("command"))
        fields["cwd"] = whole_path(arguments.get("workdir"), common["cwd"]) or common["cwd"]
    return fields


def intended(tool: str, arguments: dict[str, Any], cwd: str) -> tuple[events.Change, ...]:
    path = whole_path(arguments.get("filePath"), cwd)
    match tool:
        case "apply_patch":
            return patch_text.changes_in(text_of(arguments.get("patchText")), cwd)
        case "write":
            return edits.writing(path, arguments.get("content"))
        case "edit":
            return edits.replacing(path, (arguments.get("oldString"), arguments.get("newString")))
    return ()


def finished(
    arguments: dict[str, Any], metadata: dict[str, Any], fields: dict[str, Any]
) -> events.ToolFinished:
    """The client's own diff loses its indentation, so the patch comes from the arguments."""
    tool, cwd = fields["tool"], fields["cwd"]
    changes = intended(tool, arguments, cwd)
    if changes and tool == "write" and metadata.get("exists"):
        patch = diff(text_of(metadata.get("before")), text_of(arguments.get("content")))
        changes = (events.Change(path=changes[0].path, op="update", patch=patch),)
    elif changes and tool == "edit" and not arguments.get("oldString"):
        patch = diff("", text_of(arguments.get("newString")))
        changes = (events.Change(path=changes[0].path, op="create", patch=patch),)
    return events.ToolFinished(
        read=whole_path(arguments.get("filePath"), cwd) if tool == "read" else "",
        changes=changes,
        failed=tool == "bash" and metadata.get("exit", 0) != 0,
        **fields,
    )


def _unquoted(text: str) -> str:
    """`opencode run` puts a prompt that has a space inside quotation marks."""
    inside = text[1:-1]
    is_quoted = (
        text[:1] == text[-1:] == '"' and " " in inside and '"' not in inside.replace('\\"', "")
    )
    return inside.replace('\\"', '"').strip() if is_quoted else text
