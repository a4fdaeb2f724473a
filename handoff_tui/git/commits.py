"""Reading commits. Diffs come from plumbing, which no setting rewords and which takes no lock."""

import re
import uuid
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.git.running import output, run

_FORMAT = "--format=%x00%H%x00%P%x00%ct%x00%an%x00%s%x00%b%x00"
_FILE_HEADER = re.compile(r"^(diff --git .*)\n", re.MULTILINE)
_COMMIT_HEADER = re.compile(r"^([0-9a-f]{40,64})\0", re.MULTILINE)
_WITH_PATCHES = ("-r", "-M", "-z", "--raw", "-p")


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    at: int
    """When it was committed. git keeps whole seconds."""
    author: str
    subject: str
    body: str


class Changed(NamedTuple):
    """One file of a commit."""

    path: str
    was: str
    """Its path before, which differs after a rename."""
    status: str
    """git's letter: A, D, M, R or T."""
    patch: str = ""


def resolve(root: str, name: str) -> str:
    """The commit that a name stands for, or nothing."""
    revision = f"{name}^{{commit}}"
    return output(root, "rev-parse", "-q", "--verify", "--end-of-options", revision).strip()


def describe(root: str, shas: Iterable[str]) -> list[Commit]:
    wanted = list(dict.fromkeys(shas))
    return listed(root, wanted, "--no-walk=unsorted") if wanted else []


def listed(root: str, revisions: Iterable[str], *options: str) -> list[Commit]:
    """Newest first. A revision is a sha, or `^` and a sha; one that is gone is passed over."""
    command = ("rev-list", _FORMAT, "--ignore-missing", *options, "--stdin")
    return _commits(run(root, *command, stdin=_lines(revisions)).output)


def existing(root: str, names: Iterable[str]) -> list[str]:
    """Those of the names, which may be abbreviated, that stand for commits."""
    found = run(root, "cat-file", "--batch-check", stdin=_lines(names)).output.splitlines()
    return [line.split()[0] for line in found if line.split()[1:2] == ["commit"]]


def authored(root: str, since: int) -> list[tuple[int, str]]:
    """The author's time and the subject of each commit since then. A rebase keeps both."""
    listing = output(root, "log", "--all", f"--max-age={max(since, 0) // 1000}", "--format=%at %s")
    rows = (line.partition(" ") for line in listing.split("\n") if line)
    return [(int(at or 0) * 1000, subject) for at, _, subject in rows]


def last_before(root: str, at: int) -> str:
    return output(root, "rev-list", "-1", f"--min-age={at // 1000}", "HEAD", "--").strip()


def touching(root: str, path: str, limit: int, *, follow: bool) -> list[Commit]:
    """The last commits that changed a file or folder."""
    options = (_FORMAT, "--no-merges", f"-n{limit}", *["--follow"] * follow)
    return _commits(output(root, "--literal-pathspecs", "log", *options, "--", path))


def _commits(listing: str) -> list[Commit]:
    parts = listing.split("\0")
    rows = (parts[start : start + 6] for start in range(1, len(parts) - 6, 7))
    return [
        Commit(sha, tuple(parents.split()), int(at or 0) * 1000, author, subject, body.strip())
        for sha, parents, at, author, subject, body in rows
    ]


def reachable(root: str, revisions: Iterable[str], since: int) -> list[str]:
    """Newest first. A failure is raised, so that it cannot pass for commits being gone."""
    options = ("--ignore-missing", "--date-order", f"--max-age={max(since, 0) // 1000}", "--stdin")
    done = run(root, "rev-list", *options, stdin=_lines(revisions))
    if not done.ok:
        raise HandoffError(f"git cannot list the commits in {root}: {done.errors}")
    return done.output.split()


def is_far(root: str, tips: Iterable[str], known: Iterable[str], since: int, most: int) -> bool:
    """Whether going back from the tips takes that many commits, and meets none that is known."""
    options = ("--ignore-missing", f"--max-age={max(since, 0) // 1000}", f"-n{most}", "--stdin")
    met = run(root, "rev-list", *options, stdin=_lines(tips)).output.split()
    return len(met) == most and set(met).isdisjoint(known)


def contains(root: str, tip: str, sha: str) -> bool:
    return tip == sha or run(root, "merge-base", "--is-ancestor", "--", sha, tip).ok


def fork_point(root: str, one: str, other: str) -> str:
    return output(root, "merge-base", "--", one, other).strip()


