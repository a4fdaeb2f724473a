"""A role's changes against its base, each hunk with the requests and decisions behind it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, diffs, status, trial_merges
from handoff_tui.git.bases import Branches
from handoff_tui.graph import turns
from handoff_tui.graph.store import Role, Store
from handoff_tui.patches import Hunk
from handoff_tui.protocol.calls import pack_all, pack_any
from handoff_tui.protocol.reviewing_calls import Conflict, File, Reason, Review, Work
from handoff_tui.reasons.explanation import explain
from handoff_tui.records import Edit
from handoff_tui.shortening import listed_paths
from handoff_tui.tasks.review_wording import MOST_FILES, MOST_LINES, MOST_WHEN_NAMED
from handoff_tui.tasks.work import changes, size

_REASONS_PER_HUNK = 3


def review(
    store: Store, role: Role, work: Work, base: str, paths: Sequence[str], live: list[Conflict]
) -> Review:
    branch = work["branch"]
    found = changes(store, role, Branches(work["root"]), work["worktree"], branch, base)
    folder, base, position, until, changed = found
    if paths and changed:
        changed = [f for f in changed if any(_is_under(f.path, path) for path in paths)]
        if not changed:
            raise HandoffError(
                f"{role.name} has no change in {listed_paths(paths)}. "
                f"`handoff review {role.name} --stat` lists its files."
            )
    edits = defaultdict(list)
    named = [path for file in changed for path in (file.path, file.old_path) if path]
    for edit in turns.edits(store, named, role.id, branch if branch != base else "\n"):
        edits[edit.path].append(edit)
    explained = {file.path for file in changed if edits[file.path] or edits[file.old_path]}
    if len(changed) > MOST_FILES:
        changed.sort(key=lambda file: file.path not in explained)
    left_out = _left_out(changed, explained, MOST_WHEN_NAMED if paths else MOST_LINES)
    diffs.add_hunks(folder, position.fork, [f for f in changed if f.path not in left_out], until)
    reasons, dirty = _Reasons(store), {} if until else status.dirty(folder)
    files = [
        _file(
            f, edits[f.path] + edits[f.old_path], reasons, left_out.get(f.path, ""), f.path in dirty
        )
        for f in changed
    ]
    clashing = list(position.conflicts)
    if branch != base and dirty and (tip := bases.tip(folder, base)):
        with trial_merges.trial(folder) as trial:
            onto = trial.having(tip, position.squashed)
            clashing = trial.merge(onto, trial.snapshot(folder)).conflicts
    return {
        **work,
        "base": base,
        "commits": len(position.commits),
        "size": size(changed),
        "files": files,
        "reasons": reasons.found,
        "conflicts_with_base": clashing,
        "conflicts": [conflict for conflict in live if branch in conflict["branches"]],
    }


def _left_out(changed: list[diffs.Changed], explained: set[str], lines: int) -> dict[str, str]:
    """Why each is only summarised. Files with a recorded reason come first, then small ones."""
    found, files = {}, MOST_FILES
    for file in sorted(changed, key=lambda f: (f.path not in explained, f.added + f.removed)):
        if file.binary:
            found[file.path] = "binary"
        elif file.size > diffs.MOST_BYTES or file.added + file.removed > lines:
            found[file.path] = "large"
        elif not files:
            found[file.path] = "many"
        else:
            lines, files = lines - file.added - file.removed, files - 1
    return found


class _Reasons:
    """Each is listed once, however many hunks it explains."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.found: list[Reason] = []
        self._of_edit: dict[tuple[str, str], int] = {}
        self._places: dict[tuple[str, ...], int] = {}

    def place_of(self, edit: Edit) -> int:
        if (key := (edit.request, edit.path)) not in self._of_edit:
            decisions, passage, proposal, asked, request = explain(self._store, edit)
            same = tuple(record.id for record in (request, *decisions, passage) if record)
            self._of_edit[key] = self._places.setdefault(same, len(self.found))
            if self._of_edit[key] == len(self.found):
                self.found.append(
                    {
                        "request": pack_any(request),
                        "decisions": pack_all(decisions),
                        "proposal": proposal,
                        "asked": pack_any(asked),
                        "passage": pack_any(passage),
                    }
                )
        return self._of_edit[key]


def _file(
    file: diffs.Changed, edits: list[Edit], reasons: _Reasons, summarised: str, uncommitted: bool
) -> File:
    writers: dict[str, Edit] = {}
    for edit in reversed(edits):
        writers |= dict.fromkeys(_changed_lines(edit.patch.split("\n")), edit)

    def behind(hunk: Hunk) -> list[int]:
        """A long line says more about who wrote a hunk than a bracket does."""
        weights: Counter[int] = Counter()
        lines = _changed_lines(hunk.lines)
        for line in [line for line in lines if any(map(str.isalnum, line))] or lines:
            if line in writers:
                weights[reasons.place_of(writers[line])] += len(line)
        return [place for place, _ in weights.most_common(_REASONS_PER_HUNK)]

    places = [behind(hunk) for hunk in file.hunks]
    whole = list(dict.fromkeys(place for found in places for place in found))
    # A formatter may have rewritten every line, and a binary file has none.
    whole = whole or [reasons.place_of(edit) for edit in edits[:1]]
    return {
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "added": file.added,
        "removed": file.removed,
        "size": file.size,
        "mode": file.mode,
        "uncommitted": uncommitted,
        "summarised": summarised,
        "hunks": [
            {
                "old_start": hunk.old_start,
                "new_start": hunk.new_start,
                "heading": hunk.heading,
                "lines": hunk.lines,
                "reasons": found,
            }
            for hunk, found in zip(file.hunks, places, strict=True)
        ],
        "reasons": whole,
    }


def _changed_lines(lines: list[str]) -> list[str]:
    """With their signs, and without white space."""
    return ["".join(line.split()) for line in lines if line.startswith(("+", "-"))]


def _is_under(path: str, wanted: str) -> bool:
    return wanted == "." or f"{path}/".startswith(f"{wanted.rstrip('/')}/")
