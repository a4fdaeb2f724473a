"""Claude Code's own memory of a project: an index, and a Markdown file for each thing."""

import re
from collections.abc import Iterator
from pathlib import Path

from handoff_tui.clients.claude.transcript_rows import folder_name
from handoff_tui.clients.fields import object_at, text_of
from handoff_tui.clients.interface import Recollection
from handoff_tui.git import status
from handoff_tui.project import Project

_OWN_SETTINGS = ".claude/settings.local.json"
_LONGEST_NAME = 200
_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^ *(description|type): *['\"]?(.*?)['\"]? *$", re.MULTILINE)
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)
_PART = re.compile(r"\n\s*\n|\n(?=\*\*(?:Why|How to apply))")
_ITEM = re.compile(r"\n\s*\n|(?:^|\n)[-*] ")
_POINTER = re.compile(r"\[[^\]\n]*\]\([^)\n]*\.md\)")
_FEWEST_WORDS = 4


def folders(projects: Path, project: Project) -> list[Path]:
    """All worktrees share the main checkout's. A cloned file may not name another."""
    chosen = text_of(object_at(project.root / _OWN_SETTINGS).get("autoMemoryDirectory"))
    if chosen.startswith(("/", "~/")) and not status.is_tracked(project.root, _OWN_SETTINGS):
        return [Path(chosen).expanduser()]
    name = folder_name(project.root)
    # A name that was cut ends in a hash, which alone tells two such projects apart.
    found = list(projects.glob(f"{name}-*")) if len(name) == _LONGEST_NAME else []
    return [(found[0] if len(found) == 1 else projects / name) / "memory"]


def read(text: str) -> Iterator[Recollection]:
    """A file with front matter holds one. The index, like older files, may hold a list."""
    if not (front := _FRONT_MATTER.match(text)):
        for item in map(str.strip, _ITEM.split(_HEADING.sub("", text))):
            if len(item.split()) >= _FEWEST_WORDS and not _POINTER.search(item[:1_000]):
                yield Recollection(item)
        return
    fields = dict(_FIELD.findall(front[1]))
    about = fields.get("description", "").lstrip(">|-")
    parts = _PART.split(_HEADING.sub("", text[front.end() :]).replace("\r", "").strip())
    first, *rest = (part.replace("**", "").strip() for part in parts)
    uses = [part.partition(":")[2].strip() for part in rest if part.startswith("How to apply")]
    if first or about:
        when = tuple(filter(None, [about, *uses]))
        yield Recollection(first or about, " ".join(rest), when, fields.get("type") == "feedback")
