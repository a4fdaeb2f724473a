"""Finishing a task: its session, worktree, branch and card go, and nothing that it made is lost."""

import shlex
import shutil
import time
from pathlib import Path
from typing import NamedTuple

from handoff_tui import locate
from handoff_tui.errors import HandoffError
from handoff_tui.events import BUSY
from handoff_tui.git import bases, positions, running, status, trial_merges
from handoff_tui.git.head import is_main_checkout
from handoff_tui.project import Project
from handoff_tui.protocol import reading_calls, reviewing_calls, task_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.protocol.reviewing_calls import Work
from handoff_tui.protocol.writing_calls import Noted
from handoff_tui.shortening import listed_paths
from handoff_tui.tasks import ending, ignored_files, lineup, worktrees
from handoff_tui.text import count, one_line


class Unlanded(HandoffError):
    pass


class Finishing(NamedTuple):
    work: Work
    folder: Path | None
    """Its own worktree. A checkout that others use stays, and so does its branch."""
    branch: str
    base: str
    unlanded: str
    """What only it has, in words."""

    @property
    def needs_consent(self) -> bool:
        return bool(self.unlanded) or self.work["state"] in BUSY

    @property
    def question(self) -> str:
        role, is_busy = self.work["role"], self.work["state"] in BUSY
        going = [str(self.folder or ""), self.branch and f"the branch {self.branch}"]
        removes = f" That removes {' and '.join(filter(None, going))}." * any(going)
        aside = f" Its unlanded work ({self.unlanded}) is kept under a ref." * bool(self.unlanded)
        return f"{f'{role} is still working. ' * is_busy}Finish {role}?{removes}{aside}"


class Finished(Noted):
    role: str
    ref: str
    """It holds the discarded work."""
    kept: str
    """The folder that holds the ignored files that the role made."""


def prepare(hub: HubClient, role: str, *, discard: bool = False) -> Finishing:
    """Raises `Unlanded` unless that work is to be discarded."""
    work = hub.run(reviewing_calls.work_of(role=role, needs_git=False))
    role, root, folder, branch = work["role"], work["root"], work["worktree"], work["branch"]
    if hub.run(task_calls.state_of_task(role=role))["setup"]:
        raise HandoffError(f"{role} is being set up. `handoff check {role} --cancel` ends that.")
    others = [each for each in hub.run(reading_calls.status())["roles"] if each["name"] != role]
    is_shared = any(each["worktree"] == folder and each["state"] != "ended" for each in others)
    is_there = Path(folder).is_dir()
    if is_shared or folder == root or (is_there and not _is_linked(hub.project, folder)):
        return Finishing(work, None, "", "", "")
    branches = bases.Branches(root)
    base = branches.base_of(branch)
    tip = status.head(folder) if is_there else branches.refs.local.get(branch, "")
    is_own = branch in branches.refs.local and branch != base.name
    is_own = is_own and bases.checkouts(root).get(branch, folder) == folder
    first = worktrees.branch_for(Path(folder).name)
    if is_own and branch != first and first in branches.refs.local:
        is_own = _made_at(root, branch) >= _made_at(root, first)  # else it only visits that one
    # In the middle of a rebase or a bisection, the worktree is not at its branch's tip.
    tips = {tip, branches.refs.local.get(branch, "")} - {""} if is_own or not branch else ()
    commits = {sha for tip in tips for sha in positions.of(branches, branch, base, tip).commits}
    dirty = status.dirty(folder) if is_there else {}
    parts = [f"{count(len(commits), 'commit')} that {base.name} lacks"] * bool(commits)
    parts += [f"uncommitted changes in {listed_paths(dirty)}"] * bool(dirty)
    if parts and not discard:
        raise Unlanded(
            f"{role} has {' and '.join(parts)}. Nothing was removed. Land that with "
            f"`handoff land {role}`, or add --discard, which keeps it under a ref."
        )
    if "locked" in _entry(root, folder):
        raise HandoffError(f"{folder} is locked. `git worktree unlock` lets it be removed.")
    return Finishing(work, Path(folder), branch if is_own else "", base.name, " and ".join(parts))


