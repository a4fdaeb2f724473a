"""Building a merge in a scratch worktree, and then fast-forwarding the base to it.

So whatever fails or is interrupted, the base has all of the merge or none of it. This runs in the
person's own process, so that their identity, signing and git hooks apply. It never pushes.
"""

import contextlib
import glob
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from handoff_tui.errors import HandoffError
from handoff_tui.git import bases, running
from handoff_tui.git.trial_merges import NOBODY, git_path
from handoff_tui.tasks import inert, planning
from handoff_tui.tasks.planning import UNCHANGED, Plan
from handoff_tui.text import one_line

_SCRATCH = "handoff-merge-"
_HARMLESS = ("--ff", "--no-ff", "--ff-only", "--log", "--signoff", "--verify-signatures", "-S")
_COMMIT_HOOKS = ("pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg")
_HOOK_SECONDS = 3600
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
# A configured strategy such as `ours` would drop the work and still count it as merged.
_MERGE = ("merge", "--strategy=ort", "--no-edit", "--no-autostash", "--no-rerere-autoupdate")
_QUIETLY = (*_NO_HOOKS, *NOBODY, *_MERGE, "--ff", "--no-gpg-sign", "--no-verify-signatures")


@contextlib.contextmanager
def scratch(planned: Plan) -> Iterator[str]:
    """A checkout of the base that nobody else uses."""
    root = planned.root
    _sweep(root)
    folder = Path(tempfile.mkdtemp(prefix=f"{_SCRATCH}{os.getpid()}-"), Path(root).name).resolve()
    try:
        _must(root, *_NO_HOOKS, "worktree", "add", "--detach", str(folder), planned.onto)
        yield str(folder)
    finally:
        _remove(root, folder)


def rehearse(planned: Plan, folder: str, commit: str) -> str:
    """Give the scratch checkout the merge's files, with no hook. Returns their tree."""
    _allow_for_history(planned, folder)
    _merge(planned, folder, *_QUIETLY, commit)
    return _must(folder, "rev-parse", "HEAD^{tree}")


def build(planned: Plan, folder: str, squash_message: str | None) -> str:
    """Returns the commit that the base is to move to."""
    _must(folder, *_NO_HOOKS, "checkout", "--force", "--detach", planned.onto)
    hooks = _commit_hooks(planned, Path(folder))
    if squash_message is None:
        _allow_for_history(planned, folder)
        wanted = running.output(folder, "config", f"branch.{planned.base}.mergeOptions").split()
        message = inert.plain(f"Merge branch '{planned.branch}'")
        options = (*(word for word in wanted if word in _HARMLESS), "-m", message)
        _merge(planned, folder, *hooks, *_MERGE, *options, planned.tip)
    else:
        parent = _allow_for_history(planned, folder)
        _merge(planned, folder, *_QUIETLY, planned.tip)
        _must(folder, *_NO_HOOKS, "reset", "--soft", parent)
        options = ("--allow-empty", "--cleanup=whitespace", "--file=-")
        _must(folder, *hooks, "commit", *options, stdin=squash_message)
    return _must(folder, "rev-parse", "HEAD")


def advance(planned: Plan, commit: str) -> None:
    """Move the base. A thread does it, since Ctrl-C must not stop it half way."""
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(_advance, planned, commit)
        while not moving.done():
            with contextlib.suppress(KeyboardInterrupt):
                moving.exception()
        moving.result()


def _advance(planned: Plan, commit: str) -> None:
    root, base, onto = planned.root, planned.base, planned.onto
    if bases.tip(root, base) not in (onto, ""):
        raise HandoffError(f"{base} has moved meanwhile. {UNCHANGED} Land again.")
    if not (folder := bases.checkouts(root).get(base)):
        # Unlike update-ref, this refuses a branch that is being rebased.
        _must(root, "branch", "--force", "--no-track", base, commit)
        return
    files = running.paths(root, "diff-tree", "-r", "--name-only", "-z", onto, commit)
    planning.check_ready(folder, base, files)
    done = running.run(
        folder,
        *("-c", f"branch.{base}.mergeOptions=", *_MERGE, "--ff-only"),
        *("--no-overwrite-ignore", "--no-verify-signatures", commit),
        seconds=_HOOK_SECONDS,
        more={"GIT_REFLOG_ACTION": f"merge {planned.branch}"},
        shielded=True,
    )
    if not bases.is_ancestor(root, commit, f"refs/heads/{base}"):
        _take_back(folder, commit, files)
        raise _refused(done)


