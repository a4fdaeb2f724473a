"""Finding the edits and commits behind what was named to `why`."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from handoff_tui.clients.private_files import is_private
from handoff_tui.git import commits as git
from handoff_tui.git.commits import Commit
from handoff_tui.graph import commits, reads, renames
from handoff_tui.history import answers, containing, origins, targets
from handoff_tui.history.branching import Branching
from handoff_tui.history.origins import Source
from handoff_tui.history.targets import Place, Revisions
from handoff_tui.project import Project
from handoff_tui.records import Decision, Edit
from handoff_tui.text import count

_EDITS_WEIGHED = 1_000
_MOST_COMMITS = 2_000
_DECISIONS = 5
_UNKNOWN = (
    "handoff does not know who wrote {} of {}: no recorded edit fits, and no commit has it yet, "
    "so it was probably written by hand."
)
_ONLY_COMMIT = (
    "handoff does not know which session wrote {} of {}: it is older than the recorded edits, "
    "or was written by hand. Only its commit is known."
)
_CUT_OFF = (
    "handoff does not know who wrote {} of {}: that history is not in this clone, which is shallow "
    "or partial. `git fetch --unshallow`, or `git blame` in a partial clone, fetches it."
)
_WITHHELD = (
    "handoff keeps none of the text of {}, which is ignored, denied to a client or stored through "
    "a filter, so it does not know which edit wrote a line. These are the file's edits."
)
_GUESSED = "No recorded edit fits {} of {}. That session is named as it wrote most of the commit."
_UNSHARED = "That teammate's session is named for {} of {} by its commit: its patch is not shared."


@dataclass
class Findings:
    kind: str
    """file, folder, lines or commits."""
    path: str = ""
    numbers: list[int] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    lines: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By an edit's id or a commit's sha, the lines that it wrote."""
    guessed: set[str] = field(default_factory=set)
    """The ids of edits that are named only for being in the line's commit."""
    notes: list[str] = field(default_factory=list)


def find(branching: Branching, project: Project, typed: str, folder: str, limit: int) -> Findings:
    target = targets.parse(branching.store, project, typed, folder)
    if isinstance(target, Revisions):
        return _of_commits(branching, project, target, limit)
    if target.has_lines:
        return _of_lines(branching, project, target, limit)
    return _of_files(branching, project, target, limit)