def finish(hub: HubClient, role: str, *, discard: bool = False) -> Finished:
    role = prepare(hub, role, discard=discard).work["role"]
    # The caller's own folder may be the one that goes.
    hub = HubClient(Project.find(hub.project.root), hub.caller)
    project, team = hub.project, ending.running(hub)
    if ending.end(hub, team, [each for each in team if each.role == role]):
        raise HandoffError(f"{role} would not end. Quit it in its own terminal, then finish it.")
    work, folder, branch, base, unlanded = prepare(hub, role, discard=discard)  # it wrote until now
    name, notes, ref, kept = f"{role}-{time.strftime('%Y%m%d-%H%M%S')}", [], "", ""
    if unlanded:
        ref, half_way = _set_aside(work["root"], folder, branch, name)
        again = shlex.join(["git", "branch", branch or worktrees.branch_for(role), ref])
        notes.append(f"Its unlanded work is kept as {ref}. `{again}` brings it back.")
        notes += [f"Its worktree was not at that commit, and is kept as {half_way}."] * bool(
            half_way
        )
    if folder and folder.is_dir():
        edited = hub.run(task_calls.edited_paths(role=role))
        if made := ignored_files.made_in(folder, edited):
            kept = str(_keep(project, folder, made, name))
            notes.append(f"What no commit holds ({listed_paths(made)}) was moved to {kept}.")
    if branch and not unlanded:
        _pass_on_base(work["root"], branch, base)
    worktrees.remove(work["root"], folder, branch)
    if folder:
        notes += _remove_first_branch(work["root"], worktrees.branch_for(folder.name))
    hub.run(task_calls.end_task(role=role))
    lineup.drop(
        project, [role, *(each.pane.role for each in team if each.role == role and each.pane)]
    )
    stays = "" if folder else " Its checkout is shared, so it stays as it is."
    return Finished(
        role=role, ref=ref, kept=kept, note=" ".join([f"Finished {role}.{stays}", *notes])
    )


def _is_linked(project: Project, folder: str) -> bool:
    checkout = project.checkout_at(folder)
    return bool(checkout and checkout.git_dir) and not is_main_checkout(folder)


def _made_at(root: str, branch: str) -> int:
    asked = ("reflog", "show", "--date=unix", "--format=%gd", f"refs/heads/{branch}", "--")
    return int(running.output(root, *asked).rpartition("{")[2].strip("}\n") or 0)


def _entry(root: str, folder: str) -> list[str]:
    """The names of what git lists about a worktree."""
    entries = running.output(root, "worktree", "list", "--porcelain").split("\n\n")
    own = next((each for each in entries if each.startswith(f"worktree {folder}\n")), "")
    return [line.partition(" ")[0] for line in own.split("\n")]


def _set_aside(root: str, folder: Path | None, branch: str, name: str) -> tuple[str, str]:
    """Uncommitted changes become one more commit. A rebase under way gets a second ref."""
    commit = head = tip = bases.tip(root, branch)
    if folder and folder.is_dir():
        commit = head = status.head(str(folder))
        if dirty := status.dirty(str(folder)):
            with trial_merges.trial(root, keeps=True) as trial:
                commit = trial.snapshot(str(folder), dirty, strict=True)
    ref = f"refs/handoff/discarded/{name}"
    if tip in ("", head):
        return _new_ref(root, ref, commit), ""
    return _new_ref(root, ref, tip), _new_ref(root, f"{ref}-worktree", commit)


def _new_ref(root: str, ref: str, commit: str) -> str:
    if not (done := running.run(root, "update-ref", ref, commit, "")).ok:
        raise HandoffError(f"git could not keep that work: {one_line(done.errors, 300)}")
    return ref


def _keep(project: Project, folder: Path, paths: list[str], name: str) -> Path:
    common = running.output(project.root, "rev-parse", "--git-common-dir").strip()
    kept = Path(locate.private_folder(str(project.root / common / "handoff-kept"))) / name
    try:
        for path in paths:
            target = kept / (Path(path).name if Path(path).is_absolute() else path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / path, target)
    except OSError as error:
        raise HandoffError(f"Cannot move {folder}'s ignored files to {kept}: {error}") from error
    return kept


def _remove_first_branch(root: str, branch: str) -> list[str]:
    """The one that was made for the role, if it has since gone to another."""
    branches = bases.Branches(root)
    if branch not in branches.refs.local or branch in bases.checkouts(root):
        return []
    base = branches.base_of(branch)
    if positions.of(branches, branch, base).commits:
        return [f"Its earlier branch {branch} has work that {base.name} lacks, and stays."]
    _pass_on_base(root, branch, base.name)
    worktrees.remove(root, None, branch)
    return []


def _pass_on_base(root: str, branch: str, base: str) -> None:
    """A task that was made from this one now goes where this one went."""
    branches = bases.Branches(root)
    for other in branches.refs.local:
        if branches.stored_base(other) == branch:
            branches.store_base(other, base)
