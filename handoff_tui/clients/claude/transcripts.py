"""A Claude Code transcript, from client 1.0 on, as the events that its hooks would have given."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations
from handoff_tui.clients.claude import memories, prompts, status_file, tools, transcript_rows
from handoff_tui.clients.claude.forks import as_first_written
from handoff_tui.clients.claude.prompts import Prompt
from handoff_tui.clients.claude.trail import Trail
from handoff_tui.clients.claude.transcript_prompts import Queue, prompt_in, text_in
from handoff_tui.clients.claude.transcript_rows import Rows, modified, time_of
from handoff_tui.clients.fields import dict_of, dicts_of, id_in, path_in, text_of
from handoff_tui.clients.interface import Memories, Transcripts
from handoff_tui.clients.json_lines import Row, last_count
from handoff_tui.clients.numbering import Count, prompt_key
from handoff_tui.events import OwnToolCalled

_OWN_TOOLS = ("mcp__handoff__", "mcp__plugin_handoff_handoff__")
_TURNS_QUEUED = 10  # commands queued ahead of a prompt each take a turn
_RECORDED_TOOLS = (*tools.EDIT_TOOLS, "Read", "Bash", "SendMessage", "ExitPlanMode")


def read(rows: Rows) -> Iterator[events.Event]:
    """Prompts, outcomes, reads, edits and messages in order. A subagent's may name no turn."""
    reader = _Reader(rows)
    for number, row in enumerate(as_first_written(rows)):
        yield from reader.take(row, number)
    yield from reader.end_turn()


class _Reader:
    def __init__(self, rows: Rows) -> None:
        self._session = rows.path.stem
        self._transcript = str(rows.path)
        self._at = int(modified(rows.path) * 1000)  # for rows that give no time
        self._turn = self._cwd = self._branch = self._reminded = self._row = ""
        self._calls: dict[str, tuple[str, dict[str, Any], str]] = {}
        self._queue, self._count = Queue(), Count()
        self._closing: events.Stopped | None = None
        self._closing_message = ""
        self._recent_turns: deque[str] = deque(maxlen=_TURNS_QUEUED)

    def take(self, row: Row, number: int) -> Iterator[events.Event]:
        session = id_in(row.get("sessionId")) or self._session
        if session != self._session:
            yield from self.end_turn()
            self._session, self._turn = session, ""
        self._at, self._row = time_of(row) or self._at, id_in(row.get("uuid"))
        self._cwd = path_in(row.get("cwd")) or self._cwd
        self._branch = id_in(row.get("gitBranch")) or self._branch
        agent = (id_in(row.get("agentId")) or "subagent") if row.get("isSidechain") is True else ""
        data, attachment = dict_of(row.get("data")), dict_of(row.get("attachment"))
        if data.get("type") == "agent_progress":
            row, agent = dict_of(data.get("message")), id_in(data.get("agentId")) or "subagent"
        if row.get("type") == "assistant":
            yield from self._assistant(row, agent)
        elif row.get("type") == "user":
            yield from self._user(row, agent, number)
        elif row.get("type") == "queue-operation":
            self._queue.apply(row)
        elif attachment.get("hookEvent") == "Stop" and "[handoff]" in str(attachment):
            yield from self.end_turn()
            self._reminded = self._turn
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
                self._calls[id_in(call.get("id"))] = name, dict_of(call.get("input")), self._cwd
        if agent or row.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return
        yield from map(self._prompted, self._queue.absorbed())
        words = text_in(message.get("content"))
        if calls or message.get("stop_reason") == "tool_use":
            if self._closing:  # the turn went on, so they were not its last words
                remark = events.Remarked(text=self._closing.outcome, **self._common())
                yield replace(remark, at=self._closing.at)
            if words:
                yield events.Remarked(text=words, **self._common())
            self._closing = None
        elif words:
            # One reply is written as a row for each of its blocks.
            if self._closing and self._closing_message == message.get("id"):
                words = f"{self._closing.outcome}\n{words}"[: 2 * events.STORED_TEXT_LIMIT]
            reminded = self._reminded == self._turn != ""
            self._closing = events.Stopped(outcome=words, reminded=reminded, **self._common())
            self._closing_message = text_of(message.get("id"))

    def _user(self, row: Row, agent: str, number: int) -> Iterator[events.Event]:
        blocks = dicts_of(dict_of(row.get("message")).get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        turn = id_in(row.get("promptId"))
        if results:
            details = dict_of(row.get("toolUseResult")) if len(results) == 1 else {}
            common = self._common() | {"agent": agent, "turn": turn or self._turn}
            for result in results:
                yield from self._finished(result, details, common)
        elif not agent and (prompt := prompt_in(row)):
            self._queue.opened_turn(prompt)
            yield from self.end_turn()
            self._turn = turn or id_in(row.get("uuid")) or f"{self._session}-{number}"
            yield self._prompted(prompt)

    def _finished(
        self, result: Row, details: dict[str, Any], common: dict[str, Any]
    ) -> Iterator[events.Event]:
        call = id_in(result.get("tool_use_id"))
        tool, arguments, started_in = self._calls.pop(call, ("", {}, ""))
        if not tool or result.get("is_error"):
            return
        if tool.startswith(_OWN_TOOLS):
            name, reply = tool.rpartition("__")[2], text_in(result.get("content"))
            yield OwnToolCalled(tool=name, call=call, arguments=arguments, reply=reply, **common)
            return
        if tool == "ExitPlanMode":
            if plan := text_of(details.get("plan")) or text_of(arguments.get("plan")):
                yield events.Remarked(text=plan, is_plan=True, **common)
            return
        fields = common | tools.about_call(tool, call, arguments)
        if fields["command"]:
            fields["cwd"] = started_in
        yield from conversations.if_of_use(tools.finished(arguments, details, fields))

    def _prompted(self, prompt: Prompt) -> events.Prompted:
        self._turn = self._turn or f"{self._session}-{self._at}"
        request = prompts.request_id(self._turn, prompt)
        # A queued prompt may open a later turn than the one in which its hook ran.
        others = tuple(prompts.request_id(turn, prompt) for turn in self._recent_turns)
        others += (self._count.next_id(self._session, prompt_key(prompt.text)),)  # older hooks'
        if self._turn not in self._recent_turns:
            self._recent_turns.appendleft(self._turn)
        fields = prompt._asdict() | self._common()
        return events.Prompted(id=request, other_ids=others, row=self._row, **fields)

    def _common(self) -> dict[str, Any]:
        return {
            "session": self._session,
            "at": self._at,
            "turn": self._turn,
            "cwd": self._cwd,
            "branch": self._branch,
            "transcript": self._transcript,
        }


TRANSCRIPTS = Transcripts(
    folder=transcript_rows.projects_folder,
    past_sessions=transcript_rows.past_sessions,
    with_subagents=transcript_rows.with_subagents,
    open=Rows,
    read=read,
    worktrees=".claude/worktrees",
    trail=Trail,
    is_answered=status_file.is_answered,
    context_used=partial(
        last_count,
        under=("message", "usage"),
        of=("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
    ),
    memories=Memories(memories.folders, memories.read),
)