def spans(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Runs of consecutive lines, each as its first and last."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    return [(run[0], run[-1]) for run in ([n for _, n in pairs] for _, pairs in runs)]


def _of_files(branching: Branching, project: Project, place: Place, limit: int) -> Findings:
    store, path = branching.store, place.path
    root, prefix = origins.repository_of(project, str(place.file / "any"))
    inside = [] if os.path.isfile(place.file) else commits.files_under(store, path)
    is_folder = bool(inside) or os.path.isdir(place.file)
    paths = inside if is_folder else [path]
    found = Findings("folder" if is_folder else "file", path or ".")
    edits = commits.edits_to(store, paths, _EDITS_WEIGHED if is_folder else limit)
    found.edits = _across_requests(edits, limit) if is_folder else edits
    found.decisions = reads.decisions_on(store, [path, *inside], _DECISIONS)
    if root:
        within = f"{path}/".removeprefix(prefix).rstrip("/") or "."
        found.commits = git.touching(root, within, min(limit, 10), follow=not is_folder)
        if not (ends := git.cut_at(root)).isdisjoint(commit.sha for commit in found.commits):
            found.commits = [commit for commit in found.commits if commit.sha not in ends]
            found.notes.append("Its older history is not in this clone, which is shallow.")
    if not edits:
        found.notes.append(f"handoff does not know: no edit to {found.path} is recorded.")
        if not (found.commits or found.decisions or os.path.lexists(place.file)):
            found.notes.append("There is no file, folder or commit of that name here either.")
    elif more := commits.count_edits(store, paths) - len(found.edits):
        found.notes.append(f"{count(more, 'other edit' if is_folder else 'older edit')} not shown.")
    if (name := renames.name_in(store, str(place.file).removesuffix(path), path)) != path:
        found.notes.append(f"It is now {name}.")
    return found


def _of_lines(branching: Branching, project: Project, place: Place, limit: int) -> Findings:
    found = Findings("lines", place.path, [place.first] if place.first is not None else [])
    instead = "Ask without the line for the file's edits."
    if (lines := targets.read_lines(place.file)) is None:
        cause = "the file is not here, or is over 8 MB"
        what = place.name or f"line {place.first}"
        found.notes = [f"handoff does not know who wrote {what} of {place.path}: {cause}.", instead]
        return found
    found.numbers = targets.line_numbers(place, lines)
    sources = origins.of_lines(branching, project, place.file, lines, found.numbers)
    edits, behind = {}, {}
    for number, (commit, edit, sure, _) in sources.items():
        if edit:
            edits[edit.id] = edit
            found.lines[edit.id].append(number)
            found.guessed |= set() if sure else {edit.id}
        if commit:
            behind[commit.sha] = commit
            found.lines[commit.sha].append(number)
    found.guessed -= {source.edit.id for source in sources.values() if source.edit and source.sure}
    found.edits = [edits[key] for key in _largest(edits, found.lines, limit)]
    found.commits = [behind[key] for key in _largest(behind, found.lines, limit)]
    if len(edits) > limit:
        found.notes.append(f"{count(len(edits) - limit, 'smaller edit')} not shown.")
    if not edits:
        own = commits.edits_to(branching.store, [place.path], limit, patches=True)
        if own and not any(edit.patch for edit in own) and is_private(project, str(place.file)):
            found.edits, found.guessed = own, {edit.id for edit in own}
            found.notes.append(_WITHHELD.format(place.path))
            return found
    written = {n: s for n, s in sources.items() if lines[n - 1].strip()} or sources
    found.notes += _doubts(written, place.path)
    return found


def _doubts(sources: dict[int, Source], path: str) -> list[str]:
    doubted: dict[str, list[int]] = defaultdict(list)
    for number, (commit, edit, sure, is_cut_off) in sources.items():
        if not (edit and sure):
            guessed = _UNSHARED if edit and edit.person and not edit.patch else _GUESSED
            unknown = _CUT_OFF if is_cut_off else _ONLY_COMMIT if commit else _UNKNOWN
            doubted[guessed if edit else unknown].append(number)
    return [doubt.format(answers.lines_named(spans(n)), path) for doubt, n in doubted.items()]


def _of_commits(branching: Branching, project: Project, named: Revisions, limit: int) -> Findings:
    store, found = branching.store, Findings("commits")
    root, prefix = origins.repository_of(project, os.path.join(named.root, "any"))
    if named.is_range:
        listed = git.listed(root, named.tips, f"-n{_MOST_COMMITS}")
    else:
        listed = git.describe(root, named.tips)
        if listed and len(listed[0].parents) > 1:  # a merge stands for what it brought
            brought = [*named.tips, f"^{listed[0].parents[0]}"]
            listed = git.listed(root, brought, "--topo-order", f"-n{_MOST_COMMITS}")
    edits = {edit.id: edit for edit in commits.contained_in(store, [c.sha for c in listed])}
    if prefix or len(listed) == 1:  # no branch that is followed need lead to these
        files = git.files_of(root, [commit.sha for commit in listed[:limit]])
        for commit in (commit for commit in listed if commit.sha in files):
            held = containing.edits_in(
                store, root, commit, files[commit.sha], branching.tips, prefix
            )
            edits |= {edit.id: edit for edit in held}
    newest_first = sorted(edits.values(), key=lambda edit: (edit.at, edit.seq), reverse=True)
    found.edits, found.commits = _across_requests(newest_first, limit), listed[:limit]
    if not listed:
        found.notes.append("There is no commit in that range.")
    elif not edits:
        found.notes.append("handoff does not know of a session behind that: no recorded edit fits.")
    for noun, more in (
        ("older commit", len(listed) - limit),
        ("other edit", len(edits) - len(found.edits)),
    ):
        found.notes += [f"{count(more, noun)} not shown."] * (more > 0)
    return found


def _across_requests(newest_first: Sequence[Edit], limit: int) -> list[Edit]:
    """Each request's last edit to each file, taken in turn so that none crowds out the others."""
    files: dict[str, dict[str, Edit]] = defaultdict(dict)
    for edit in newest_first:
        files[edit.request].setdefault(edit.path, edit)
    turns = [(turn, e) for each in files.values() for turn, e in enumerate(each.values())]
    chosen = {edit.id for _, edit in sorted(turns, key=lambda pair: pair[0])[:limit]}
    return [edit for _, edit in turns if edit.id in chosen]


def _largest(keys: Iterable[str], lines: dict[str, list[int]], limit: int) -> list[str]:
    """Those that wrote most, in the order of their first lines."""
    return sorted(sorted(keys, key=lambda key: -len(lines[key]))[:limit], key=lambda k: lines[k][0])