def files_of(root: str, shas: Iterable[str]) -> dict[str, list[Changed]]:
    """The files of each commit, without patches. A merge has none."""
    command = ("diff-tree", "--stdin", "--root", "-r", "-M", "-z")
    fields = iter(run(root, *command, stdin=_lines(shas)).output.split("\0")[:-1])
    found: dict[str, list[Changed]] = {}
    files: list[Changed] = []
    for field in fields:
        if field.startswith(":"):
            files.append(_changed(field, fields))
        else:
            files = found[field] = []
    return found


def patches(root: str, *revisions: str, paths: Iterable[str] = ()) -> list[Changed]:
    """What one commit changed, or what differs between two."""
    options = ("--no-commit-id", "--root", *_WITH_PATCHES, *revisions)
    return _with_patches(output(root, "--literal-pathspecs", "diff-tree", *options, "--", *paths))


def removals(root: str, shas: set[str]) -> dict[str, list[Changed]]:
    """For each commit but a merge, the patches of the files that were there before it."""
    command = ("diff-tree", "--stdin", "--diff-filter=DMR", *_WITH_PATCHES)
    parts = _COMMIT_HEADER.split(output(root, *command, stdin=_lines(shas)) if shas else "")
    return dict(zip(parts[1::2], map(_with_patches, parts[2::2]), strict=True))


def uncommitted(root: str) -> list[Changed]:
    return _with_patches(
        output(root, "diff-index", "--diff-filter=DMR", *_WITH_PATCHES, "HEAD", "--")
    )


def _with_patches(listing: str) -> list[Changed]:
    names, _, text = listing.partition("\0\0")
    fields = iter(names.split("\0") if names else ())
    files = [_changed(field, fields) for field in fields if field]
    pieces = _FILE_HEADER.split(text)
    # A file that became a link has two sections under one header.
    sections = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    return [
        file._replace(patch=patch) for file, patch in zip(files, sections.values(), strict=False)
    ]


def differing(root: str, one: str, other: str) -> set[str]:
    return set(output(root, "diff-tree", "-r", "-z", "--name-only", one, other).split("\0")[:-1])


def first_commit(root: str) -> str:
    """Nothing if there is none, or if the clone does not go back that far."""
    first = output(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    return "" if is_shallow(root) else first.strip()


def cut_at(root: str) -> set[str]:
    """Where a shallow clone ends. Such a commit seems to have written all that came before it."""
    checkout = locate.find_repository(root)
    return set(
        locate.read(f"{locate.common_dir(checkout.git_dir)}/shallow").split() if checkout else ()
    )


def is_partial(root: str) -> bool:
    return "true" in output(root, "config", "--bool", "--get-regexp", r"^remote\..*\.promisor$")


def is_shallow(root: str) -> bool:
    return output(root, "rev-parse", "--is-shallow-repository").strip() == "true"


def staged_renames(root: str) -> list[Changed]:
    listing = output(root, "diff-index", "--cached", "-M", "--diff-filter=R", "-z", "HEAD", "--")
    fields = iter(listing.split("\0")[:-1])
    return [_changed(field, fields) for field in fields]


def files_at(root: str, commit: str) -> dict[str, str]:
    """Each path, and the id of its content."""
    entries = output(root, "ls-tree", "-r", "-z", commit).split("\0")[:-1]
    return {path: head.split()[2] for head, _, path in (e.partition("\t") for e in entries)}


def text_at(root: str, sha: str, path: str) -> str:
    return output(root, "cat-file", "blob", f"{sha}:{path}").removeprefix("\ufeff")


def texts_at(root: str, versions: Sequence[tuple[str, str]]) -> list[str]:
    """For pairs of a commit and a path, from one process."""
    if len(versions) > 1:
        mark, names = uuid.uuid4().hex, _lines(f"{sha}:{path}" for sha, path in versions)
        texts = output(root, "cat-file", f"--batch={mark}", stdin=names).split(f"{mark}\n")[1:]
        if len(texts) == len(versions):  # else git lacks one, and the rest cannot be told apart
            return [text[:-1].removeprefix("\ufeff") for text in texts]
    return [text_at(root, sha, path) for sha, path in versions]


def _changed(header: str, fields: Iterable[str]) -> Changed:
    status, paths = header.rpartition(" ")[2][0], iter(fields)
    was = next(paths)
    return Changed(next(paths) if status == "R" else was, was, status)


def _lines(items: Iterable[str]) -> str:
    return "".join(f"{item}\n" for item in items)
