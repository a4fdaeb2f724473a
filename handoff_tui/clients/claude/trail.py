"""Following a live transcript for what no hook reports: a rewind, or a prompt that was blocked.

Rows form a tree. A rewind writes nothing; the next prompt hangs from an earlier row.
"""

from pathlib import Path

from handoff_tui.clients.claude import status_file
from handoff_tui.clients.claude.prompts import classify
from handoff_tui.clients.claude.transcript_prompts import prompt_in
from handoff_tui.clients.claude.transcript_rows import time_of
from handoff_tui.clients.fields import id_in, text_of
from handoff_tui.clients.interface import Blocked, Loss, Rewound
from handoff_tui.clients.json_lines import Row, row_in

_AT_ONCE = 1 << 19
_BLOCKED = "UserPromptSubmit operation blocked by hook"
_SETTLED = 500  # milliseconds between a turn's last row and the status that follows it


class Trail:
    def __init__(self, transcript: Path, pid: int) -> None:
        self._file, self._pid = transcript, pid
        self._position: int | None = None
        self._turns: list[tuple[str, int]] = []
        """The id and time of each turn that is in the model's context."""
        self._depths: dict[str, int] = {}
        """For each row, how many turns had begun."""
        self._is_chained, self._last_at = False, 0

    def has(self, turn: str) -> bool:
        return any(turn == each for each, _ in self._turns[-3:])

    def advance(self) -> list[Loss]:
        losses = []
        for line in self._new_lines():
            row = row_in(line) if b'"parentUuid"' in line else None
            if row and row.get("uuid") and row.get("isSidechain") is not True:
                losses += self._take(row)
        return losses

    def may_be_rewinding(self) -> bool:
        """The person has opened a dialog since the last row."""
        status, changed_at = status_file.read(self._pid, self._file)
        return 0 < self._last_at < (changed_at or 0) - _SETTLED and status != "busy"

    def _take(self, row: Row) -> list[Loss]:
        parent, at = id_in(row.get("parentUuid")), time_of(row)
        losses: list[Loss] = []
        if row.get("type") == "user" and prompt_in(row):
            # With no row that we know above it, it is before all that we know.
            depth = self._depths.get(parent, 0) if self._is_chained else len(self._turns)
            if lost := self._turns[depth:]:
                losses.append(Rewound(tuple(turn for turn, _ in lost), lost[0][1], at))
            turn = id_in(row.get("turnPromptId") or row.get("promptId"))
            self._turns[depth:] = [(turn, at)]
        elif row.get("type") == "system" and text_of(row.get("content")).startswith(_BLOCKED):
            typed = row["content"].partition("\n\nOriginal prompt: ")[2]
            losses.append(Blocked(at, classify(typed).text))
        self._depths[id_in(row.get("uuid"))] = len(self._turns)
        self._is_chained, self._last_at = bool(parent), max(at, self._last_at)
        return losses

    def _new_lines(self) -> list[bytes]:
        """It starts near the end of a long file, and takes a long backlog over several calls."""
        try:
            size = self._file.stat().st_size
            if self._position is None or self._position > size:
                self._position = max(size - _AT_ONCE, 0)
            if self._position == size:
                return []
            with self._file.open("rb") as file:
                file.seek(self._position)
                lines = file.readlines(_AT_ONCE)
        except (OSError, ValueError):
            return []
        whole = [line for line in lines if line.endswith(b"\n")]
        self._position += sum(map(len, whole))
        return whole
