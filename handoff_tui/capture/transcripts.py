"""A Claude Code transcript, from client 1.0 on, as the events that its hooks would have given."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from handoff_tui import events
from handoff_tui.capture import prompts, tools
from handoff_tui.capture.prompts import Prompt
from handoff_tui.capture.tools import dict_of, dicts_of, text_of
from handoff_tui.capture.transcript_prompts import Queue, prompt_in, text_in
from handoff_tui.capture.transcript_rows import Row, Rows, modified

_OWN_TOOLS = ("mcp__handoff__", "mcp__plugin_handoff_handoff__")
_RECORDED_TOOLS = (*tools.EDIT_TOOLS, "Read", "Bash", "SendMessage")
_ID_LIMIT = 200
_PATH_LIMIT = 4_000


@dataclass(frozen=True, kw_only=True, slots=True)
class OwnToolCalled(events.ToolEvent):
    """A call to one of handoff's tools that succeeded; `tool` is its bare name."""

    arguments: dict[str, Any]
    reply: str


def read(rows: Rows) -> Iterator[events.Event]:
    """Prompts, outcomes, reads, edits and messages in order. A subagent's may name no turn."""
    reader = _Reader(rows)
    for number, row in enumerate(rows):
        yield from reader.take(row, number)
    yield from reader.end_turn()


class _Reader:
    def __init__(self, rows: Rows) -> None:
        self._session = rows.path.stem
        self._transcript = str(rows.path)
        self._at = int(modified(rows.path) * 1000)  # for rows that give no time
        self._turn = self._cwd = self._branch = ""
        self._calls: dict[str, tuple[str, dict[str, Any]]] = {}
        self._queue = Queue()
        self._closing: events.Stopped | None = None
        self._closing_message = ""

    def take(self, row: Row, number: int) -> Iterator[events.Event]:
        session = _id(row.get("sessionId")) or self._session
        if session != self._session:
            yield from self.end_turn()
            self._session, self._turn = session, ""
        self._at = _time(row.get("timestamp")) or self._at
        self._cwd = _path(row.get("cwd")) or self._cwd
        self._branch = _id(row.get("gitBranch")) or self._branch
        agent = (_id(row.get("agentId")) or "subagent") if row.get("isSidechain") is True else ""
        data, attachment = dict_of(row.get("data")), dict_of(row.get("attachment"))
        if data.get("type") == "agent_progress":
            row, agent = dict_of(data.get("message")), _id(data.get("agentId")) or "subagent"
        if row.get("type") == "assistant":
            yield from self._assistant(row, agent)
        elif row.get("type") == "user":
            yield from self._user(row, agent, number)
        elif row.get("type") == "queue-operation":
            self._queue.apply(row)
        elif attachment.get("type") == "queued_command" and not agent:
            yield from map(self._prompted, filter(None, [self._queue.attach(attachment)]))

    def end_turn(self) -> Iterator[events.Event]:
        yield from map(self._prompted, self._queue.absorbed())
        if self._closing:
            yield self._closing
        self._closing = None

    def _assistant(self, row: Row, agent: str) -> Iterator[events.Event]:
        message = dict_of(row.get("message"))
        calls = [b for b in dicts_of(message.get("content")) if b.get("type") == "tool_use"]
        for call in calls:
            name = text_of(call.get("name"))
            if name in _RECORDED_TOOLS or name.startswith(_OWN_TOOLS):
                self._calls[_id(call.get("id"))] = name, dict_of(call.get("input"))
        if agent or row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        yield from map(self._prompted, self._queue.absorbed())
        if calls or message.get("stop_reason") == "tool_use":
            self._closing = None
        elif words := text_in(message.get("content")):
            # One reply is written as a row for each of its blocks.
            if self._closing and self._closing_message == message.get("id"):
                words = f"{self._closing.outcome}\n{words}"[: 2 * events.STORED_TEXT_LIMIT]
            self._closing = events.Stopped(outcome=words, **self._common())
            self._closing_message = text_of(message.get("id"))

    def _user(self, row: Row, agent: str, number: int) -> Iterator[events.Event]:
        blocks = dicts_of(dict_of(row.get("message")).get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        turn = _id(row.get("promptId"))
        if results:
            details = dict_of(row.get("toolUseResult")) if len(results) == 1 else {}
            common = self._common() | {"agent": agent, "turn": turn or self._turn}
            for result in results:
                yield from self._finished(result, details, common)
        elif not agent and (prompt := prompt_in(row)):
            self._queue.opened_turn(prompt)
            yield from self.end_turn()
            self._turn = turn or _id(row.get("uuid")) or f"{self._session}-{number}"
            yield self._prompted(prompt)

    def _finished(
        self, result: Row, details: dict[str, Any], common: dict[str, Any]
    ) -> Iterator[events.Event]:
        call = _id(result.get("tool_use_id"))
        tool, arguments = self._calls.pop(call, ("", {}))
        if not tool or result.get("is_error"):
            return
        if tool.startswith(_OWN_TOOLS):
            name, reply = tool.rpartition("__")[2], text_in(result.get("content"))
            yield OwnToolCalled(tool=name, call=call, arguments=arguments, reply=reply, **common)
            return
        sent = text_of(arguments.get("to")), text_of(arguments.get("message"))
        was_sent = tool == "SendMessage" and all(sent) and details.get("success") is not False
        read = _path(tools.path_of(arguments)) if tool == "Read" else ""
        changes = tuple(c for c in tools.changes_of(tool, arguments, details) if _path(c.path))
        if read or changes or was_sent:
            yield events.ToolFinished(
                tool=tool,
                call=call,
                read=read,
                changes=changes,
                sent=sent if was_sent else None,
                **common,
            )

    def _prompted(self, prompt: Prompt) -> events.Prompted:
        self._turn = self._turn or f"{self._session}-{self._at}"
        request = prompts.request_id(self._turn, prompt)
        return events.Prompted(id=request, **prompt._asdict(), **self._common())

    def _common(self) -> dict[str, Any]:
        return {
            "session": self._session,
            "at": self._at,
            "turn": self._turn,
            "cwd": self._cwd,
            "branch": self._branch,
            "transcript": self._transcript,
        }


def _time(value: object) -> int:
    try:
        moment = datetime.fromisoformat(text_of(value))
    except ValueError:
        return 0
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def _id(value: object) -> str:
    return text_of(value)[:_ID_LIMIT].strip() if text_of(value).isprintable() else ""


def _path(value: object) -> str:
    path = text_of(value).encode(errors="replace").decode()
    return path if len(path) <= _PATH_LIMIT and "\0" not in path else ""
