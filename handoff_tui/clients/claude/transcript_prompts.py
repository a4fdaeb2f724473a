"""Which rows of a transcript are prompts. Most rows that it calls `user` are not."""

from collections import deque

from handoff_tui.clients.claude.prompts import Prompt, classify, inside
from handoff_tui.clients.fields import dict_of, dicts_of, text_of
from handoff_tui.clients.json_lines import Row

_ECHOES = (
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "<session-start-hook>",
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
    "Unknown slash command:",
    "Unknown skill:",
)
_NOTIFICATIONS = ("<bash-notification>", "<agent-notification>", '{"task_id"')
_PEERS = ("<cross-session-message ", "<teammate-message ")
_CLIENT_COMMANDS = """
add-dir agents clear compact config context cost doctor effort exit export fast help hooks ide
login logout mcp memory model permissions plugin quit reload-plugins rename resume rewind skills
status tasks terminal-setup theme usage vim
"""
_NEVER_SENT = {f"/{name}" for name in _CLIENT_COMMANDS.split()}
_QUEUE_LIMIT = 100


def text_in(content: object) -> str:
    """The words of a message, which is a string or a list of blocks."""
    blocks = [text_of(b.get("text")) for b in dicts_of(content) if b.get("type") == "text"]
    return (text_of(content) or "\n".join(blocks)).strip()


def prompt_in(row: Row) -> Prompt | None:
    if row.get("isCompactSummary") or row.get("isVisibleInTranscriptOnly"):
        return None
    writer = text_of(dict_of(row.get("origin")).get("kind"))
    if not writer and row.get("promptSource") == "system":
        writer = "system"
    if row.get("isMeta") and writer != "peer":
        return None
    content = dict_of(row.get("message")).get("content")
    has_image = any(block.get("type") == "image" for block in dicts_of(content))
    return _prompt(text_in(content) or ("[Image]" if has_image else ""), writer)


def _prompt(text: str, writer: str) -> Prompt | None:
    """`writer` is the client's own word on who wrote it, which old clients do not give."""
    if text.startswith(_ECHOES):
        return None
    if text.startswith(_NOTIFICATIONS):
        return Prompt(inside(text, "summary") or "A background task finished", "system")
    if writer == "peer" and _PEERS[0] in text:
        text = text[text.index(_PEERS[0]) :]
    if text.startswith(_PEERS[1]):
        return Prompt(text.partition(">")[2].rpartition("</teammate-message>")[0].strip(), "peer")
    prompt = classify(text)
    if not prompt.text or (prompt.origin == "command" and prompt.text.split()[0] in _NEVER_SENT):
        return None
    if prompt.origin == "person" and writer not in ("", "human"):
        return prompt._replace(origin="peer" if writer == "peer" else "system")
    return prompt


class Queue:
    """Prompts typed while the model works.

    One is dequeued to open a turn, which writes a row, or removed to join the running turn.
    Newer clients then write an attachment; with older ones the queue is the only trace.
    """

    def __init__(self) -> None:
        self._waiting: deque[Prompt | None] = deque(maxlen=_QUEUE_LIMIT)
        self._removed: deque[Prompt | None] = deque(maxlen=_QUEUE_LIMIT)
        self._dequeued = 0

    def apply(self, row: Row) -> None:
        operation, prompt = row.get("operation"), _prompt(text_in(row.get("content")), "")
        if operation == "dequeue":
            self._dequeued += 1
            return
        self._drop_dequeued()
        if operation == "enqueue":
            self._waiting.append(prompt)
        elif operation == "remove" and self._waiting:
            prompt = prompt if prompt and prompt in self._waiting else self._waiting[0]
            self._waiting.remove(prompt)
            self._removed.append(prompt)
        elif operation == "popAll":  # taken back for editing
            self._waiting.clear()

    def attach(self, attachment: Row) -> Prompt | None:
        writer = text_of(dict_of(attachment.get("origin")).get("kind"))
        if attachment.get("commandMode", "prompt") != "prompt" or attachment.get("isMeta"):
            writer = writer or "system"
        prompt = _prompt(text_in(attachment.get("prompt")), writer)
        if self._removed:
            self._removed.remove(prompt if prompt in self._removed else self._removed[0])
        return prompt

    def opened_turn(self, prompt: Prompt) -> None:
        if prompt in self._removed:
            self._removed.remove(prompt)
        elif prompt in self._waiting:
            self._waiting.remove(prompt)
            self._dequeued = max(self._dequeued - 1, 0)

    def absorbed(self) -> list[Prompt]:
        """The prompts that joined the turn and have no row of their own."""
        prompts = [prompt for prompt in self._removed if prompt]
        self._removed.clear()
        return prompts

    def _drop_dequeued(self) -> None:
        for _ in range(min(self._dequeued, len(self._waiting))):
            self._waiting.popleft()
        self._dequeued = 0
