"""Finding a project's past sessions, and importing the files that the person names."""

from collections.abc import Callable
from pathlib import Path

from handoff_tui.clients import known
from handoff_tui.clients.interface import Unreadable
from handoff_tui.graph.store import Store
from handoff_tui.project import Project
from handoff_tui.protocol.archiving_calls import Found, Imported
from handoff_tui.recording import own_transcripts
from handoff_tui.recording.importer import Importer


def find(project: Project, store: Store, folder: Path, client: str = "") -> Found:
    return own_transcripts.find(known.named(client), folder, project, store)


def read(
    importer: Importer, paths: list[Path], progress: Callable[[str, int, int], None]
) -> Imported:
    files = known.with_subagents(paths)
    sizes = [file.stat().st_size if file.is_file() else 0 for file in files]
    damaged: dict[str, list[int]] = {}
    failed, done, unknown, total = [], 0, 0, sum(sizes)
    for file, size in zip(files, sizes, strict=True):
        rows = known.of_transcript(file).transcripts.open(file)
        try:
            for _ in importer.run(rows):
                progress("Reading", done + rows.position, total)
        except Unreadable as error:
            failed.append(str(error))
        else:
            damaged |= {str(file): rows.damaged} if rows.damaged else {}
        done, unknown = done + size, unknown + rows.unknown
    added = importer.added
    return {
        "transcripts": len(files) - len(failed),
        "sessions": added["session"],
        "requests": added["request"],
        "edits": added["edit"],
        "decisions": added["decision"],
        "needs": added["need"],
        "messages": added["message"],
        "already_there": importer.known,
        "damaged_lines": sum(map(len, damaged.values())),
        "damaged": {file: lines[:20] for file, lines in damaged.items()},
        "failed": failed,
        "by_meaning": False,
        "unknown_rows": unknown,
    }
