"""The tool calls in a Codex transcript.

Version 0.118 writes only the model's call and its output. Later ones add a report of what was
done, first as an event and then as an item. One call may stand there in two of these forms.
"""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from handoff_tui import events
from handoff_tui.clients import patch_text
from handoff_tui.clients.fields import dict_of, dicts_of, id_in, object_in, path_in, text_of
from handoff_tui.clients.json_lines import Row

_SERVER = "handoff"
_OWN_TOOL = f"mcp__{_SERVER}__"
_SHELLS = ("exec_command", "shell", "shell_command")
_FAILED = re.compile(r'(?:exited with code|Exit code:|"exit_code":) ?-?[1-9]|^\S+ failed|^aborted')
_PATCH_IN_FOLDER = re.compile(r"""\s*cd\s+("[^"]*"|'[^']*'|\S+)\s*&&\s*apply_?patch\b""")


class Calls:
    def __init__(self) -> None:
        self._asked: dict[str, Row] = {}

    def asked(self, call: Row) -> None:
        self._asked[id_in(call.get("call_id"))] = call

    def answered(self, result: Row, common: dict[str, Any]) -> Iterator[events.Event]:
        """The output of a call of which there was no report."""
        call = self._asked.pop(id := id_in(result.get("call_id")), {})
        name = "__".join(filter(None, (text_of(call.get(key)) for key in ("namespace", "name"))))
        arguments = object_in(text_of(call.get("arguments")).encode(errors="replace"))
        output, cwd = words_in(result.get("output")), common["cwd"]
        if name.startswith(_OWN_TOOL):
            tool = name.removeprefix(_OWN_TOOL).lstrip("_")
            yield events.OwnToolCalled(
                tool=tool, call=id, arguments=arguments, reply=output, **common
            )
        elif name == "apply_patch":
            patch = text_of(call.get("input") or arguments.get("input"))
            yield from _patched(id, patch, cwd, output, common)
        elif name in _SHELLS:
            command = _command(arguments.get("cmd") or arguments.get("command"))
            cwd = os.path.normpath(os.path.join(cwd, path_in(arguments.get("workdir"))))
            if patch_text.BEGIN in command:
                entered = _PATCH_IN_FOLDER.match(command)
                folder = os.path.join(cwd, entered[1].strip("\"'")) if entered else cwd
                yield from _patched(id, command, folder, output, common)
            elif command and not _FAILED.search(_status_in(output)):
                yield _ran(id, command, cwd, common)

    def reported(self, kind: str, report: Row, common: dict[str, Any]) -> Iterator[events.Event]:
        self._asked.pop(id := id_in(report.get("call_id") or report.get("id")), None)
        failed = report.get("success") is False or report.get("exit_code")
        if failed or report.get("status", "completed") != "completed":
            return
        if kind in ("patch_apply_end", "FileChange"):
            changes = patch_text.changes_reported(report.get("changes"), common["cwd"])
            yield events.ToolFinished(tool="apply_patch", call=id, changes=changes, **common)
        elif kind in ("exec_command_end", "CommandExecution"):
            cwd = text_of(report.get("cwd"))
            cwd = path_in(unquote(cwd[7:]) if cwd.startswith("file://") else cwd) or common["cwd"]
            command = _command(report.get("command"))
            yield _ran(id, command, cwd, common)
        elif (call := dict_of(report.get("invocation")) or report).get("server") == _SERVER:
            result = dict_of(report.get("result"))
            result = dict_of(result.get("Ok")) or result
            if "content" in result and not result.get("isError"):
                yield events.OwnToolCalled(
                    tool=id_in(call.get("tool")),
                    call=id,
                    arguments=dict_of(call.get("arguments")),
                    reply=words_in(result["content"]),
                    **common,
                )


def words_in(content: object) -> str:
    """A message or an output is a string or a list of blocks."""
    return text_of(content) or "".join(text_of(block.get("text")) for block in dicts_of(content))


def _patched(
    call: str, patch: str, cwd: str, output: str, common: dict[str, Any]
) -> Iterator[events.Event]:
    if patch_text.was_applied(output):
        changes = patch_text.changes_in(patch, cwd)
        yield events.ToolFinished(tool="apply_patch", call=call, changes=changes, **common)


def _ran(call: str, command: str, cwd: str, common: dict[str, Any]) -> events.Event:
    return replace(events.ToolFinished(tool="Bash", call=call, command=command, **common), cwd=cwd)


def _status_in(output: str) -> str:
    """What the client wrote around the command's own output."""
    return output[-200:] if output.startswith("{") else output.partition("Output:\n")[0]


def _command(value: object) -> str:
    if not isinstance(value, list):
        return text_of(value)
    words = [text_of(word) for word in value]
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)
