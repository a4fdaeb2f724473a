"""Finding Claude Code's transcript files, and reading their rows in spite of damage."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from handoff_tui.clients import conversations
from handoff_tui.clients.fields import dict_of, text_of
from handoff_tui.clients.interface import Unreadable
from handoff_tui.clients.json_lines import JsonLines, Row, time_in
from handoff_tui.project import Project

_LINES_TO_TELL = 200  # a file with no row of a transcript among so many lines is something else
_ROW_START = re.compile(r'\{"parentUuid":')
_SPACE = re.compile(r"[\s\0\ufeff]*")
_SESSIONLESS_ROWS = ("summary", "file-history-snapshot")
_DECODER = json.JSONDecoder(strict=False)


class Rows(JsonLines):
    """The rows of one file, read a line at a time."""

    def __iter__(self) -> Iterator[Row]:
        recognised, filled = False, 0
        for number, line in enumerate(self.lines(), start=1):
            filled += bool(line.strip())
            for row in self._rows_in(line, number):
                recognised = recognised or _is_transcript_row(row)
                yield row
            if filled > _LINES_TO_TELL and not recognised:
                break
        if filled and not recognised:
            raise Unreadable(
                f"{self.path} is not a Claude Code transcript, which is UTF-8 text with one JSON "
                f"object a line. Transcripts are the .jsonl files under {projects_folder()}."
            )

    def title(self) -> str:
        """The last name that the person gave the session, wherever in the file it stands."""
        return self._last("customTitle")

    def summary(self) -> str:
        return self._last("aiTitle")

    def _last(self, key: str) -> str:
        found, quoted = "", f'"{key}"'.encode()
        for line in self.lines():
            if quoted in line:
                values = [text_of(row.get(key)) for row in Rows(self.path)._rows_in(line, 0)]
                found = max(values, default="") or found
        return found

    def _rows_in(self, line: bytes, number: int) -> Iterator[Row]:
        """Clients that write at the same moment, or crash, leave several rows on one line."""
        try:
            text = line.decode()
        except UnicodeDecodeError:
            self.damaged.append(number)
            return
        position, whole = 0, True
        while (position := _after_space(text, position)) < len(text):
            try:
                row, position = _DECODER.raw_decode(text, position)
            except (ValueError, RecursionError):
                following = _ROW_START.search(text, position + 1) if whole else None
                row, position = None, following.start() if following else len(text)
            if isinstance(row, dict):
                yield row
            elif whole:
                whole = False
                self.damaged.append(number)


def projects_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "projects")


def past_sessions(folder: Path, project: Project, roots: Sequence[Path]) -> list[Path]:
    names = tuple(map(folder_name, roots))
    alike = (
        file for file in sorted(folder.glob("*/*.jsonl")) if file.parent.name.startswith(names)
    )
    # Folder names lose punctuation: /work/shop-old looks like /work/shop/old.
    return [file for file in alike if conversations.began_in(_first(file, "cwd"), project, roots)]


def with_subagents(paths: Iterable[Path]) -> list[Path]:
    """Every transcript in or belonging to the paths: sessions oldest first, then subagents."""
    found: dict[Path, None] = {}
    beside = cache(_subagents_by_session)
    for path in paths:
        folder = path if path.is_dir() else path.with_suffix("") / "subagents"
        files = [] if path.is_dir() else [path, *beside(path.parent).get(path.stem, [])]
        found |= dict.fromkeys(
            file.resolve() for file in [*files, *sorted(folder.rglob("*.jsonl"))]
        )
    # A fork repeats its parent's rows, which belong to the session that is read first.
    return sorted(found, key=lambda f: (f.name.startswith("agent-"), _is_fork(f), modified(f)))


def _is_fork(transcript: Path) -> bool:
    """Its copies all have the id of its own first prompt."""
    try:
        typed = (
            row
            for row in islice(Rows(transcript), _LINES_TO_TELL)
            if row.get("promptId") and not row.get("isMeta") and _is_plain_text(row)
        )
        first = next(typed, {})
        if "turnPromptId" in first:
            return bool(first["turnPromptId"] != first["promptId"])
        return any(row["promptId"] == first["promptId"] for row in islice(typed, 1))
    except Unreadable:
        return False


def _is_plain_text(row: Row) -> bool:
    return text_of(dict_of(row.get("message")).get("content"))[:1] not in ("", "<")


def _subagents_by_session(folder: Path) -> dict[str, list[Path]]:
    """Clients of the 2.0 series wrote them beside the sessions' own files."""
    found: dict[str, list[Path]] = {}
    for file in sorted(folder.glob("agent-*.jsonl")):
        found.setdefault(_first(file, "sessionId"), []).append(file)
    return found


def _first(transcript: Path, key: str) -> str:
    try:
        return next((value for row in Rows(transcript) if (value := text_of(row.get(key)))), "")
    except Unreadable:
        return ""


def folder_name(path: Path) -> str:
    """What the client calls the folder of transcripts for a working folder; it cuts long names."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))[:200]


def time_of(row: Row) -> int:
    return time_in(row.get("timestamp"))


def modified(file: Path) -> float:
    return file.stat().st_mtime if file.exists() else 0


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _is_transcript_row(row: Row) -> bool:
    is_message = row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict)
    return is_message or row.get("type") in _SESSIONLESS_ROWS or {"type", "sessionId"} <= set(row)
