"""What a shell command's text says about the files that it may have changed."""

import os
import re
from dataclasses import dataclass

EDIT_TOOL = "edit-tool "
"""An edit tool counts as a command that names its file, so that no shell gets its credit."""

CLOCK_SLACK = 20  # file times come from a coarser clock than ours
_TEXT_LIMIT = 200_000
_GIT = r"\bgit(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+"
_MOVES_TREE = re.compile(
    _GIT + r"(?:checkout|switch|pull|rebase|merge|reset|stash|restore|cherry-pick|revert|bisect"
    r"|worktree|clean|clone|submodule)\b|\bgh\s+pr\s+checkout\b"
)
_NEW_BRANCH = re.compile(r"\bgit (?:checkout|switch)(?: -q)? -[bBcC] \S+(?= *(?:$|[&;\n]))")
_LOOKS_ONLY = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|wc|pwd|cd|echo|printf|sleep|which|stat|diff|tree|true|date|test"
    rf"|handoff|sed\s+-n|{_GIT}(?:status|log|diff|show|blame|branch|fetch|push|add|rev-parse))(?!\S)"
)


@dataclass
class Command:
    session: str
    text: str
    start: int
    end: int | None = None

    def ran_at(self, at: int) -> bool:
        return self.start - CLOCK_SLACK <= at and (self.end is None or at <= self.end)

    def names(self, path: str) -> bool:
        name = re.escape(os.path.basename(path))
        steps = _steps(self.text)
        return any(re.search(rf"(?<![\w.-]){name}(?![\w.-])", s) for s in steps if _may_write(s))

    def accounts_for(self, path: str, others: "list[Command]", at: int | None = None) -> bool:
        """Whether a change to the file, at that time or some time in the run, is this command's."""
        # A new branch from where it stands changes no file, so a script beside it did.
        if _MOVES_TREE.search(_NEW_BRANCH.sub("", self.text[:_TEXT_LIMIT])) and not self.names(
            path
        ):
            return False
        if at is None:
            rivals = (o for o in others if o.ran_at(max(self.start, o.start)) and o.names(path))
            return self.names(path) or all(o.session == self.session for o in rivals)
        return self.ran_at(at) and not any(_likelier(o, self, path, at) for o in others)

    @property
    def moves_tree(self) -> bool:
        return _MOVES_TREE.search(self.text[:_TEXT_LIMIT]) is not None

    @property
    def may_write(self) -> bool:
        return any(map(_may_write, _steps(self.text)))


def _likelier(other: Command, command: Command, path: str, at: int) -> bool:
    if other.session == command.session or not other.ran_at(at) or not other.may_write:
        return False
    if other.names(path) != command.names(path):
        return other.names(path)
    return not other.text.startswith(EDIT_TOOL) and other.start > command.start


def _steps(command: str) -> list[str]:
    if "<<" in command:
        return [command[:_TEXT_LIMIT]]  # the lines of a heredoc are not commands
    steps = re.split(r"&&|\|\||[;|\n]", command[:_TEXT_LIMIT])
    return [step.strip() for step in steps if step.strip()]


def _may_write(step: str) -> bool:
    if "<<" in step or re.search(r">(?!&|\s*/dev/null)", step):
        return True
    return not (_LOOKS_ONLY.match(step) or _MOVES_TREE.match(step))
