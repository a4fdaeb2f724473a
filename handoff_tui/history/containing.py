"""Which recorded edits a commit contains, judged by content alone.

So an amended, rebased, squashed or cherry-picked commit contains them as the first one did.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from handoff_tui.git import commits as git
from handoff_tui.git.commits import Changed, Commit
from handoff_tui.graph import commits
from handoff_tui.graph.store import Store
from handoff_tui.history import hunks
from handoff_tui.history.code import DISTINCTIVE, Code
from handoff_tui.records import Edit
from handoff_tui.redaction.redact import redact
from handoff_tui.redaction.values import REDACTED

SHELL_SLACK = 15 * 60_000
"""A shell edit has the time of its command's end, and the command may have gone on to commit it."""

_SECOND = 1_000
_EDITS_PER_FILE = 300
_MOST_PATHS = 400
_SMALL = 40
_NEARLY = 0.8


class _Fit(NamedTuple):
    edit: Edit
    lines: Counter[str]
    """The commit's lines that it accounts for, each with its sign."""


def edits_before(
    store: Store, root: str, commit: Commit, paths: Iterable[str], limit: int
) -> list[Edit]:
    """The edits to a file that can be in the commit, newest first, with their patches."""
    until = commit.at + SHELL_SLACK
    return in_time(root, commit, commits.edits_to(store, paths, limit, until=until, patches=True))


def in_time(root: str, commit: Commit, newest_first: Sequence[Edit]) -> list[Edit]:
    found = [edit for edit in newest_first if edit.at < commit.at + SHELL_SLACK]
    close = [e for e in found if commit.at <= e.at and (e.inferred or e.at < commit.at + _SECOND)]
    heads = {edit.head for edit in close if edit.head and edit.head not in commit.parents}
    past_it = {head for head in heads if git.contains(root, head, commit.sha)}
    late = [e for e in close if e.head not in past_it or (e.inferred and e.head == commit.sha)]
    return late + [edit for edit in found if edit.at < commit.at]


def edits_in(
    store: Store,
    root: str,
    commit: Commit,
    files: Sequence[Changed],
    tips: Mapping[str, str],
    prefix: str = "",
) -> list[Edit]:
    """Newest first. `prefix` leads to the repository, if that is a submodule."""
    known = commits.known_files(store, (prefix + p for f in files for p in (f.path, f.was)))
    paths = {p for f in files if known & {prefix + f.path, prefix + f.was} for p in (f.path, f.was)}
    if not paths:
        return []
    fitting = []
    for file in git.patches(root, commit.sha, paths=paths if len(paths) < _MOST_PATHS else ()):
        if file.path in paths:
            names = {prefix + file.path, prefix + file.was}
            edits = edits_before(store, root, commit, names, _EDITS_PER_FILE)
            offered, fits = _fitting(file, edits, commit)
            fitting.append((offered, _not_there_before(root, commit, file, fits)))
    order = _likeliest_branches(root, commit, [fits for _, fits in fitting], tips)
    found = [edit for branch in order for edit in _claim(branch, fitting)]
    return sorted(found, key=lambda edit: (edit.at, edit.seq), reverse=True)


def _claim(branch: str, fitting: list[tuple[Counter[str], list[_Fit]]]) -> list[Edit]:
    """Takes a branch's lines from those that are free, unless it mostly repeats a likelier one."""
    found, taken, fresh, whole = [], [], 0, 0
    for free, fits in fitting:
        own, all_its = Counter[str](), Counter[str]()
        for edit, lines in (fit for fit in fits if fit.edit.branch == branch):
            all_its |= lines
            if not lines or _telling(lines & (free - own), lines):
                found.append(edit)
                own += lines
        fresh, whole = fresh + _weight(all_its & free), whole + _weight(all_its)
        taken.append((free, own))
    if fresh * 2 < whole:
        return []
    for free, own in taken:
        free -= own
    return found


