"""A Codex transcript, from client 0.118 on, as the events that its hooks would have given."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from handoff_tui import events
from handoff_tui.clients.codex import prompts, rollouts
from handoff_tui.clients.codex.transcript_calls import Calls, words_in
from handoff_tui.clients.fields import dict_of, dicts_of, id_in, path_in, text_of
from handoff_tui.clients.interface import Transcripts
from handoff_tui.clients.json_lines import JsonLines, Row, last_count, time_in

_REPORTS = """
patch_apply_end exec_command_end mcp_tool_call_end FileChange CommandExecution McpToolCall
"""
_OF_NO_USE = """
session_meta compacted world_state inter_agent_communication inter_agent_communication_metadata
token_usage_record message reasoning additional_tools web_search_call tool_search_call
tool_search_output image_generation_call local_shell_call ghost_snapshot compaction
token_count agent_reasoning agent_reasoning_raw_content context_compacted error item_started
entered_review_mode exited_review_mode thread_rolled_back undo_completed thread_name_updated
thread_settings_applied thread_goal_updated web_search_end image_generation_end guardian_assessment
view_image_tool_call dynamic_tool_call_request dynamic_tool_call_response sub_agent_activity
collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end
collab_resume_end Reasoning FunctionCallOutput DynamicToolCall CollabAgentToolCall SubAgentActivity
WebSearch ImageView Sleep ImageGeneration EnteredReviewMode ExitedReviewMode ContextCompaction
Extension
"""
_IS_REPORT, _IS_OF_NO_USE = frozenset(_REPORTS.split()), frozenset(_OF_NO_USE.split())


def read(lines: JsonLines) -> Iterator[events.Event]:
    reader = _Reader(lines)
    if reader.session:  # else it is the client's own errand, such as a review of an approval
        for row in lines:
            yield from reader.take(row)
        yield from reader.remark()


class _Reader:
    def __init__(self, lines: JsonLines) -> None:
        self._lines, self._head = lines, rollouts.head_of(lines.path)
        self.session = rollouts.session_of(lines.path, self._head)
        self._agent = self._head.thread if self._head.by_machine else ""
        self._at, self._cwd = rollouts.made_at(self._head.thread), self._head.cwd
        self._turn = self._said = self._closed_turn = ""
        self._origin: events.Origin = "person"
        self._has_turn_ids = self._replaying = False
        self._calls = Calls()

    def take(self, row: Row) -> Iterator[events.Event]:
        kind, payload = _unwrapped(row)
        self._at = time_in(row.get("timestamp")) or self._at
        if kind in ("task_started", "turn_started", "turn_context"):
            yield from self._enter_turn(payload)
        elif self._replaying or kind in _IS_OF_NO_USE:
            return
        elif kind in ("user_message", "UserMessage"):
            yield from self._prompt(words_in(payload.get("message") or payload.get("content")))
        elif kind in ("agent_message", "AgentMessage", "Plan"):
            words = payload.get("message") or payload.get("content") or payload.get("text")
            yield from self.remark()
            self._said = words_in(words).strip()
        elif kind in ("function_call", "custom_tool_call"):
            yield from self.remark()
            self._calls.asked(payload)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self._calls.answered(payload, self._common())
        elif kind in _IS_REPORT:
            yield from self.remark()
            yield from self._calls.reported(kind, payload, self._common())
        elif kind == "HookPrompt":
            # What it says to handoff's reminder is not the outcome of the request.
            if any(
                "[handoff]" in text_of(f.get("text")) for f in dicts_of(payload.get("fragments"))
            ):
                yield from self._close(self._said)
        elif kind in ("task_complete", "turn_complete"):
            yield from self._close(text_of(payload.get("last_agent_message")).strip() or self._said)
        elif kind == "turn_aborted":
            yield from self.remark()
        else:
            self._lines.unknown += 1

    def remark(self) -> Iterator[events.Event]:
        """The model's last words, once it is clear that they did not close the turn."""
        said, self._said = self._said, ""
        if said and not self._agent and self._turn != self._closed_turn:
            yield events.Remarked(text=said, **self._common())

    def _enter_turn(self, payload: Row) -> Iterator[events.Event]:
        turn = id_in(payload.get("turn_id"))
        if turn and turn != self._turn:
            yield from self.remark()
            self._turn, self._has_turn_ids = turn, True
            # A fork, and a subagent, begins with its parent's rows under new timestamps.
            made_at = rollouts.made_at(turn)
            self._replaying = self._head.forked and 0 < made_at < rollouts.made_at(
                self._head.thread
            )
            trigger = dict_of(payload.get("turn_attribution")) or payload
            self._origin = "peer" if trigger.get("turn_trigger") == "queue" else "person"
        self._cwd = path_in(payload.get("cwd")) or self._cwd

    def _prompt(self, text: str) -> Iterator[events.Event]:
        yield from self.remark()
        if not self._has_turn_ids:
            self._turn = f"{self.session}-{self._at}"
        if not self._agent and (event := prompts.prompted(text, self._common(), self._origin)):
            yield event
        self._origin = "person"

    def _close(self, outcome: str) -> Iterator[events.Event]:
        if self._said != outcome:
            yield from self.remark()
        if outcome and not self._agent and self._turn != self._closed_turn:
            yield events.Stopped(outcome=outcome, **self._common())
        self._said, self._closed_turn = "", self._turn

    def _common(self) -> dict[str, Any]:
        return {
            "session": self.session,
            "at": self._at,
            "turn": "" if self._agent else self._turn,
            "agent": self._agent,
            "cwd": self._cwd,
            "branch": self._head.branch,
            "transcript": "" if self._agent else str(self._lines.path),
        }


def _unwrapped(row: Row) -> tuple[str, Row]:
    """The innermost type of a row, and what it holds."""
    kind, payload = text_of(row.get("type")), dict_of(row.get("payload"))
    if kind == "response_item" and payload.get("type") == "agent_message":
        return "inter_agent_communication", payload
    if kind == "event_msg" and payload.get("type") == "item_completed":
        payload = dict_of(payload.get("item"))
    return text_of(payload.get("type")) if kind in ("event_msg", "response_item") else kind, payload


TRANSCRIPTS = Transcripts(
    folder=rollouts.folder,
    past_sessions=rollouts.past_sessions,
    wrote=rollouts.is_rollout,
    with_subagents=rollouts.with_subagents,
    open=JsonLines,
    read=read,
    unreported_end=rollouts.unreported_end,
    context_used=partial(
        last_count, under=("payload", "info", "last_token_usage"), of=("input_tokens",)
    ),
)