def _take_back(folder: str, commit: str, files: list[str]) -> None:
    """git writes the files before it moves the branch, and leaves them if it then cannot."""
    with tempfile.TemporaryDirectory() as aside:
        index = {"GIT_INDEX_FILE": f"{aside}/index"}
        running.run(folder, "read-tree", commit, more=index)
        running.run(folder, "update-index", "-q", "--refresh", more=index)
        theirs = running.run(folder, "ls-files", "-z", more=index).output.split("\0")
        unlike = running.run(folder, "diff-files", "--name-only", "-z", more=index)
    for path in set(files).intersection(theirs).difference(unlike.output.split("\0")):
        with contextlib.suppress(OSError):
            os.unlink(Path(folder, path))
            os.removedirs(Path(folder, path).parent)
    running.run(folder, "read-tree", "--reset", "HEAD")
    kept = set(running.paths(folder, "ls-files", "-z")).intersection(files)
    running.run(folder, "checkout-index", "-q", "-u", "-z", "--stdin", stdin="\0".join([*kept, ""]))


def _allow_for_history(planned: Plan, folder: str) -> str:
    """Returns a squash's parent: the base, with what the branch has taken from its remote."""
    position = planned.position
    for remote in planned.remotes:
        if taken := running.output(folder, "merge-base", planned.tip, remote).strip():
            message = ("-m", inert.plain(f"Merge the remote's {planned.base}"))
            _merge(planned, folder, *_NO_HOOKS, *_MERGE, "--ff", *message, taken)
    parent = _must(folder, "rev-parse", "HEAD")
    if position.squashed:
        join = ("--strategy=ours", "-m", "Join what has been squashed", position.squashed)
        _must(folder, *_NO_HOOKS, "merge", "--ff", *join)
    return parent


def _merge(planned: Plan, folder: str, *arguments: str) -> None:
    if not (done := running.run(folder, *arguments, seconds=_HOOK_SECONDS)).ok:
        if files := running.paths(folder, "diff", "--name-only", "--diff-filter=U", "-z"):
            raise planning.Conflicting(planned.role, planned.branch, planned.base, files)
        raise _refused(done)


def _commit_hooks(planned: Plan, folder: Path) -> tuple[str, ...]:
    """git's options for the base's own hooks, but for post-merge, which runs when it moves."""
    checkout = bases.checkouts(planned.root).get(planned.base, planned.root)
    theirs, ours = Path(git_path(checkout, "hooks")), Path(tempfile.mkdtemp(dir=folder.parent))
    if not (names := [name for name in _COMMIT_HOOKS if os.access(theirs / name, os.X_OK)]):
        return _NO_HOOKS
    for name in names:
        (ours / name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(theirs / name))} "$@"\n')
        (ours / name).chmod(0o700)
    # A hook may run a tool that is installed in the checkout, as under node_modules/.
    listing = ("ls-files", "-z", "-o", "-i", "--directory", "--exclude-standard")
    ignored = [path.rstrip("/") for path in running.paths(checkout, *listing)]
    for path in ignored:
        is_incoming = any(f"{file}/".startswith(f"{path}/") for file in planned.files)
        if not is_incoming and (folder / path).parent.resolve().is_relative_to(folder):
            with contextlib.suppress(OSError):
                (folder / path).symlink_to(Path(checkout, path))
    (ours / "links").write_text("".join(f"/{glob.escape(path)}\n" for path in ignored))
    return "-c", f"core.hooksPath={ours}", "-c", f"core.excludesFile={ours / 'links'}"


def _sweep(root: str) -> None:
    """The scratch checkouts of processes that were killed."""
    for line in running.output(root, "worktree", "list", "--porcelain").split("\n"):
        folder = Path(line.removeprefix("worktree "))
        if line.startswith("worktree ") and folder.parent.name.startswith(_SCRATCH):
            pid = folder.parent.name.removeprefix(_SCRATCH).partition("-")[0]
            is_ours = folder.parent.parent == Path(tempfile.gettempdir()).resolve()
            if is_ours and pid.isdigit() and not psutil.pid_exists(int(pid)):
                _remove(root, folder)


def _remove(root: str, folder: Path) -> None:
    shutil.rmtree(folder.parent, ignore_errors=True)
    running.run(root, "worktree", "remove", "--force", "--force", str(folder))


def _must(folder: str, *arguments: str, stdin: str = "") -> str:
    if not (done := running.run(folder, *arguments, stdin=stdin, seconds=_HOOK_SECONDS)).ok:
        raise _refused(done)
    return done.output.split("\n")[0]


def _refused(done: running.Done) -> HandoffError:
    words = one_line(done.errors or done.output, 600)
    return HandoffError(f"git refused the merge: {words} {UNCHANGED} Correct that and land again.")
