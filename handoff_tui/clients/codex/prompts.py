"""Who wrote a Codex prompt. Hooks and transcripts both come through here, and get one id."""

from typing import Any

from handoff_tui import events
from handoff_tui.clients import conversations
from handoff_tui.clients.interface import GREETING

_INJECTED = (
    "<environment_context>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<hook_prompt",
    "<skill>",
    "# AGENTS.md instructions",
)
_EDITOR_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"


def prompted(
    raw: str, common: dict[str, Any], origin: events.Origin = "person"
) -> events.Prompted | None:
    """Nothing for text that the client wrote in the person's place."""
    text = raw.strip()
    if text.startswith(_INJECTED) or text == GREETING:
        return None
    if text.startswith(_EDITOR_CONTEXT):
        text = text.split(_AFTER_EDITOR_CONTEXT, 1)[-1].strip()
    text = text or "[Image]"
    # Prompts typed mid-turn share the turn's id, so the text is part of the request's.
    id = events.derive_id("request", common["turn"], " ".join(conversations.words_of(text)))
    return conversations.prompted(id, text, common, origin)
