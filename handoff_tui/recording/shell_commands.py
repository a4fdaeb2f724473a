"""What a shell command's text says about the files that it may have changed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from handoff_tui.shell import Step, steps

EDIT_TOOL = "edit-tool "
"""An edit tool counts as a command that names its file, so that no shell gets its credit."""

CLOCK_SLACK = 20  # file times come from a coarser clock than ours
_SWITCHES = ("checkout", "switch", "pull", "rebase", "merge", "cherry-pick", "revert", "bisect")
_MOVES_TREE = (*_SWITCHES, "reset", "stash", "restore", "worktree", "clean", "clone", "submodule")
_LEAVES_CHANGES = {"--", "-p", "--squash", "--no-commit", "-n", "--ours", "--theirs"}
_GIT_LOOKS = (
    *("status", "log", "diff", "show", "blame", "branch", "fetch", "push", "add", "rev-parse"),
    *("grep", "ls-files", "remote", "tag"),
)
_LOOKS = (
    *("ls", "cat", "head", "tail", "grep", "rg", "wc", "pwd", "cd", "echo", "printf", "sleep"),
    *("which", "stat", "diff", "tree", "true", "date", "test", "handoff"),
)


@dataclass
class Command:
    session: str
    text: str
    start: int
    end: int | None = None
    folder: str = ""

    def ran_at(self, at: int) -> bool:
        return self.start - CLOCK_SLACK <= at and (self.end is None or at <= self.end)

    def names(self, path: str) -> bool:
        name = os.path.basename(path)
        if self.text.startswith(EDIT_TOOL):
            return name == os.path.basename(self.text.removeprefix(EDIT_TOOL))
        whole_word = rf"(?<![\w.-]){re.escape(name)}(?![\w.-])"
        return any(name in s.text and re.search(whole_word, s.text) for s in self._writers)

    def accounts_for(
        self, path: str, others: "list[Command]", at: int | None = None, *, by_git: bool = True
    ) -> bool:
        """Whether a change to the file, at that time or some time in the run, is this command's.

        `by_git` says that git itself may have made the change.
        """
        if by_git and self._may_move(path) and not self.names(path):
            return False
        if at is None:
            rivals = (o for o in others if o.ran_at(max(self.start, o.start)) and o.names(path))
            return self.names(path) or all(o.session == self.session for o in rivals)
        return self.ran_at(at) and not any(_likelier(o, self, path, at) for o in others)

    def _may_move(self, path: str) -> bool:
        return any(_reaches(step, path) for step in self._moves)

    @cached_property
    def _moves(self) -> list[Step]:
        return list(filter(_moves_tree, self._steps))

    @property
    def only_switches(self) -> bool:
        """Whether git, short of a conflict, left the files as its new HEAD has them."""
        moves = [step.git for step in self._moves]
        return bool(moves) and all(
            not git or (git[0] in _SWITCHES and _LEAVES_CHANGES.isdisjoint(git)) for git in moves
        )

    @property
    def may_change_branch(self) -> bool:
        actions = {step.git[0] for step in self._steps if step.git}
        return bool(self._moves) or not actions.isdisjoint(("branch", "checkout", "switch"))

    @property
    def writes_before_it_commits(self) -> bool:
        actions = [step.git[:1] for step in self._writers]
        return ("commit",) in actions and () in actions[: actions.index(("commit",))]

    @property
    def may_write(self) -> bool:
        return self.text.startswith(EDIT_TOOL) or bool(self._writers)

    @property
    def _steps(self) -> tuple[Step, ...]:
        return steps(self.text, self.folder)

    @cached_property
    def _writers(self) -> list[Step]:
        return list(filter(_may_write, self._steps))


def moves_by(command: str, folder: str) -> Iterator[tuple[str, str]]:
    """For a command of the past, whose files cannot be looked at: each old path and its new one."""
    for step in steps(command, folder) if "mv " in command else ():
        name, *arguments = step.git or (step.program, *step.arguments)
        operands = [word for word in arguments if word and not word.startswith("-")]
        if name == "mv" and len(operands) > 1 and all(arguments) and step.folder:
            *sources, target = operands
            for source in sources:
                is_file = "." in os.path.basename(source) and "." not in os.path.basename(target)
                is_into = len(sources) > 1 or is_file or target.endswith(("/", "."))
                new = (
                    os.path.join(target, os.path.basename(source.rstrip("/")))
                    if is_into
                    else target
                )
                # To put a file aside, as a backup, is not to rename it.
                if os.path.splitext(source)[1] == os.path.splitext(new)[1]:
                    yield step.absolute(source), step.absolute(new)


def _likelier(other: Command, command: Command, path: str, at: int) -> bool:
    if other.session == command.session or not other.ran_at(at) or not other.may_write:
        return False
    if other.names(path) != command.names(path):
        return other.names(path)
    return not other.text.startswith(EDIT_TOOL) and other.start > command.start


def _moves_tree(step: Step) -> bool:
    match step.git:
        case ["stash" | "worktree" | "submodule", "list" | "show" | "status" | "drop", *_]:
            return False
        case ["checkout" | "switch", *_, "-b" | "-B" | "-c" | "-C", _]:
            return False  # a new branch from where it stands
        case ["worktree", "add" | "prune" | "lock" | "unlock", *_]:
            return False
        case ["reset", *options]:
            return not {"--hard", "--merge", "--keep", None}.isdisjoint(options)
        case ["restore", "--staged" | "-S", *options]:
            return not {"--worktree", "-W"}.isdisjoint(options)
        case ["clean", options, *_] if re.fullmatch(r"-\w*n\w*|--dry-run", options or ""):
            return False
        case [action, *_]:
            return action in _MOVES_TREE
    return step.program == "gh" and step.arguments[:2] == ("pr", "checkout")


def _reaches(step: Step, path: str) -> bool:
    """Whether git may have changed the file. A step that names files leaves the others alone."""
    match step.git:
        case ["checkout" | "restore", *words] if "--" in words:
            words = words[words.index("--") + 1 :]
        case ["restore", *words]:
            pass
        case _:
            return True
    names = [os.path.basename(os.path.normpath(word or ".")) for word in words]
    return not names or any(
        name in path.split("/") or not re.fullmatch(r"\.?\w[\w. -]*", name) for name in names
    )


def _may_write(step: Step) -> bool:
    if step.outputs:
        return True
    if step.git:
        return step.git[0] not in (*_GIT_LOOKS, *_MOVES_TREE)
    if step.program == "sed":
        in_place = (re.match(r"-[a-zA-Z]*i|--in-place", each or "-i") for each in step.arguments)
        return step.arguments[:1] != ("-n",) or any(in_place)
    return step.program not in _LOOKS and not _moves_tree(step)
