"""Who wrote a Claude Code prompt, and which part of it is worth keeping.

Hooks and transcripts both come through here, so one prompt gets one id from either.
"""

import re
from typing import NamedTuple

from handoff_tui.clients import conversations
from handoff_tui.events import Origin, derive_id

WAKE_SUMMARY = "New handoff message"
_EDITOR_BLOCKS = ("ide_opened_file", "ide_selection", "system-reminder")
_PASTE_TAG = re.compile(r'</?pasted_content id="\w+">')


class Prompt(NamedTuple):
    text: str
    origin: Origin
    wake: bool = False


def request_id(turn: str, prompt: Prompt) -> str:
    """Prompts typed mid-turn share the turn's id, so the text is part of it."""
    words = conversations.words_of(prompt.text)
    if prompt.origin == "command" and words[0].startswith("/"):
        words[0] = "/"  # the hook has the name as typed, the transcript what that is an alias of
    return derive_id("request", turn, " ".join(words))


def classify(raw: str) -> Prompt:
    text = raw.strip()
    if text.startswith("<task-notification>"):
        summary = inside(text, "summary")
        return Prompt(summary or "A background task finished", "system", summary == WAKE_SUMMARY)
    if text.startswith("<cross-session-message "):
        body = text.partition(">")[2].rpartition("</cross-session-message>")[0]
        return Prompt(body.strip(), "peer")
    if text.startswith(("<command-name>", "<command-message>")):
        name = inside(text, "command-name").removeprefix("/")
        return Prompt(f"/{name} {inside(text, 'command-args')}".strip(), "command")
    text = conversations.without_blocks(text, _EDITOR_BLOCKS).strip()
    if not text:
        return Prompt("", "system")
    if text.startswith("Implement the following plan:") or _is_slash_command(text):
        return Prompt(text, "command")
    return Prompt(_PASTE_TAG.sub("", text).strip(), "person")


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _is_slash_command(text: str) -> bool:
    """`/review the cart` is one; `/etc/hosts is wrong` is not."""
    word = text[:200].split(maxsplit=1)[0]
    return word.startswith("/") and word[1:].translate(str.maketrans("", "", "-_:")).isalnum()