def _fitting(file: Changed, edits: list[Edit], commit: Commit) -> tuple[Counter[str], list[_Fit]]:
    """The lines that the commit changed, and the edits of which half or more is among them."""
    hidden = any(REDACTED in edit.patch for edit in edits)
    parts = hunks.parse(redact(file.patch) if hidden else file.patch)
    changed = _signed(parts)
    texts = {
        "+": "\0".join(h.after.text for h in parts),
        "-": "\0".join(h.before.text for h in parts),
    }
    offered, fits = changed.copy(), []
    undone: dict[str, Counter[str]] = {}
    deleted: set[str] = set()
    for edit in edits:
        if edit.op == "delete":
            deleted.add(edit.path)
        own = hunks.parse(edit.patch)
        if not (lines := _signed(own)):
            if _is_step_of(edit, file, commit):
                fits.append(_Fit(edit, Counter()))
            continue
        # What a formatter has wrapped or joined since is no longer a line of the commit.
        flowed = Counter({
            line: number
            for line, number in lines.items()
            if line not in changed
            and len(line) > DISTINCTIVE
            and texts[line[0]].count(line[1:]) > texts[_opposite(line)[0]].count(line[1:])
        })  # fmt: skip
        later = undone.setdefault(edit.branch, Counter())
        found = (lines & changed) + flowed
        overwritten = (lines - found) & later
        # A line that an earlier edit wrote and this one took out never reached a commit.
        judged = Counter({k: n for k, n in lines.items() if k[0] == "+" or k in found}) or lines
        if _weight(found + overwritten) * 2 >= _weight(judged) and _in_company(own, lines, texts):
            fits.append(_Fit(edit, found))
            offered |= flowed
            later -= overwritten
            later.update({_opposite(k): n for k, n in (lines - found - overwritten).items()})
        elif edit.op == "create" and file.status == "R" and edit.path not in deleted:
            fits += [_Fit(edit, Counter())] * _is_step_of(edit, file, commit)
    return offered, fits


def _not_there_before(root: str, commit: Commit, file: Changed, fits: list[_Fit]) -> list[_Fit]:
    """A commit that repeats the lines of an edit from long ago does not contain that edit."""
    doubtful = [fit.edit for fit in fits if fit.lines and fit.edit.head not in commit.parents]
    parents = git.describe(root, commit.parents) if doubtful and file.status != "A" else []
    if not (older := {e.id for e in doubtful for parent in parents if e.at < parent.at}):
        return fits
    there = Code.of(git.text_at(root, parents[0].sha, file.was).split("\n")).text

    def is_old(fit: _Fit) -> bool:
        added = [line[1:] for line in fit.lines if line[0] == "+"]
        return fit.edit.id in older and bool(added) and all(line in there for line in added)

    return [fit for fit in fits if not is_old(fit)]


def _is_step_of(edit: Edit, file: Changed, commit: Commit) -> bool:
    """For an edit with no lines to go by: a deletion, a rename, a change of layout, a picture."""
    if edit.op == "delete":
        return file.status in "DR" and edit.path.endswith(file.was)
    if edit.op == "create" and file.status in "AR":
        return edit.path.endswith(file.path)
    return edit.head in commit.parents or (edit.inferred and edit.head == commit.sha)


def _in_company(own: list[hunks.Hunk], lines: Counter[str], texts: dict[str, str]) -> bool:
    """A small change, such as one `return None`, must also have a neighbour in common."""
    around = Counter(
        hunk.after.text[slice(*hunk.after.span(n))] for hunk in own for n in range(len(hunk.new))
    )
    neighbours = [line for line in around - hunks.added(own) if len(line) >= DISTINCTIVE]
    shown = (line in text for line in neighbours for text in texts.values())
    return _weight(lines) >= _SMALL or len(neighbours) < 2 or any(shown)


def _likeliest_branches(
    root: str, commit: Commit, by_file: list[list[_Fit]], tips: Mapping[str, str]
) -> list[str]:
    """Of branches with the same lines: the one that made the commit, most of it, or was last."""
    edits = sorted((fit.edit for fits in by_file for fit in fits), key=lambda edit: -edit.at)
    shares = dict.fromkeys((edit.branch for edit in edits), 0.0)
    if len(shares) < 2:
        return list(shares)
    for fits in by_file:
        lines = {(edit.branch, line) for edit, found in fits for line in found}
        whole = sum(map(len, {line for _, line in lines}))
        for branch, line in lines:
            shares[branch] += len(line) / whole
    began_here = {edit.branch for edit in edits if edit.head in commit.parents}
    made_it = {b for b in began_here if b in tips and git.contains(root, tips[b], commit.sha)}
    most = max(shares.values()) * _NEARLY
    return sorted(shares, key=lambda branch: (branch not in made_it, -min(shares[branch], most)))


def _signed(parts: list[hunks.Hunk]) -> Counter[str]:
    plus, minus = hunks.added(parts), hunks.removed(parts)
    signed = {f"+{line}": number for line, number in (plus - minus).items()}
    return Counter(signed | {f"-{line}": number for line, number in (minus - plus).items()})


def _opposite(line: str) -> str:
    return ("-" if line[0] == "+" else "+") + line[1:]


def _telling(left: Counter[str], lines: Counter[str]) -> bool:
    """Whether enough of an edit's lines are not already some likelier edit's."""
    return _weight(left) * 4 >= _weight(lines)


def _weight(lines: Counter[str]) -> int:
    return sum((len(line) - 1) * number for line, number in lines.items())
