"""Passing one event to its project's hub, unread, within the deadline."""

import os
import time

from handoff_tui import locate
from handoff_tui.clients import surroundings
from handoff_tui.protocol import wire

TYPE_CHECKING = False  # `typing` alone would take as long as the rest of the hook
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

DEADLINE_SECONDS = 0.5
_START_DEADLINE_SECONDS = 5.0
_NOTES_LIMIT = 4 << 20


class Event:
    def __init__(self, payload: bytes, variables: "Mapping[str, str]") -> None:
        self.payload, self.variables = payload, variables
        self.at = time.time_ns() // 1_000_000
        self.name = self.field("hook_event_name")
        if (pattern := variables.get(surroundings.TRANSCRIPTS)) and payload.startswith(b"{"):
            self._name_transcript(pattern)
        self.deadline = _START_DEADLINE_SECONDS if self.name == "SessionStart" else DEADLINE_SECONDS
        if (chosen := variables.get("HANDOFF_HOOK_SECONDS", "")).replace(".", "", 1).isdecimal():
            self.deadline = max(self.deadline, float(chosen))
        self.worktree = self.data = self.sockets = ""

    def locate(self) -> bool:
        """Whether the event is one to record, in a project."""
        if not self.payload.strip() or self.variables.get("HANDOFF_NESTED"):
            return False
        for folder in (surroundings.project_folder(self.variables), self.field("cwd"), "."):
            if folder and os.path.isdir(folder):
                checkout = locate.find_checkout(folder)
                if not checkout or not surroundings.is_enrolled(self.variables, checkout.marker):
                    return False
                self.worktree = checkout.root
                self.data = locate.data_folder(locate.project_id(checkout.marker))
                self.sockets = locate.socket_folder(self.data)
                return not locate.read_only(self.data)  # no hub could start, so none is awaited
        return False

    def relay(self, pass_on: "Callable[[bytes], None]") -> bool:
        """Whether the hub took the event. Its reply counts as told once `pass_on` has returned."""
        if not self.locate():
            return False
        if len(self.payload) > wire.PAYLOAD_LIMIT:
            self.note(wire.SKIPPED)
            return False
        end = time.monotonic() + self.deadline
        try:
            try:
                self._exchange(pass_on, end)
            except ConnectionError:  # a hub that was killed, or is making way for a newer one
                self._exchange(pass_on, end)
        except (OSError, ValueError):
            if wire.is_silent(self.data):
                wire.start_hub(self.worktree)
            self.note(wire.MISSED)
            return False
        return True

    def body(self) -> bytes:
        wanted = surroundings.FOR_THE_HUB
        pairs = [f"{k}={v}" for k, v in self.variables.items() if k.startswith(wanted)]
        return os.fsencode("\0".join([str(self.at), *pairs])) + b"\0\0" + self.payload

    def field(self, name: str) -> str:
        """A string near the top of the payload. Importing `json` would double our time."""
        from _json import scanstring

        start = self.payload.find(f'"{name}"'.encode())
        rest = self.payload[start + len(name) + 2 :][:5000] if start >= 0 else b""
        text = rest.decode(errors="replace").lstrip(" \t\r\n:")
        try:
            return str(scanstring(text, 1)[0]) if text.startswith('"') else ""
        except Exception:  # it is cut short; the error's own class lives in `json`
            return ""

    def _name_transcript(self, pattern: str) -> None:
        from _json import encode_basestring_ascii as quoted

        path = pattern.replace("{}", self.field("session_id") or self.field("sessionId"))
        self.payload = f'{{"transcript_path":{quoted(path)},'.encode() + self.payload[1:]

    def _exchange(self, pass_on: "Callable[[bytes], None]", end: float) -> None:
        hub = wire.connect_or_start(self.sockets, self.worktree, _left(end))
        try:
            hub.socket.settimeout(_left(end))
            hub.open("hook", self.body())
            word = "busy"
            while word == "busy":
                hub.socket.settimeout(_left(end))
                word, output = hub.receive()
            if word != "reply":
                raise ValueError(word)
            if output:
                pass_on(output)
                self._acknowledge(hub, end)
        finally:
            hub.close()

    def _acknowledge(self, hub: wire.Connection, end: float) -> None:
        """Wait until it is written down, or a crash just now would have it told twice."""
        try:
            hub.send("done")
            hub.socket.settimeout(_left(end))
            hub.receive()
        except OSError:
            return

    def note(self, name: str) -> None:
        import json

        note = {"at": self.at, "event": self.name[:40], "session": self.field("session_id")[:200]}
        note["transcript"] = self.field("transcript_path")
        try:
            path = os.path.join(locate.private_folder(self.data), name)
            with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as file:
                if file.tell() < _NOTES_LIMIT:
                    file.write(json.dumps(note) + "\n")
        except OSError:  # a full disk; the hub reads the transcripts once there is room
            return


def _left(end: float) -> float:
    if (seconds := end - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
