"""What a client remembers by itself becomes notes for the others. Its files are only read."""

import contextlib
import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from handoff_tui.clients.interface import Client, Memories, Recollection
from handoff_tui.events import derive_id, now
from handoff_tui.graph import reads, writes
from handoff_tui.graph.store import Store
from handoff_tui.lane import Lane
from handoff_tui.protocol import topics
from handoff_tui.records import Decision
from handoff_tui.redaction.intake import captured
from handoff_tui.sessions import roles
from handoff_tui.text import one_line

_MOST_FILES = 300
_MOST_IN_A_FILE = 100
_FILE_LIMIT = 100_000
_TEXT_LIMIT = 1_000
_TOLD_WHOLE = 300


class ClientMemory:
    def __init__(self, store: Store, lane: Lane, client: Client, memories: Memories) -> None:
        self._store, self._lane, self._client, self._memories = store, lane, client, memories
        self._key = f"memory_of_{client.name}"
        self._stamps: dict[str, tuple[int, int] | None] = {}

    @property
    def _known(self) -> dict[str, dict[str, str]]:
        """By file, and then by a digest of each thing that it has ever held: the id of its note.
        That of a thing that is gone starts with a dash."""
        return dict(json.loads(self._store.meta.get(self._key, "{}")))

    def follow(self, folders: Iterable[Path]) -> bool:
        """Whether anything changed. A hub may not know the client's home, so known files count."""
        known = self._known
        watched = {*folders, *(Path(file).parent for file in known)}
        found = [str(file) for folder in watched for file in sorted(folder.glob("*.md"))]
        changed = False
        for file in dict.fromkeys([*known, *found[:_MOST_FILES]]):
            with contextlib.suppress(OSError):  # one that cannot be read now has not been deleted
                stamp = _stamp(Path(file))
                if file not in self._stamps or stamp != self._stamps[file]:
                    drafts = self._drafts(Path(file), stamp[0] // 10**6) if stamp else {}
                    changed |= self._lane(self._keep, file, drafts)
                    self._stamps[file] = stamp
        return changed

    def _drafts(self, file: Path, at: int) -> dict[str, Decision]:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            text = captured(opened.read(_FILE_LIMIT), _FILE_LIMIT)
        things = list(self._memories.read(text))[:_MOST_IN_A_FILE]
        return {derive_id(repr(thing)): self._draft(thing, min(at, now())) for thing in things}

    def _draft(self, thing: Recollection, at: int) -> Decision:
        text, detail = one_line(thing.text, _TEXT_LIMIT), one_line(thing.detail, _TEXT_LIMIT)
        is_rule = thing.is_rule and len(text) <= _TOLD_WHOLE
        return Decision(
            id="",
            subkind="convention" if is_rule else "decision",
            at=at,
            text=text,
            reason=detail.removeprefix("Why: "),
            quote=detail,
            when=tuple(one_line(cue, _TOLD_WHOLE) for cue in thing.when),
            drawn=True,
            origin=self._client.stored_as,
        )

    def _keep(self, file: str, drafts: dict[str, Decision]) -> bool:
        """On the lane. It can be repeated, since ids follow from what was known before."""
        store, known = self._store, self._known
        ids = known.get(file, {})
        held = {digest: id for digest, id in ids.items() if not id.startswith("-")}
        if held.keys() == drafts.keys():
            return False
        role = roles.ensure(store, f"{self._client.name}-memory", named=False, seen=False)
        gone = {digest: id for digest, id in held.items() if digest not in drafts}
        # One that the person has confirmed is theirs, and outlives its file.
        stale = [note for note in reads.each(store, Decision, gone.values()) if note.drawn]
        new = {
            digest: replace(draft, id=derive_id(file, digest, ids.get(digest, "")), author=role.id)
            for digest, draft in drafts.items()
            if digest not in held
        }
        if len(new) == len(stale) == 1 and not stale[0].closed:
            at = max(stale[0].at + 1, now())
            new = {key: replace(note, replaces=stale[0].id, at=at) for key, note in new.items()}
        writes.add(store, list(new.values()))
        why = f"{self._client.title} no longer remembers it"
        for note in stale:
            writes.retract(store, note.id, at=now(), role=role.name, session="", why=why)
        ids |= {digest: f"-{id}" for digest, id in gone.items()}
        ids |= {digest: note.id for digest, note in new.items()}
        store.set_meta(**{self._key: json.dumps(known | {file: ids})})
        store.touch(topics.NOTES)
        return True


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_mtime_ns, file.stat().st_size) if file.is_file() else None
