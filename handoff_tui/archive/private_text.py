"""Removing the stored text of private files.

It may be from an earlier release, an export, or the time before a file was ignored or denied.
"""

import os
import threading
from functools import partial

from handoff_tui.archive.forgetting import Forgetting
from handoff_tui.clients import private_files
from handoff_tui.events import derive_id
from handoff_tui.git import status
from handoff_tui.graph import private_patches
from handoff_tui.notes.passage_maker import Maker
from handoff_tui.recording import private_copies
from handoff_tui.recording.recorder import Recorder


class PrivateText:
    """Off the lane."""

    def __init__(self, recorder: Recorder, forgetting: Forgetting, maker: Maker) -> None:
        self._store, self._project = recorder.store, recorder.project
        self._withholding, self._forgetting = recorder.withholding, forgetting
        self._maker = maker
        self._lock = threading.Lock()

    def follow_rules(self) -> None:
        """Look through what is stored if that has not been done under today's rules."""
        with self._lock:
            rules = derive_id(private_files.rules_in_force(self._project))
            if rules != self._store.meta.get("private_rules") and self._is_in_place:
                self.remove()
                self._store.set_meta(private_rules=rules)

    def remove(self) -> None:
        if not self._is_in_place or not (paths := private_patches.edited_paths(self._store)):
            return
        root, withholds = str(self._project.root), partial(self._withholding.withholds, now=False)
        self._note_copies(root, paths)
        suspects = [path for path in paths if withholds(os.path.join(root, path))]
        # Another worktree's branch may track what the main one ignores.
        edits = [
            edit
            for edit, path, worktree in private_patches.with_text(self._store, suspects)
            if not self._project.checkout_at(worktree) or withholds(os.path.join(worktree, path))
        ]
        if edits:
            with self._maker.lock:  # or a comment that it has just read would be stored afterwards
                self._forgetting.blank_patches(edits)

    @property
    def _is_in_place(self) -> bool:
        """Every file would seem to be outside a repository that has just been moved."""
        return self._project.checkout_at(str(self._project.root)) is not None

    def _note_copies(self, root: str, paths: list[str]) -> None:
        if originals := private_files.listed(self._project, root):
            untracked = sorted(set(paths) - set(status.tracked(root)))
            made = private_patches.created_by_shell(self._store, untracked)
            copies = (
                path
                for path, patch in made
                if any(private_copies.originals_of(path, patch, originals))
            )
            self._withholding.note_copies({os.path.join(root, path) for path in copies})
